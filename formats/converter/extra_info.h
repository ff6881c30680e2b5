#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/pattern_index.h"
#include "formats/tensorflow/graph/graph.h"
#include "proto/model_flags.pb.h"

namespace re2 {
class RE2;
}

namespace modellint {

// The entries of an ArraysExtraInfo, each judged and compiled once.
class ExtraEntries {
 public:
  explicit ExtraEntries(const tflite::ArraysExtraInfo& info);

  const tflite::ArraysExtraInfo& info() const { return info_; }
  // What is wrong with an entry, to follow its description. Empty for a valid one, and for a pattern that is not looked
  // at because an earlier one has passed the limit.
  const std::string& DefectOf(int entry) const { return defects_[static_cast<size_t>(entry)]; }
  bool IsValid(int entry) const { return valid_[static_cast<size_t>(entry)]; }
  // Appends the valid entries whose pattern matches, and gives how many patterns it has tried.
  size_t MatchPatterns(const std::string& array, std::vector<int>& entries) const;

 private:
  const tflite::ArraysExtraInfo& info_;
  std::vector<std::string> defects_;
  std::vector<bool> valid_;
  std::vector<std::pair<int, std::shared_ptr<const re2::RE2>>> patterns_;  // Of the valid entries.
  PatternIndex index_;
};

// How often patterns may be tried on the arrays of one graph, beyond PatternIndex::kFew times for each array.
inline constexpr int64_t kMaxPatternTrials = 10'000'000;

// Which arrays the valid entries reach. Arrays that the same entries reach form one group, so that a broad pattern on a
// large graph costs little.
class ExtraInfoReach {
 public:
  struct Group {
    std::string first_array;
    std::vector<int> entries;  // Ascending.
  };

  // Without a graph, the arrays are those that the entries name.
  ExtraInfoReach(const ExtraEntries& extra, const Graph* graph);

  // False past kMaxPatternTrials, and then nothing else holds.
  bool is_complete() const { return trials_left_ >= 0; }
  const std::vector<Group>& groups() const { return groups_; }
  bool ReachesAny(int entry) const { return !groups_of_[static_cast<size_t>(entry)].empty(); }
  // Whether `entry` reaches only some of the arrays that `other` does, and no others.
  bool IsNarrower(int entry, int other) const;

 private:
  int64_t trials_left_ = kMaxPatternTrials;
  std::vector<Group> groups_;
  std::vector<std::vector<size_t>> groups_of_;  // By entry; ascending.
};

}  // namespace modellint
