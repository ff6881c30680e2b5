#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "formats/tensorflow/graph/graph.h"
#include "proto/model_flags.pb.h"

namespace modellint {

// What is wrong with an entry, to follow its description; empty for a valid one.
std::string ExtraInfoDefect(const tflite::ArraysExtraInfo::Entry& entry);

// Which arrays the valid entries reach. Arrays that the same entries reach form one group, so that a broad pattern on a
// large graph costs little.
class ExtraInfoReach {
 public:
  struct Group {
    std::string first_array;
    std::vector<int> entries;  // Ascending.
  };

  // Without a graph, the arrays are those that the entries name.
  ExtraInfoReach(const tflite::ArraysExtraInfo& info, const Graph* graph);

  const std::vector<Group>& groups() const { return groups_; }
  bool IsValid(int entry) const { return valid_[static_cast<size_t>(entry)]; }
  bool ReachesAny(int entry) const { return !groups_of_[static_cast<size_t>(entry)].empty(); }
  // Whether `entry` reaches only some of the arrays that `other` does, and no others.
  bool IsNarrower(int entry, int other) const;

 private:
  std::vector<bool> valid_;
  std::vector<Group> groups_;
  std::vector<std::vector<size_t>> groups_of_;  // By entry; ascending.
};

}  // namespace modellint
