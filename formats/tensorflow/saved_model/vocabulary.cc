#include "formats/tensorflow/saved_model/vocabulary.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "base/name_index.h"
#include "base/text.h"

namespace modellint {
namespace {

// Stops after an empty line, which ends the reading anyway.
std::vector<std::string_view> VocabularyLines(std::string_view text, int64_t most) {
  std::vector<std::string_view> lines;
  while (!text.empty() && std::ssize(lines) != most) {
    lines.push_back(text.substr(0, text.find('\n')));
    if (lines.back().empty()) break;
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

// The line must have the column.
std::string_view VocabularyCell(std::string_view line, int64_t index, char delimiter) {
  if (index < 0) return line;
  for (; index > 0; --index) line.remove_prefix(line.find(delimiter) + 1);
  return line.substr(0, line.find(delimiter));
}

// A table of numbers holds "1" and "1.0" as the same value.
bool AreSameTableValue(std::string_view a, std::string_view b) {
  const std::optional<double> number = ParseNumber<double>(a);
  return a == b || (number && number == ParseNumber<double>(b));
}

}  // namespace

std::optional<VocabularyFault> CheckVocabulary(std::string text, const VocabularyFormat& format) {
  std::erase(text, '\r');
  const std::vector<std::string_view> lines = VocabularyLines(text, format.vocab_size);
  if (lines.empty()) return VocabularyFault{.predicate = "has no lines to fill the table with"};
  const auto key_at = [&](size_t i) { return VocabularyCell(lines[i], format.key_index, format.delimiter); };
  const auto value_at = [&](size_t i) { return VocabularyCell(lines[i], format.value_index, format.delimiter); };
  const int64_t last_column = std::max(format.key_index, format.value_index);
  NameIndex keys(lines.size());
  for (size_t i = 0; i < lines.size(); ++i) {
    const int number = static_cast<int>(i) + 1;
    if (lines[i].empty()) return VocabularyFault{number, fmt::format("has nothing on line {}", number)};
    if (const int64_t columns = std::ranges::count(lines[i], format.delimiter) + 1; columns <= last_column) {
      return VocabularyFault{number, fmt::format("has {} on line {}, but the table reads column {}, counting from 0",
                                                 Counted(columns, "column"), number, last_column)};
    }
    const size_t first = format.key_index == VocabularyFormat::kLineNumber ? i : keys.Add(i, key_at);
    if (first == i) continue;
    if (format.value_index == VocabularyFormat::kLineNumber || !AreSameTableValue(value_at(first), value_at(i))) {
      return VocabularyFault{number, fmt::format("has '{}' on lines {} and {}, which gives one key two values",
                                                 key_at(i), first + 1, number)};
    }
  }
  if (std::ssize(lines) >= format.vocab_size) return std::nullopt;
  return VocabularyFault{.predicate = fmt::format("has {}, but the table's vocab_size is {}",
                                                  Counted(std::ssize(lines), "line"), format.vocab_size)};
}

}  // namespace modellint
