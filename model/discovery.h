#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/tree.h"
#include "model/format.h"
#include "model/model_source.h"
#include "model/unchecked.h"

namespace modellint {

struct DiscoveryOptions {
  const google::protobuf::Descriptor* type = nullptr;  // Read the named files as this message.
  // The paths are those of a commit, not of a person: one that is gone stands for the model it belonged to, if that is
  // still there, and a file of an unknown ending is passed over as in a walk.
  bool allow_missing = false;
  // Asked for each folder that a search meets. If it gives a list, only those folders in it are searched.
  std::function<std::optional<std::vector<std::string>>(const std::string& folder)> narrow = nullptr;
};

struct Discovery {
  std::vector<ModelSource> models;      // Sorted by path, each once. Reading may yet show that one is no model.
  int skipped = 0;                      // Named files, and files with a model's ending, that are not read as a model.
  std::vector<Unchecked> unchecked{};   // Those of them that were named, or may be a model. Sorted.
  std::vector<std::string> narrowed{};  // The folders that were not searched as a whole.
};

// Maps files, folders, archives, checkpoint prefixes and "-" to models. Fails on a path that does not exist.
Result<Discovery> Discover(const Tree& tree, FormatList formats, std::span<const std::string> paths,
                           const DiscoveryOptions& options = {});

// Why a file that a format has claimed, and then found to be no model, is worth a mention. Empty if it is not.
std::string WhySkipped(const ModelSource& source);

// False for a hidden folder and for an environment of packages, which a search does not enter.
bool IsSearchedFolder(const Tree& tree, const std::string& folder);

// Whether the folder is a model, as a SavedModel's is.
bool IsModelFolder(const Tree& tree, FormatList formats, const std::string& folder);
// Whether it is a part of the model that the folder above it is.
bool IsPartOfModelFolder(const Tree& tree, FormatList formats, const std::string& folder);

}  // namespace modellint
