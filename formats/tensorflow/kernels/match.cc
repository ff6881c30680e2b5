#include "formats/tensorflow/kernels/match.h"

#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "base/text.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/ports.h"
#include "formats/tensorflow/kernels/registry.h"
#include "model/dtype.h"

namespace modellint {
namespace {

constexpr std::string_view kLabelAttr = "_kernel";

// The node's values for the attr, as a constraint spells them. None if they are unknown.
std::vector<std::string> ConstrainedValues(const Node& node, std::string_view attr) {
  const tensorflow::AttrValue* value = node.Attr(attr);
  if (value == nullptr) return {};
  switch (value->value_case()) {
    case tensorflow::AttrValue::kType:
      return {std::to_string(value->type())};
    case tensorflow::AttrValue::kS:
      return {value->s()};
    case tensorflow::AttrValue::kI:
      return {std::to_string(value->i())};
    case tensorflow::AttrValue::kB:
      return {value->b() ? "1" : "0"};
    default:
      std::vector<std::string> types;
      for (const int type : value->list().type()) types.push_back(std::to_string(type));
      return types;
  }
}

bool FitsKernel(const Node& node, const Kernel& kernel, std::string_view ignored_attr = {}) {
  if (kernel.label != node.StringAttr(kLabelAttr).value_or("")) return false;
  return std::ranges::all_of(kernel.constraints, [&](const Kernel::Constraint& constraint) {
    return constraint.attr == ignored_attr ||
           std::ranges::all_of(ConstrainedValues(node, constraint.attr), [&](std::string_view value) {
             return std::ranges::find(constraint.values, value) != constraint.values.end();
           });
  });
}

bool HoldsTypes(const tensorflow::OpDef::AttrDef& def) { return def.type() == "type" || def.type() == "list(type)"; }

std::string ShownValue(const tensorflow::OpDef::AttrDef& def, std::string_view value) {
  if (def.type() == "bool") return value == "1" ? "true" : "false";
  return HoldsTypes(def) ? TypeName(static_cast<DataType>(ParseNumber<int>(value).value_or(0))) : std::string(value);
}

std::string ShownValues(const Node& node, const tensorflow::OpDef::AttrDef& def) {
  std::string text;
  for (const std::string& value : ConstrainedValues(node, def.name())) {
    text += (text.empty() ? "" : ", ") + ShownValue(def, value);
  }
  return def.type() == "list(type)" ? "[" + text + "]" : text;
}

const Kernel::Constraint* ConstraintOn(const Kernel& kernel, std::string_view attr) {
  const auto found = std::ranges::find(kernel.constraints, attr, &Kernel::Constraint::attr);
  return found != kernel.constraints.end() ? &*found : nullptr;
}

// The values of one attr with which the node would have a kernel.
std::vector<std::string> FittingValues(const Node& node, const tensorflow::OpDef::AttrDef& def,
                                       std::span<const Kernel> kernels) {
  std::set<std::string> values;
  for (const Kernel& kernel : kernels) {
    const Kernel::Constraint* constraint = ConstraintOn(kernel, def.name());
    if (constraint == nullptr || !FitsKernel(node, kernel, def.name())) continue;
    for (const std::string_view value : constraint->values) values.insert(ShownValue(def, value));
  }
  return {values.begin(), values.end()};
}

}  // namespace

bool HasKernelFor(const Node& node, std::span<const Kernel> kernels) {
  return std::ranges::any_of(kernels, [&](const Kernel& kernel) { return FitsKernel(node, kernel); });
}

bool ConstrainOnlyTypes(const tensorflow::OpDef& op, std::span<const Kernel> kernels) {
  return std::ranges::all_of(kernels, [&](const Kernel& kernel) {
    return std::ranges::all_of(kernel.constraints, [&](const Kernel::Constraint& constraint) {
      const tensorflow::OpDef::AttrDef* def = FindAttrDef(op, constraint.attr);
      return def == nullptr || HoldsTypes(*def);
    });
  });
}

KernelMismatch MismatchOf(const Node& node, std::span<const Kernel> kernels) {
  const std::string_view label = node.StringAttr(kLabelAttr).value_or("");
  if (!label.empty() && !kernels.empty() && std::ranges::count(kernels, label, &Kernel::label) == 0) {
    return {.given = fmt::format("{}={}", kLabelAttr, label), .attr = {}, .choices = {}};
  }
  KernelMismatch mismatch;
  for (const auto& def : node.op_def()->attr()) {
    const auto constrains = [&](const Kernel& kernel) { return ConstraintOn(kernel, def.name()) != nullptr; };
    if (std::ranges::none_of(kernels, constrains)) continue;
    mismatch.given += fmt::format("{}{}={}", mismatch.given.empty() ? "" : ", ", def.name(), ShownValues(node, def));
    if (!mismatch.choices.empty()) continue;
    mismatch.choices = FittingValues(node, def, kernels);
    if (!mismatch.choices.empty()) mismatch.attr = def.name();
  }
  return mismatch;
}

}  // namespace modellint
