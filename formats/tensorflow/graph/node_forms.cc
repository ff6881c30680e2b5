#include "formats/tensorflow/graph/node_forms.h"

#include <algorithm>
#include <cstdint>
#include <span>

#include "formats/tensorflow/graph/op_registry.h"
#include "formats/tensorflow/graph/program.h"

namespace modellint {
namespace {

void AppendToFormKey(int64_t number, std::string& key) {
  key.append(reinterpret_cast<const char*>(&number), sizeof(number));
}

// All that ExpandArgs reads of a value.
void AppendToFormKey(const tensorflow::AttrValue* value, std::string& key) {
  using tensorflow::AttrValue;
  key += static_cast<char>(value != nullptr ? value->value_case() + 1 : 0);
  if (value == nullptr) return;
  if (!value->has_list())
    return AppendToFormKey(value->value_case() == AttrValue::kI ? value->i() : int64_t{value->type()}, key);
  const auto& types = value->list().type();
  AppendToFormKey(types.empty() && value->list().ByteSizeLong() != 0 ? -1 : types.size(), key);
  for (const int type : types) AppendToFormKey(type, key);
}

void ExpandForm(const tensorflow::OpDef& op, const AttrEntries& attrs, NodeForm& form) {
  const bool knows_inputs = ExpandArgs(op, op.input_arg(), attrs, form.runs);
  const size_t input_runs = form.runs.size();
  const bool knows_outputs = ExpandArgs(op, op.output_arg(), attrs, form.runs);
  const std::span<const PortRun> runs = form.runs;
  if (knows_inputs) form.inputs = Ports(runs.first(input_runs));
  if (knows_outputs) form.outputs = Ports(runs.subspan(input_runs));

  constexpr int kFewOutputs = 16;
  if (op.output_arg_size() <= kFewOutputs) return;
  size_t next = input_runs;
  for (const auto& arg : op.output_arg()) {
    std::optional<Ports::Range> range;
    for (; next < runs.size() && runs[next].arg == &arg; ++next)
      range = {range ? range->first : runs[next].first, (range ? range->count : 0) + runs[next].count};
    form.outputs_by_name.emplace(arg.name(), range);
  }
}

}  // namespace

std::optional<std::optional<Ports::Range>> NodeForm::FindOutput(std::string_view name) const {
  if (!outputs_by_name.empty()) {
    const auto found = outputs_by_name.find(name);
    return found != outputs_by_name.end() ? std::make_optional(found->second) : std::nullopt;
  }
  const std::optional<Ports::Range> range = outputs.RangeOf(name);
  const auto is_it = [&](const tensorflow::OpDef::ArgDef& arg) { return arg.name() == name; };
  const bool may_exist = range || op_def == nullptr || std::ranges::any_of(op_def->output_arg(), is_it);
  return may_exist ? std::make_optional(range) : std::nullopt;
}

NodeForms::Operation NodeForms::OperationNamed(std::string_view op) const {
  if (registry_ == nullptr) return {};
  Operation operation{.op_def = registry_->Find(op), .callee = op.empty() ? nullptr : program_.FindFunction(op)};
  if (operation.callee != nullptr)
    operation.op_def = operation.op_def == nullptr ? &operation.callee->function()->signature() : nullptr;
  if (operation.op_def == nullptr) return operation;
  std::vector<std::string_view>& attrs = operation.port_attrs;
  for (const ArgDefs* args : {&operation.op_def->input_arg(), &operation.op_def->output_arg()}) {
    for (const auto& arg : *args) {
      for (const std::string* attr : {&arg.type_attr(), &arg.number_attr(), &arg.type_list_attr()}) {
        if (!attr->empty()) attrs.emplace_back(*attr);
      }
    }
  }
  std::ranges::sort(attrs);
  attrs.erase(std::unique(attrs.begin(), attrs.end()), attrs.end());
  return operation;
}

const NodeForm& NodeForms::Of(const tensorflow::NodeDef& node) {
  const auto [entry, is_new_op] = operations_.try_emplace(node.op());
  Operation& operation = entry->second;
  if (is_new_op) operation = OperationNamed(node.op());
  key_.clear();
  AppendToFormKey(reinterpret_cast<intptr_t>(&operation), key_);
  for (const std::string_view attr : operation.port_attrs) AppendToFormKey(Lookup(node.attr(), attr), key_);
  if (operation.latest != nullptr && operation.latest->first == key_) return operation.latest->second;

  const auto [known, is_new] = forms_.try_emplace(key_);
  operation.latest = &*known;
  NodeForm& form = known->second;
  if (!is_new) return form;
  form.op = &node.op();
  form.op_def = operation.op_def;
  form.callee = operation.callee;
  if (form.op_def != nullptr) ExpandForm(*form.op_def, node.attr(), form);
  return form;
}

}  // namespace modellint
