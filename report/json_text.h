#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <nlohmann/json.hpp>

#include "report/wording.h"

namespace modellint {

using ReportJson = nlohmann::ordered_json;

inline ReportJson TextOrNull(const std::string& text) { return text.empty() ? ReportJson() : ReportJson(text); }

// On one line, unless `indent` is given. Never throws on invalid UTF-8.
inline std::string JsonText(const ReportJson& json, int indent = -1) {
  const std::string text = json.dump(indent, ' ', false, ReportJson::error_handler_t::replace);
  return WithoutRunnerCommands(text, "\\u005b");
}

// An array with an element on each line, made one at a time: a tree of all would take ten times the memory.
template <typename Range, typename ToJson, typename Write>
void WriteJsonLines(const Range& elements, std::string_view margin, ToJson to_json, Write write) {
  std::string_view opening = "[\n  ";
  for (const auto& element : elements) {
    write(std::exchange(opening, ",\n  "));
    write(margin);
    write(JsonText(to_json(element)));
  }
  write(elements.empty() ? "[]" : "\n" + std::string(margin) + "]");
}

template <typename Range, typename ToJson>
std::string JsonLines(const Range& elements, std::string_view margin, ToJson to_json) {
  std::string text;
  WriteJsonLines(elements, margin, to_json, [&](std::string_view piece) { text += piece; });
  return text;
}

}  // namespace modellint
