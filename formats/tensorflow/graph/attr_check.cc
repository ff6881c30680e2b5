#include "formats/tensorflow/graph/attr_check.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "model/dtype.h"
#include "proto/graph.pb.h"

namespace modellint {
namespace {

constexpr std::string_view kEmptyListKind = "empty list";
constexpr std::string_view kUnsetKind = "nothing";

struct ListContent {
  std::string_view kind = kEmptyListKind;
  int length = 0;
};

ListContent ContentOfList(const tensorflow::AttrValue::ListValue& list) {
  const std::array<ListContent, 8> parts = {{{"list(string)", list.s_size()},
                                             {"list(int)", list.i_size()},
                                             {"list(float)", list.f_size()},
                                             {"list(bool)", list.b_size()},
                                             {"list(type)", list.type_size()},
                                             {"list(shape)", list.shape_size()},
                                             {"list(tensor)", list.tensor_size()},
                                             {"list(func)", list.func_size()}}};
  ListContent content;
  for (const ListContent& part : parts) {
    if (part.length == 0) continue;
    if (content.length > 0) return {"mixed list", content.length + part.length};
    content = part;
  }
  return content;
}

AttrProblem CheckTypeValue(const tensorflow::OpDef::AttrDef& def, DataType type) {
  if (!IsDefinedType(type) || IsRefType(type)) return AttrProblem::kInvalidType;
  if (!def.has_allowed_values()) return AttrProblem::kNone;
  const auto& allowed = def.allowed_values().list().type();
  return std::find(allowed.begin(), allowed.end(), type) != allowed.end() ? AttrProblem::kNone
                                                                          : AttrProblem::kNotAllowed;
}

AttrProblem CheckStringValue(const tensorflow::OpDef::AttrDef& def, const std::string& text) {
  if (!def.has_allowed_values()) return AttrProblem::kNone;
  const auto& allowed = def.allowed_values().list().s();
  return std::find(allowed.begin(), allowed.end(), text) != allowed.end() ? AttrProblem::kNone
                                                                          : AttrProblem::kNotAllowed;
}

AttrVerdict CheckListValue(const tensorflow::OpDef::AttrDef& def, const tensorflow::AttrValue::ListValue& list) {
  for (int i = 0; i < list.type_size(); ++i) {
    if (const auto problem = CheckTypeValue(def, list.type(i)); problem != AttrProblem::kNone) return {problem, i};
  }
  for (int i = 0; i < list.s_size(); ++i) {
    if (const auto problem = CheckStringValue(def, list.s(i)); problem != AttrProblem::kNone) return {problem, i};
  }
  if (def.has_minimum() && ContentOfList(list).length < def.minimum()) return {AttrProblem::kBelowMinimum};
  return {};
}

}  // namespace

std::string_view KindOfAttr(const tensorflow::AttrValue& value) {
  switch (value.value_case()) {
    case tensorflow::AttrValue::kList:
      return ContentOfList(value.list()).kind;
    case tensorflow::AttrValue::kS:
      return "string";
    case tensorflow::AttrValue::kI:
      return "int";
    case tensorflow::AttrValue::kF:
      return "float";
    case tensorflow::AttrValue::kB:
      return "bool";
    case tensorflow::AttrValue::kType:
      return "type";
    case tensorflow::AttrValue::kShape:
      return "shape";
    case tensorflow::AttrValue::kTensor:
      return "tensor";
    case tensorflow::AttrValue::kPlaceholder:
      return "placeholder";
    case tensorflow::AttrValue::kFunc:
      return "func";
    case tensorflow::AttrValue::VALUE_NOT_SET:
      break;
  }
  return kUnsetKind;
}

AttrVerdict CheckAttr(const tensorflow::OpDef::AttrDef& def, const tensorflow::AttrValue& value) {
  if (value.value_case() == tensorflow::AttrValue::kPlaceholder) return {};
  const std::string_view kind = KindOfAttr(value);
  if (def.type().starts_with("list(")) {
    if (kind != def.type() && kind != kEmptyListKind && kind != kUnsetKind) return {AttrProblem::kWrongKind};
    return CheckListValue(def, value.list());
  }
  if (kind != def.type()) return {AttrProblem::kWrongKind};
  if (value.value_case() == tensorflow::AttrValue::kType) return {CheckTypeValue(def, value.type())};
  if (value.value_case() == tensorflow::AttrValue::kS) return {CheckStringValue(def, value.s())};
  if (value.value_case() == tensorflow::AttrValue::kI && def.has_minimum() && value.i() < def.minimum()) {
    return {AttrProblem::kBelowMinimum};
  }
  return {};
}

}  // namespace modellint
