#pragma once

#include <optional>
#include <string>
#include <string_view>

// The names of protobuf files and of a SavedModel's parts.
namespace modellint {

// .pbtxt, .textproto, .txtpb, .prototxt
bool HasTextExtension(std::string_view path);

// saved_model.pb, else saved_model.pbtxt, else saved_model.cpb: the first that the folder holds. For a SavedModel that
// has lost its graph, the index of its variables.
std::optional<std::string> GraphFileOf(const std::string& folder);
inline bool IsSavedModelFolder(const std::string& folder) { return GraphFileOf(folder).has_value(); }
// Whether a file or folder of this name, right inside a SavedModel, is a part of it.
bool IsSavedModelPart(std::string_view name);

}  // namespace modellint
