#include "formats/tensorflow/graph/node_survey.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "base/parallel.h"
#include "formats/tensorflow/graph/attr_check.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/per_program.h"
#include "formats/tensorflow/graph/ports.h"
#include "formats/tensorflow/graph/program.h"

namespace modellint {
namespace {

void NoteNodeOnce(NodeSurvey::Nodes& nodes, const Node& node) {
  if (nodes.empty() || nodes.back() != &node) nodes.push_back(&node);
}

void AppendNodes(const NodeSurvey::Nodes& later, NodeSurvey::Nodes& nodes) {
  nodes.insert(nodes.end(), later.begin(), later.end());
}

uint64_t FoldIntoHash(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
  return hash ^ (hash >> 32U);
}

uint64_t FoldTypes(uint64_t hash, const tensorflow::OpDef::AttrDef* def, const tensorflow::AttrValue& value) {
  const bool is_placeholder = value.value_case() == tensorflow::AttrValue::kPlaceholder;
  if (value.value_case() != tensorflow::AttrValue::kType && value.list().type_size() == 0 && !is_placeholder)
    return hash;
  hash = FoldIntoHash(FoldIntoHash(hash, std::hash<const void*>()(def)), static_cast<uint64_t>(value.type()));
  for (const int type : value.list().type()) hash = FoldIntoHash(hash, static_cast<uint64_t>(type));
  return hash;
}

// TensorFlow passes over a value of another kind.
bool HasTooFewShapes(const Node& node, const tensorflow::AttrValue& value) {
  return value.list().shape_size() < node.output_ports().size() &&
         (KindOfAttr(value) == "list(shape)" || value.list().ByteSizeLong() == 0) &&
         (value.has_list() || value.value_case() == tensorflow::AttrValue::VALUE_NOT_SET);
}

bool StartsNodeName(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.';
}

bool LacksRequiredAttr(const Node& node) {
  return std::ranges::any_of(node.op_def()->attr(), [&](const tensorflow::OpDef::AttrDef& attr) {
    return !attr.has_default_value() && Lookup(node.def().attr(), attr.name()) == nullptr;
  });
}

}  // namespace

size_t FirstBadCharacterOfNodeName(std::string_view name, bool in_function) {
  bool at_start = true;
  for (size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    const bool allowed = StartsNodeName(c) ||
                         (at_start ? i == 0 && in_function && c == '_' : c == '_' || c == '/' || c == '-' || c == '>');
    if (!allowed) return i;
    at_start = c == '>';
  }
  return at_start ? name.size() : std::string_view::npos;
}

template <typename Key>
NodeSurvey::Nodes& NodeSurvey::Groups<Key>::operator[](Key key) {
  const auto [position, is_new] = positions.try_emplace(key, nodes.size());
  if (is_new) {
    nodes.emplace_back();
    keys.push_back(key);
  }
  return nodes[position->second];
}

template <typename Key>
void NodeSurvey::Groups<Key>::Append(const Groups& later) {
  for (size_t i = 0; i < later.keys.size(); ++i) AppendNodes(later.nodes[i], (*this)[later.keys[i]]);
}

NodeSurvey::NodeSurvey(const Program& program) {
  const std::span<const Node> nodes = program.nodes();
  std::vector<NodeSurvey> later(nodes.size() / kNodesPerTask, NodeSurvey());
  ParallelForRuns(nodes.size(), kNodesPerTask, [&](size_t begin, size_t end) {
    NodeSurvey& part = begin == 0 ? *this : later[begin / kNodesPerTask - 1];
    for (const Node& node : nodes.subspan(begin, end - begin)) part.Add(node);
  });
  for (const NodeSurvey& part : later) Append(part);
}

void NodeSurvey::Add(const Node& node) {
  if (node.callee() != nullptr) callers_.push_back(&node);
  // A function with an op's name must not hide that op.
  if (node.callee() == nullptr || node.op_def() == nullptr) by_op_[node.op()].push_back(&node);
  if (!node.def().device().empty()) by_device_[node.def().device()].push_back(&node);
  if (FirstBadCharacterOfNodeName(node.name_view(), node.graph().is_function()) != std::string_view::npos)
    with_bad_name_.push_back(&node);
  const uint64_t hash = SurveyAttrs(node);
  if (node.op_def() != nullptr && node.callee() == nullptr) by_types_[hash].push_back(&node);
}

void NodeSurvey::Append(const NodeSurvey& later) {
  by_op_.Append(later.by_op_);
  by_types_.Append(later.by_types_);
  by_device_.Append(later.by_device_);
  for (const auto list :
       {&NodeSurvey::callers_, &NodeSurvey::with_placeholders_, &NodeSurvey::with_bad_attrs_,
        &NodeSurvey::with_undeclared_attrs_, &NodeSurvey::with_colocation_, &NodeSurvey::with_gradient_type_,
        &NodeSurvey::with_too_few_shapes_, &NodeSurvey::with_bad_name_}) {
    AppendNodes(later.*list, this->*list);
  }
}

const NodeSurvey& NodeSurvey::Of(const Program& program) { return DerivedFrom<NodeSurvey>(program); }

uint64_t NodeSurvey::SurveyAttrs(const Node& node) {
  uint64_t hash = FoldIntoHash(0, std::hash<const void*>()(node.op_def()));
  for (const auto& entry : node.def().attr()) {
    const tensorflow::AttrValue& value = entry.value();
    if (value.has_func() || value.list().func_size() > 0) NoteNodeOnce(callers_, node);
    ForEachNestedValue(value, [&](const tensorflow::AttrValue& nested) {
      if (nested.value_case() == tensorflow::AttrValue::kPlaceholder) NoteNodeOnce(with_placeholders_, node);
    });
    // Instantiating a function takes an unset value for a placeholder that it cannot bind.
    if (value.value_case() == tensorflow::AttrValue::VALUE_NOT_SET) NoteNodeOnce(with_placeholders_, node);
    if (IsInternalAttr(entry.key())) {
      SurveyInternalAttr(node, entry.key(), value);
      if (std::string_view(entry.key()) == "_kernel")
        hash = FoldIntoHash(hash, std::hash<std::string_view>()(value.s()));
    } else if (node.op_def() != nullptr) {
      const tensorflow::OpDef::AttrDef* declared = FindAttrDef(*node.op_def(), entry.key());
      if (declared == nullptr) NoteNodeOnce(with_undeclared_attrs_, node);
      if (declared != nullptr && !CheckAttr(*declared, value).ok()) NoteNodeOnce(with_bad_attrs_, node);
      hash = FoldTypes(hash, declared, value);
    }
  }
  if (node.op_def() != nullptr && LacksRequiredAttr(node)) NoteNodeOnce(with_bad_attrs_, node);
  return hash;
}

void NodeSurvey::SurveyInternalAttr(const Node& node, std::string_view name, const tensorflow::AttrValue& value) {
  if (name == "_class") NoteNodeOnce(with_colocation_, node);
  if (name == "_gradient_op_type") NoteNodeOnce(with_gradient_type_, node);
  if (name == "_output_shapes" && HasTooFewShapes(node, value)) NoteNodeOnce(with_too_few_shapes_, node);
}

}  // namespace modellint
