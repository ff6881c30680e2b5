#include "formats/tensorflow/checkpoint/checkpoint_names.h"

#include "base/text.h"
#include "formats/tensorflow/saved_model/layout.h"

namespace modellint {
namespace {

std::optional<ShardName> ParseShardName(std::string_view name, std::string_view separator) {
  constexpr std::string_view kOf = "-of-";
  constexpr size_t kLeastDigits = 5;
  const size_t of = name.rfind(kOf);
  if (of == std::string_view::npos) return std::nullopt;
  const size_t start = name.substr(0, of).rfind(separator);
  if (start == std::string_view::npos) return std::nullopt;
  const std::string_view index_text = name.substr(start + separator.size(), of - start - separator.size());
  const std::string_view count_text = name.substr(of + kOf.size());
  const std::optional<int> index = ParseNumber<int>(index_text);
  const std::optional<int> count = ParseNumber<int>(count_text);
  const bool padded = index_text.size() >= kLeastDigits && count_text.size() >= kLeastDigits;
  if (!padded || !index || !count || *index < 0 || *count < 0) return std::nullopt;
  return ShardName{name.substr(0, start), *index, *count};
}

}  // namespace

std::optional<ShardName> ParseDataShardName(std::string_view name) { return ParseShardName(name, ".data-"); }

std::optional<ShardName> ParseV1ShardName(std::string_view name) {
  return ParseDataShardName(name) ? std::nullopt : ParseShardName(name, "-");
}

bool HasTableMagic(const Tree& tree, const std::string& path) {
  constexpr std::string_view kMagic = "\x57\xFB\x80\x8B\x24\x75\x47\xDB";
  const Result<File> file = tree.Open(path);
  if (!file || file->size() < kMagic.size()) return false;
  const Result<std::string> end = file->Read(file->size() - kMagic.size(), kMagic.size());
  return end && *end == kMagic;
}

std::optional<std::string> PrefixInsteadOfMember(const Tree& tree, const std::string& path) {
  if (tree.Exists(path + ".index")) return std::nullopt;
  if (const auto shard = ParseDataShardName(path)) return std::string(shard->prefix);
  if (const auto shard = ParseV1ShardName(path); shard && shard->count > 1) {
    return fmt::format("{}-????\?-of-{:05}", shard->prefix, shard->count);
  }
  if (path.ends_with(".index") || path.ends_with(".meta")) return path.substr(0, path.rfind('.'));
  return std::nullopt;
}

std::string CheckpointPrefixOf(const Tree& tree, const std::string& path) {
  if (const auto layout = SavedModelLayout::In(tree, path)) return layout->VariablesPrefix();
  if (const auto shard = ParseDataShardName(path)) return std::string(shard->prefix);
  if (const auto shard = ParseV1ShardName(path)) return std::string(shard->prefix);
  if (const size_t pattern = path.rfind("-????\?-of-"); pattern != std::string::npos) return path.substr(0, pattern);
  const bool is_member = (path.ends_with(".index") || path.ends_with(".meta")) && !tree.Exists(path + ".index");
  return is_member ? path.substr(0, path.rfind('.')) : path;
}

}  // namespace modellint
