#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace google::protobuf {
class Descriptor;
}

namespace modellint {

enum class ModelKind {
  kSavedModel,
  kCheckpoint,  // With its .meta, if it has one.
  kMetaGraph,   // Without a checkpoint.
  kCheckpointState,
  kGraph,
  kConverterFlags,    // A ModelFlags or ArraysExtraInfo message.
  kConverterCommand,  // A flagfile or shell script.
  kTflite,
  kMessage,  // Any other bare message; and before it is read, any protobuf file whose name does not tell.
};

// As in the JSON report: "saved_model".
std::string_view KindName(ModelKind kind);

// Where a model's files are. All paths are display paths.
struct ModelSource {
  ModelKind kind = ModelKind::kMessage;
  std::string path{};        // Its name in reports: the folder, the checkpoint prefix or the file.
  std::string file{};        // The file to report at when nothing more exact is known. It exists.
  std::string checkpoint{};  // The prefix of its own checkpoint; for a SavedModel, whether or not that exists.
  const google::protobuf::Descriptor* type = nullptr;  // Set by the user, for `file`.
};

struct DiscoveryOptions {
  const google::protobuf::Descriptor* type = nullptr;  // Read the named files as this message.
  // The paths are those of a commit, not of a person: one that is gone stands for the model it belonged to, if that is
  // still there, and a file of an unknown ending is passed over as in a walk.
  bool allow_missing = false;
};

struct Discovery {
  std::vector<ModelSource> models;  // Sorted by path, each once. Reading may yet show that one is no model.
  int skipped = 0;                  // Named files, and files with a model's ending, that are no model.
};

// Maps files, folders, checkpoint prefixes and "-" to models. Fails on a path that does not exist.
Result<Discovery> Discover(std::span<const std::string> paths, const DiscoveryOptions& options = {});

}  // namespace modellint
