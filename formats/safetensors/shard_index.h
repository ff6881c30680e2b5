#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/tree.h"
#include "model/reader_faults.h"

// The names of a sharded model's files, and its index.
namespace modellint {

bool IsSafetensorsName(std::string_view name);
// "model" for `model.safetensors.index.json`, and "model.fp16" for `model.safetensors.index.fp16.json`.
std::optional<std::string> StemOfShardIndex(std::string_view name);

// `model-00001-of-00002.safetensors`, also with a variant such as `.fp16` before the ending.
struct NumberedShard {
  std::string stem;  // As that of its index.
  int64_t count = 0;

  static std::optional<NumberedShard> Named(std::string_view name);
  bool operator==(const NumberedShard& other) const = default;
};

// The tensors that the index looks for in each file, by the file's name as the index spells it.
using WeightMap = std::map<std::string, std::vector<std::string>>;

// Empty, with a fault, if the index is of no use.
WeightMap ReadWeightMap(const Tree& tree, const std::string& index, ReaderFaults& faults);

// The file that holds the whole model, if there is one and none of the index's shards is. A converter that merges
// shards often copies the old index along, and loaders look for the single file first.
std::optional<std::string> FileThatReplacesShards(const Tree& tree, const std::string& index, const WeightMap& map);

}  // namespace modellint
