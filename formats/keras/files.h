#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/archive/member_tree.h"
#include "formats/hdf5/hdf5_file.h"
#include "model/model.h"

namespace modellint {

inline constexpr std::string_view kKerasConfigName = "config.json";
inline constexpr std::string_view kKerasMetadataName = "metadata.json";
inline constexpr std::string_view kKerasWeightsName = "model.weights.h5";
inline constexpr std::string_view kKerasNpzName = "model.weights.npz";
inline constexpr std::string_view kKerasShardMapEnding = ".weights.json";

struct KerasWeightFile {
  std::unique_ptr<Hdf5File> hdf5;
  std::string path;  // To report at: the zip, for its member.
};

// What the files of one model hold, before any release of Keras has judged it.
struct KerasFiles {
  enum class Layout : uint8_t {
    kNoModel,  // Someone's data.
    kArchive,  // A zip or a folder.
    kHdf5,     // One file, with or without a config.
    kShards,
  };

  Layout layout = Layout::kArchive;
  std::vector<FileFault> file_faults{};
  std::vector<RuleFault> container_faults{};  // Like file faults, they hide all that the config would show.
  std::vector<RuleFault> unread{};
  std::optional<std::string> config{};
  std::optional<std::string> training_config{};  // Of an .h5 file.
  std::string writer{};                          // The version of Keras, if the files say.
  std::unique_ptr<MemberTree> zip{};
  const Tree* tree = nullptr;  // Of an archive's members, which are in `folder`.
  std::string folder{};
  std::vector<KerasWeightFile> weights{};
  std::vector<std::string> other_files{};

  bool IsSound() const { return file_faults.empty() && container_faults.empty(); }
};

KerasFiles ReadKerasFiles(const ModelSource& source, const ModelOptions& options);

// For each shard's name, the groups that it should hold.
using ShardMap = std::map<std::string, std::vector<std::string>>;
// The error follows the file's name.
Result<ShardMap> ReadShardMap(const Tree& tree, const std::string& path);

}  // namespace modellint
