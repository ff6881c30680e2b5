#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/result.h"
#include "engine/config_position.h"

namespace modellint {

inline constexpr size_t kMaxConfigBytes = size_t{1} << 20U;
inline constexpr size_t kMaxConfigDepth = 32;
// What aliases may copy in all: values, and bytes of their text.
inline constexpr size_t kMaxAliasedValues = 100'000;
inline constexpr size_t kMaxAliasedBytes = size_t{4} << 20U;

// A template, so that a node can hold these before it is complete itself.
template <typename Node>
struct YamlPair {
  Node key;
  Node value;
};

// Scalars stay text, so that `off` is no boolean and `2.10` no number. Aliases are copies.
struct YamlNode {
  enum class Kind { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  ConfigPosition at{};  // Of a missing value: that of its key.
  std::string text{};
  std::vector<YamlNode> items{};
  std::vector<YamlPair<YamlNode>> entries{};  // In the file's order. The keys are scalars, and differ.
};

using YamlEntry = YamlPair<YamlNode>;

// On one line and for people, without quotes: `{inputs: {x: float32[?,4]}}`.
std::string FlowText(const YamlNode& node);

// Reads at most one document from a file's bytes.
Result<YamlNode, ConfigMistake> ParseYaml(std::string text);

}  // namespace modellint
