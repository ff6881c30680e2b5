#include "formats/tensorflow/graph/attr_place.h"

#include "model/protobuf/map_entries.h"
#include "model/protobuf/protobuf_compat.h"

namespace modellint {

Place AttrValuePlace(const Node& node, std::string_view attr) {
  const tensorflow::AttrValue* value = Lookup(node.def().attr(), attr);
  if (value == nullptr) return node.place().Field("op");
  const Place entry = node.place().Key("attr", attr);
  const auto* field = tensorflow::AttrValue::descriptor()->FindFieldByNumber(value->value_case());
  return field != nullptr ? entry.Field(View(field->name())) : entry;
}

}  // namespace modellint
