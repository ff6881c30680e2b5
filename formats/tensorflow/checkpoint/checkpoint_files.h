#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/tree.h"

namespace modellint {

// Paths by shard number, and sets of them by their `-of-N`.
using ShardSet = std::map<int, std::string>;
using ShardSets = std::map<int, ShardSet>;

// What a folder holds under one checkpoint prefix, going by names alone. A path is empty if there is no such file.
struct CheckpointFiles {
  std::string index;
  ShardSets data_shards;
  std::string v1_file;
  ShardSets v1_shards;
  std::vector<std::string> temporaries;  // Files and folders of interrupted saves.
};

CheckpointFiles FindCheckpointFiles(const Tree& tree, const std::string& prefix);

// Whether a path from a state file belongs to the machine that wrote it. Such a path is never opened.
bool IsMachinePath(std::string_view path);

// Whether TensorFlow finds a checkpoint at a path from a state file, whose last part may hold `?` and `*`.
bool MatchesCheckpoint(const Tree& tree, const std::string& path);

}  // namespace modellint
