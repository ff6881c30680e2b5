#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace modellint {

inline constexpr uint64_t kMaxVocabularyBytes = uint64_t{256} << 20U;

// How InitializeTableFromTextFile reads its file. An index is a column, or one of these two.
struct VocabularyFormat {
  static constexpr int64_t kLineNumber = -1;
  static constexpr int64_t kWholeLine = -2;

  int64_t key_index = kWholeLine;
  int64_t value_index = kLineNumber;
  int64_t vocab_size = -1;  // How many lines are read; -1 for all.
  char delimiter = '\t';

  auto operator<=>(const VocabularyFormat&) const = default;  // NOLINT(modernize-use-nullptr): the 0 is implied.
};

struct VocabularyFault {
  int line = 0;             // From 1; 0 for the file as a whole.
  std::string predicate{};  // The end of a sentence that starts with the file.
};

// The first reason for which TensorFlow would refuse to fill a table from `text`.
std::optional<VocabularyFault> CheckVocabulary(std::string text, const VocabularyFormat& format);

}  // namespace modellint
