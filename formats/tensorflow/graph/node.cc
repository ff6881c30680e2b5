#include <fmt/core.h>

#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/program.h"

namespace modellint {
namespace {

struct AllNodes {
  explicit AllNodes(const Model& model) {
    for (const Graph* graph : Graph::AllIn(model)) {
      for (const Node& node : graph->nodes()) nodes.push_back(&node);
    }
  }

  std::vector<const Node*> nodes;
};

}  // namespace

std::vector<const Graph*> Node::ReferencedFunctions() const {
  std::vector<const Graph*> functions;
  if (callee() != nullptr) functions.push_back(callee());
  const auto add = [&](const tensorflow::NameAttrList& reference) {
    const Graph* function = reference.name().empty() ? nullptr : graph_->program().FindFunction(reference.name());
    if (function != nullptr) functions.push_back(function);
  };
  for (const auto& attr : def_->attr()) {
    if (attr.value().has_func()) add(attr.value().func());
    if (!attr.value().has_list()) continue;
    for (const auto& reference : attr.value().list().func()) add(reference);
  }
  return functions;
}

const Source* Node::DataInput(size_t position) const {
  return position < inputs_.size() && !inputs_[position].control ? &inputs_[position] : nullptr;
}

const Node* Node::InputNode(size_t position) const {
  const Source* source = DataInput(position);
  return source != nullptr ? source->node : nullptr;
}

const tensorflow::AttrValue* Node::Attr(std::string_view attr) const {
  return AttrOrDefault(op_def(), def_->attr(), attr);
}

std::optional<int64_t> Node::IntAttr(std::string_view attr) const {
  const auto* value = Attr(attr);
  if (value == nullptr || value->value_case() != tensorflow::AttrValue::kI) return std::nullopt;
  return value->i();
}

std::optional<bool> Node::BoolAttr(std::string_view attr) const {
  const auto* value = Attr(attr);
  if (value == nullptr || value->value_case() != tensorflow::AttrValue::kB) return std::nullopt;
  return value->b();
}

std::optional<std::string_view> Node::StringAttr(std::string_view attr) const {
  const auto* value = Attr(attr);
  if (value == nullptr || value->value_case() != tensorflow::AttrValue::kS) return std::nullopt;
  return value->s();
}

DataType Node::TypeAttr(std::string_view attr) const {
  const auto* value = Attr(attr);
  return value != nullptr ? value->type() : tensorflow::DT_INVALID;
}

Shape Node::ShapeAttr(std::string_view attr) const {
  const auto* value = Attr(attr);
  return value != nullptr && value->has_shape() ? Shape(value->shape()) : Shape();
}

std::string Node::Describe() const {
  return graph_->is_function() ? fmt::format("node '{}' of {}", name(), graph_->Describe())
                               : fmt::format("node '{}'", name());
}

std::string Node::QualifiedName() const {
  return graph_->is_function() ? fmt::format("{}:{}", graph_->name(), name()) : name();
}

const std::vector<const Node*>& Node::AllIn(const Model& model) { return model.Derived<AllNodes>().nodes; }

}  // namespace modellint
