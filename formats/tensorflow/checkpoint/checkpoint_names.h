#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/tree.h"

// How a checkpoint's files are named and recognised.
namespace modellint {

inline constexpr std::string_view kStateFileName = "checkpoint";

struct ShardName {
  std::string_view prefix;
  int index = 0;
  int count = 0;
};

// `P.data-00000-of-00002`
std::optional<ShardName> ParseDataShardName(std::string_view name);
// `P-00000-of-00002`
std::optional<ShardName> ParseV1ShardName(std::string_view name);

// Whether the file ends as an index or a V1 checkpoint does.
bool HasTableMagic(const Tree& tree, const std::string& path);

// If the path names one of a checkpoint's files: what TensorFlow must be given in its place.
std::optional<std::string> PrefixInsteadOfMember(const Tree& tree, const std::string& path);

// The prefix that a user means by a prefix, by one of its files, or by a SavedModel's folder.
std::string CheckpointPrefixOf(const Tree& tree, const std::string& path);

}  // namespace modellint
