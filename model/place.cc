#include "model/place.h"

#include <fmt/core.h>

#include "base/source_text.h"

namespace modellint {

std::string FieldPathText(const std::vector<FieldStep>& steps) {
  std::string text;
  for (const FieldStep& step : steps) {
    if (!text.empty()) text += '.';
    text += step.name;
    if (step.key) {
      text += fmt::format("[\"{}\"]", *step.key);
    } else if (step.index >= 0) {
      text += fmt::format("[{}]", step.index);
    }
  }
  return text;
}

Place Place::Field(std::string_view name, int64_t index) const {
  Place inner = *this;
  inner.steps.push_back({.name = std::string(name), .index = index});
  return inner;
}

Place Place::Key(std::string_view name, std::string_view key) const {
  Place inner = *this;
  inner.steps.push_back({.name = std::string(name), .key = std::string(key)});
  return inner;
}

Place Place::Keyed(std::string_view key) const {
  Place entry = *this;
  if (!entry.steps.empty()) entry.steps.back().key = key;
  return entry;
}

Place InText(const SourceText& source, size_t offset) {
  const TextPosition position = source.PositionOf(offset);
  return InFile(source.path(), position.line, position.column);
}

}  // namespace modellint
