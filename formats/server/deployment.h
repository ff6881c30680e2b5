#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/server/command.h"
#include "formats/server/paths.h"
#include "model/model.h"
#include "proto/server_config.pb.h"

// What a config file or a script asks TensorFlow Serving to do, tied to the files around it.
namespace modellint {

// A flag that names a text file, and that file's message.
struct ServerFileFlag {
  std::string_view flag;
  const google::protobuf::Descriptor* type;
};
std::span<const ServerFileFlag> ServerFileFlags();

// A file that a command names, and that is there.
struct NamedServerFile {
  const ServerCommand* command;
  ServerFileFlag named_by;
  std::string path;
  bool is_checked_alone;  // Its content shows this type, so it is a model of its own.
  DocumentOrFault document;

  Place place() const { return command->arguments.Find(named_by.flag)->word.place(); }
  template <typename T>
  const T* As() const {
    return document ? (*document)->As<T>() : nullptr;
  }

  // Without templates.
  static const std::vector<NamedServerFile>& AllIn(const Model& model);
};

// For a model config: how it is started, as far as the files near it show. For Model::Derived.
struct ServerStarts {
  explicit ServerStarts(const Model& model);

  std::vector<ServerCommand> commands;  // Those that name it.
};

// The keys of the platform files that a model config may be started with. For Model::Derived.
struct ServerPlatforms {
  explicit ServerPlatforms(const Model& model);

  std::set<std::string> names;
  std::string file;       // One that gave them; empty if there is none.
  bool are_known = true;  // False if a command may have a platform file that cannot be read.
};

// An entry of a model config, or the one model of a command.
struct ServedModel {
  const Model* owner = nullptr;
  const tensorflow::serving::ModelConfig* entry = nullptr;  // Exactly one of these two is set.
  const ServerCommand* command = nullptr;
  std::string name{};
  std::string base_path{};
  Place base_path_place{};
  std::optional<LocalPath> folder{};  // Nothing if it is not to be judged.
  // The folder's entries by their number, each list in order. The server takes the last.
  std::map<int64_t, std::vector<std::string>> versions{};

  const tensorflow::serving::ServableVersionPolicy& policy() const;
  // Those of `versions` that the policy loads.
  std::vector<int64_t> Selected() const;
  // A fault of a folder is no more than a warning unless the user has mapped it.
  Severity FolderCeiling() const { return folder->is_promised ? Severity::kError : Severity::kWarning; }

  static const std::vector<ServedModel>& AllIn(const Model& model);
};

// A batching file, or the same message in a platform file.
struct ServerBatching {
  const tensorflow::serving::BatchingParameters& parameters;

  static std::vector<ServerBatching> AllIn(const Model& model);
};

// The folders and files under `target.model-roots` on which the model's findings depend, whether or not they exist.
std::vector<std::string> MappedPathsOf(const Model& model);

}  // namespace modellint
