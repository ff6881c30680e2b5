#include "formats/keras/config/json.h"

#include <utility>

#include <nlohmann/json.hpp>

namespace modellint {
namespace {

void UnwrapTuples(KerasJson& value) {
  const std::string_view name = StringAt(value, "class_name");
  if (name == "__tuple__" || name == "TensorShape") {
    const KerasJson& config = MemberOf(value, "config");
    const KerasJson& items =
        config.is_array() ? config
                          : MemberOf(config.is_object() ? config : value, config.is_object() ? "value" : "items");
    if (items.is_array()) value = KerasJson(items);
  }
  if (!value.is_structured()) return;
  for (KerasJson& part : value) UnwrapTuples(part);
}

}  // namespace

Result<KerasJson> ParseKerasJson(std::string text) {
  Result<KerasJson> value = ParseJson(std::move(text), JsonDialect::kPython);
  if (value) UnwrapTuples(*value);
  return value;
}

}  // namespace modellint
