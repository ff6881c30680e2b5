#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/tree.h"
#include "formats/server/command.h"
#include "model/folder.h"
#include "model/model.h"

// From the paths that a server sees to those of the checked files.
namespace modellint {

// Says which files may be looked at.
using ReachTest = std::function<bool(const std::string& path)>;
// Those that the user asked to have checked.
ReachTest InsideTestOf(const Model& model);

struct LocalPath {
  std::string path;
  // By `target.model-roots`. A mount only suggests a folder, which may be filled after the checkout.
  bool is_promised = false;
};

// "s3" for `s3://bucket`; empty without one.
std::string_view SchemeOf(std::string_view path);

// By the longest root that holds it, or else by the mounts or the working directory of the command, which may be null.
std::optional<LocalPath> FindLocalPath(std::string_view served, std::span<const ModelRoot> roots,
                                       const ServerCommand* command);

// The file that a flag names, if it is there. One of the same name beside the script stands in for a path
// that no mount leads from.
std::optional<std::string> FindFileOfFlag(const Tree& tree, const ServerCommand& command, std::string_view flag,
                                          std::span<const ModelRoot> roots, const ReachTest& may_reach);

// The files in a file's own folder, in the two above it, and in the folders right below those three. A few hundred at
// most, the nearest first.
std::vector<std::string> FilesNear(const Tree& tree, const std::string& path, const ReachTest& may_reach,
                                   const std::function<bool(const Folder&, const FolderEntry&)>& is_wanted);
std::vector<std::string> ScriptsNear(const Tree& tree, const std::string& path, const ReachTest& may_reach);

}  // namespace modellint
