#pragma once

#include <string_view>

#include "base/archive/member_tree.h"
#include "base/archive/tar_tree.h"
#include "base/file.h"

// Whether an archive is meant to hold a model, told without unpacking it. The formats then decide what it does hold.
namespace modellint {

// By a word such as `model` or `checkpoint`.
bool IsArchiveNamedLikeModel(std::string_view path);

// By its name. Under an ending that data has too, such as `.h5` and `.pb`, by its first bytes.
bool IsSignOfModel(const ArchiveMember& member, const HeadReader& head);

// For a zip whose list of members cannot be read: by the names in the headers near its start.
bool StartShowsModel(const File& zip);

}  // namespace modellint
