#include "cli/run/targets.h"

#include <array>
#include <fstream>
#include <string_view>
#include <utility>
#include <vector>

#include "base/disk.h"
#include "base/file.h"
#include "base/nearest.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cli/git/changes.h"
#include "cli/run/excluded_folders.h"
#include "formats/formats.h"
#include "model/protobuf/message_types.h"
#include "model/protobuf/protobuf_compat.h"
#include "report/shard.h"

namespace modellint {
namespace {

constexpr uint64_t kMaxPathListBytes = uint64_t{1} << 30U;

// One path on a line, or paths that end in a NUL byte, as `find -print0` and `git ls-files -z` write them.
Status AddListedPaths(const std::string& list_path, std::vector<std::string>& paths) {
  auto list = ReadInput(list_path, kMaxPathListBytes);
  if (!list) return Fail("cannot read the list '{}': {}", list_path, list.error().message);
  if (list->starts_with("\xFF\xFE") || list->starts_with("\xFE\xFF"))
    NormalizeText(*list);  // Its NUL bytes separate nothing.
  const char separator = list->find('\0') == std::string::npos ? '\n' : '\0';
  if (separator == '\n') NormalizeText(*list);
  for (const std::string_view path : Split(*list, separator)) {
    if (!path.empty()) paths.emplace_back(path);
  }
  return {};
}

Result<DiscoveryOptions> DiscoveryOptionsFor(const Arguments& arguments) {
  if (arguments.type.empty()) return DiscoveryOptions{};
  if (const auto* type = FindMessageType(arguments.type)) return DiscoveryOptions{.type = type};
  const bool has_package = Contains(arguments.type, ".");
  const auto name_of = [&](const auto* type) { return has_package ? View(type->full_name()) : View(type->name()); };
  return Fail("--type: there is no message '{}'{}", arguments.type,
              DidYouMean(arguments.type, AllMessageTypes(), name_of));
}

void KeepShard(const Shard& shard, Discovery& discovery) {
  std::erase_if(discovery.models, [&](const ModelSource& model) { return !shard.Holds(model.path); });
  if (shard.number != 1) discovery.skipped = 0;  // Every shard sees them, and a merged report counts them once.
}

Result<Discovery> FindTargets(const Arguments& arguments, std::optional<Commit>& commit, ExcludedFolders* excluded) {
  auto options = DiscoveryOptionsFor(arguments);
  if (!options) return options.error();
  if (excluded != nullptr) options->narrow = [excluded](const std::string& folder) { return excluded->Narrow(folder); };

  std::vector<std::string> paths = arguments.operands;
  if (!arguments.files_from.empty()) {
    if (const Status added = AddListedPaths(arguments.files_from, paths); !added) return added.error();
  } else if (paths.empty() && !arguments.changed) {
    paths = {"."};
  }

  if (arguments.changed) {
    Result<Commit> found = Commit::Of(paths);
    if (!found) return found.error();
    commit = std::move(*found);
  }
  auto discovery =
      commit ? DiscoverAffected(*commit, arguments, *options) : Discover(Disk(), Formats(), paths, *options);
  if (const auto shard = Shard::Parse(arguments.shard); shard && discovery) {
    if (discovery->models.empty() && !arguments.allow_empty && !NarrowedFoldersHoldModel(*discovery)) {
      return Fail("found no model in any shard; pass --allow-empty if that is fine");
    }
    KeepShard(*shard, *discovery);
  }
  return discovery;
}

}  // namespace

Result<std::string> ReadInput(const std::string& path, uint64_t max_bytes) {
  if (path == kStandardInput || Disk().TypeOf(path) != EntryType::kOther) return Disk().Read(path, max_bytes);
  std::ifstream stream(path, std::ios::binary);
  if (!stream) return Fail("it cannot be opened");
  std::string text;
  std::array<char, 65536> buffer{};
  while (stream.read(buffer.data(), buffer.size()).gcount() > 0) {
    text.append(buffer.data(), static_cast<size_t>(stream.gcount()));
    if (text.size() > max_bytes) return Fail("it is larger than the limit of {}", HumanBytes(max_bytes));
  }
  return text;
}

Result<Discovery> SelectTargets(const Arguments& arguments) {
  std::optional<Commit> none;
  return FindTargets(arguments, none, nullptr);
}

Result<Discovery> SelectTargetsToCheck(const Arguments& arguments, std::optional<Commit>& commit) {
  if (arguments.changed) return FindTargets(arguments, commit, nullptr);
  ExcludedFolders excluded(arguments);
  return FindTargets(arguments, commit, &excluded);
}

}  // namespace modellint
