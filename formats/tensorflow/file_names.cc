#include "formats/tensorflow/file_names.h"

#include <algorithm>
#include <array>

#include "base/file.h"
#include "base/path.h"

namespace modellint {
namespace {

constexpr auto kGraphFileNames =
    std::to_array<std::string_view>({"saved_model.pb", "saved_model.pbtxt", "saved_model.cpb"});
constexpr auto kOtherPartNames = std::to_array<std::string_view>(
    {"variables", "assets", "assets.extra", "debug", "fingerprint.pb", "keras_metadata.pb"});

}  // namespace

bool HasTextExtension(std::string_view path) {
  const std::string extension = ExtensionOf(path);
  return extension == ".pbtxt" || extension == ".textproto" || extension == ".txtpb" || extension == ".prototxt";
}

std::optional<std::string> GraphFileOf(const std::string& folder) {
  for (const std::string_view name : kGraphFileNames) {
    std::string path = JoinPath(folder, name);
    const EntryType type = TypeOf(path);
    if (type == EntryType::kFile || type == EntryType::kOther) return path;
  }
  // Weights alone are a checkpoint; with one of these beside them, the graph has been lost.
  std::string index = JoinPath(folder, "variables/variables.index");
  const auto has = [&](std::string_view name) { return Exists(JoinPath(folder, name)); };
  if (IsFile(index) && (has("fingerprint.pb") || has("keras_metadata.pb") || has("assets"))) return index;
  return std::nullopt;
}

bool IsSavedModelPart(std::string_view name) {
  return std::ranges::find(kGraphFileNames, name) != kGraphFileNames.end() ||
         std::ranges::find(kOtherPartNames, name) != kOtherPartNames.end();
}

}  // namespace modellint
