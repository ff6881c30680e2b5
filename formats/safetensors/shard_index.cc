#include "formats/safetensors/shard_index.h"

#include <algorithm>
#include <utility>

#include <nlohmann/json.hpp>

#include "base/archive/inner_path.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/json/json_file.h"

namespace modellint {
namespace {

constexpr std::string_view kSafetensorsEnding = ".safetensors";

Result<WeightMap> WeightMapIn(const Json& index) {
  const Json& entries = MemberOf(index, "weight_map");
  if (!entries.is_object()) return Fail("has no 'weight_map'");
  if (entries.empty()) return Fail("lists no tensor in its 'weight_map'");
  WeightMap map;
  for (const auto& [tensor, file] : entries.items()) {
    if (StringIn(file).empty()) return Fail("gives {} for tensor '{}', which is no file's name", Briefly(file), tensor);
    map[std::string(StringIn(file))].push_back(tensor);
  }
  return map;
}

}  // namespace

bool IsSafetensorsName(std::string_view name) { return ExtensionOf(name) == kSafetensorsEnding; }

std::optional<std::string> StemOfShardIndex(std::string_view name) {
  constexpr std::string_view kMiddle = ".safetensors.index";
  constexpr std::string_view kEnd = ".json";
  if (!name.ends_with(kEnd)) return std::nullopt;
  name.remove_suffix(kEnd.size());
  const size_t middle = name.rfind(kMiddle);
  if (middle == std::string_view::npos) return std::nullopt;
  return fmt::format("{}{}", name.substr(0, middle), name.substr(middle + kMiddle.size()));
}

std::optional<NumberedShard> NumberedShard::Named(std::string_view name) {
  constexpr std::string_view kOf = "-of-";
  if (!IsSafetensorsName(name)) return std::nullopt;
  name.remove_suffix(kSafetensorsEnding.size());
  const size_t of = name.rfind(kOf);
  const size_t dash = name.substr(0, of).rfind('-');
  if (of == std::string_view::npos || dash == std::string_view::npos) return std::nullopt;
  const std::string_view rest = name.substr(of + kOf.size());
  const std::string_view digits = rest.substr(0, rest.find('.'));
  const std::optional<int64_t> count = ParseNumber<int64_t>(digits);
  if (!count || !IsDigits(name.substr(dash + 1, of - dash - 1))) return std::nullopt;
  return NumberedShard{fmt::format("{}{}", name.substr(0, dash), rest.substr(digits.size())), *count};
}

WeightMap ReadWeightMap(const Tree& tree, const std::string& index, ReaderFaults& faults) {
  const Result<Json, FileFault> json = ReadJsonFile(tree, index, JsonDialect::kPython);
  if (!json && json.error().kind != FileFault::Kind::kUnparseable) {
    faults.Obstruct(json.error());
    return {};
  }
  Result<WeightMap> map = json ? WeightMapIn(*json) : Error{};
  if (map) return std::move(*map);
  const FileFault found =
      json ? MakeFileFault(FileFault::Kind::kUnparseable, index, map.error().message) : json.error();
  faults.Obstruct("safetensors/index-mismatch", found.fault);
  return {};
}

std::optional<std::string> FileThatReplacesShards(const Tree& tree, const std::string& index, const WeightMap& map) {
  const std::string folder = FolderOf(index);
  std::string whole = JoinPath(folder, StemOfShardIndex(NameOf(index)).value_or("") + std::string(kSafetensorsEnding));
  const auto is_absent = [&](const auto& entry) {
    const std::optional<std::string> path = PathInside(folder, entry.first);
    return path && !tree.Exists(*path);
  };
  if (map.empty() || !tree.IsFile(whole) || !std::ranges::all_of(map, is_absent)) return std::nullopt;
  return whole;
}

}  // namespace modellint
