#include "engine/stable_name.h"

#include <cstddef>

#include <re2/re2.h>

#include "base/text.h"

namespace modellint {

std::string WithoutExportNumbers(std::string_view text) {
  std::string stable(text);
  if (!Contains(text, "_")) return stable;
  static const RE2 traced(R"((__(?:inference|forward|backward)_[\w<>-]*?)(?:_\d+)+\b)");
  static const RE2 control_flow(
      R"((while(?:_\d+)?_(?:body|cond)|(?:cond|Guard)(?:_\d+)?_(?:true|false)|case(?:_\d+)?_branch\d+)_\d+(?:(_grad)_\d+)?)");
  static const RE2 call(R"((PartitionedCall)_\d+\b)");
  RE2::GlobalReplace(&stable, traced, R"(\1)");
  RE2::GlobalReplace(&stable, control_flow, R"(\1\2)");
  RE2::GlobalReplace(&stable, call, R"(\1)");
  return stable;
}

std::string WithoutShardNumber(std::string_view path) {
  std::string stable(path);
  if (!Contains(path, "-of-")) return stable;
  // Baselines have other files with their numbers, so no ending that a release has read may join these.
  static const RE2 shard(R"((\.data)-\d{5,}-of-\d{5,}$|-\d{5,}-of-\d{5,}(\.safetensors)$)", RE2::Latin1);
  RE2::Replace(&stable, shard, R"(\1\2)");
  return stable;
}

std::string StableFieldPath(std::string_view field) {
  std::string stable;
  while (!field.empty()) {
    const size_t close = field.front() == '[' ? field.find(']') : std::string_view::npos;
    const bool is_position = close != std::string_view::npos && IsDigits(field.substr(1, close - 1));
    // Which input or dimension is at fault tells one fault from another, and no export changes it.
    const bool is_meaningful = stable.ends_with("input") || stable.ends_with("dim") || stable.ends_with("dims");
    if (is_position && !is_meaningful) {
      field.remove_prefix(close + 1);
    } else {
      stable += field.front();
      field.remove_prefix(1);
    }
  }
  // A variable is reported in the first collection that lists it, and their order is not fixed.
  static const RE2 collection(R"re(collection_def\["\w*(?:variables|global_step)"\])re");
  RE2::GlobalReplace(&stable, collection, R"(collection_def["variables"])");
  return WithoutExportNumbers(stable);
}

}  // namespace modellint
