#include "model/folder.h"

#include "base/path.h"

namespace modellint {

const Listing& Folder::entries() const {
  if (!entries_) entries_ = tree_.EntriesOf(path_);
  return *entries_;
}

std::string Folder::PathOf(std::string_view name) const {
  const std::string path = JoinPath(path_, name);
  return path == kStandardInput ? "./" + path : path;
}

ModelSource Folder::FileModel(std::string_view kind, std::string_view name) const {
  return {.kind = kind, .path = PathOf(name), .file = PathOf(name)};
}

}  // namespace modellint
