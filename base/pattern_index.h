#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace modellint {

// Tells which of many RE2 patterns are worth trying on a text, by the literal parts that each cannot match without. So
// ten times the patterns on ten times the names cost about ten times as much. Cheap to copy, and safe to use from any
// thread.
class PatternIndex {
 public:
  // Up to so many patterns, or for so many texts, trying all costs less than the index.
  static constexpr int kFew = 16;

  PatternIndex() : PatternIndex(std::vector<std::string>()) {}
  explicit PatternIndex(std::vector<std::string> patterns);

  // The positions of all that match any part of the text, and of some others. Ascending.
  std::vector<int> Candidates(std::string_view text) const;

 private:
  struct State;

  std::shared_ptr<State> state_;
};

}  // namespace modellint
