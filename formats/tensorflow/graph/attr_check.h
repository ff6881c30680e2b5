#pragma once

#include <cstdint>
#include <string_view>

#include "model/dtype.h"
#include "proto/graph.pb.h"

// Whether an attr's value is one that its op takes.
namespace modellint {

enum class AttrProblem : uint8_t { kNone, kWrongKind, kInvalidType, kNotAllowed, kBelowMinimum };

struct AttrVerdict {
  AttrProblem problem = AttrProblem::kNone;
  int element = 0;  // For kInvalidType and kNotAllowed in a list: the first element at fault.

  bool ok() const { return problem == AttrProblem::kNone; }
};

// A placeholder passes: its value is not known.
AttrVerdict CheckAttr(const tensorflow::OpDef::AttrDef& def, const tensorflow::AttrValue& value);

// As an op spells it: "int", "list(type)". Also "empty list", "mixed list", "placeholder" and "nothing".
std::string_view KindOfAttr(const tensorflow::AttrValue& value);

// Attrs that start with an underscore belong to the runtime, and no op declares them.
inline bool IsInternalAttr(std::string_view name) { return name.starts_with('_'); }

// Calls `visit(const NameAttrList&)` for a `func` value or each element of a `list(func)`.
template <typename Visit>
void ForEachFunctionIn(const tensorflow::AttrValue& value, const Visit& visit) {
  if (value.has_func()) visit(value.func());
  if (!value.has_list()) return;
  for (const tensorflow::NameAttrList& function : value.list().func()) visit(function);
}

// Calls `visit(const AttrValue&)` for `value` and for the attrs that it passes to functions, at any depth. The parser
// limits that depth.
template <typename Visit>
void ForEachNestedValue(const tensorflow::AttrValue& value, const Visit& visit) {
  visit(value);
  ForEachFunctionIn(value, [&](const tensorflow::NameAttrList& function) {
    for (const auto& entry : function.attr()) ForEachNestedValue(entry.value(), visit);
  });
}

}  // namespace modellint
