#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "report/wording.h"

namespace modellint {

using ReportJson = nlohmann::ordered_json;

// On one line, unless `indent` is given. Never throws on invalid UTF-8.
inline std::string JsonText(const ReportJson& json, int indent = -1) {
  const std::string text = json.dump(indent, ' ', false, ReportJson::error_handler_t::replace);
  return WithoutRunnerCommands(text, "\\u005b");
}

// An array with an element on each line, made one at a time: a tree of all would take ten times the memory.
template <typename Range, typename ToJson>
std::string JsonLines(const Range& elements, std::string_view margin, ToJson to_json) {
  std::string text = "[";
  for (const auto& element : elements) {
    text.append(text.size() == 1 ? "\n  " : ",\n  ").append(margin).append(JsonText(to_json(element)));
  }
  if (text.size() > 1) text.append("\n").append(margin);
  text += ']';
  return text;
}

}  // namespace modellint
