#include "formats/tensorflow/saved_model/assets.h"

#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/archive/inner_path.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/tensorflow/graph/per_program.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/saved_model/layout.h"
#include "model/file_evidence.h"
#include "model/file_fault.h"
#include "model/protobuf/map_entries.h"

namespace modellint {
namespace {

struct DeclaredAssets {
  explicit DeclaredAssets(const Program& program) {
    if (!program.in_saved_model()) return;
    if (const auto* layout = SavedModelLayout::Of(program.model())) folder = layout->PathOf(SavedModelLayout::kAssets);
    for (const auto& def : program.meta_graph()->asset_file_def()) Add(def);
    const auto* collection = Lookup(program.meta_graph()->collection_def(), "saved_model_assets");
    if (!all.empty() || collection == nullptr) return;
    for (int i = 0; i < collection->any_list().value_size(); ++i) {
      const auto* def = program.document().ParseEmbedded<tensorflow::AssetFileDef>(
          collection->any_list().value(i).value(), At(*collection).Field("any_list").Field("value", i));
      if (def != nullptr) Add(*def);
    }
  }

  void Add(const tensorflow::AssetFileDef& def) {
    all.push_back({&def, folder.empty() || EscapesFolder(def.filename()) ? "" : JoinPath(folder, def.filename())});
  }

  std::string folder;  // Empty for a SavedModel message that came without its folder.
  std::vector<Asset> all;
};

// An asset may be of any format, even an archive or a web page, so only a pointer is foreign to it.
std::optional<FileFault> FaultOfAssetFile(const Asset& asset, const Model& model) {
  const EntryType type = model.tree().TypeOf(asset.path);
  if (type == EntryType::kMissing) return ExplainClosedFolder(model.tree(), asset.path);
  if (type == EntryType::kFolder) return std::nullopt;
  const Result<File> file = model.tree().Open(asset.path);
  if (!file) {
    FileFault unreadable = Unreadable(asset.path, file.error());
    if (type != EntryType::kFile) unreadable.fault.place = InFile(model.source().file);
    return unreadable;
  }
  std::optional<FileFault> foreign = ExplainForeignContent(*file);
  return foreign && foreign->kind != FileFault::Kind::kWrongFormat ? foreign : std::nullopt;
}

}  // namespace

const std::vector<Asset>& AssetsOf(const Program& program) { return DerivedFrom<DeclaredAssets>(program).all; }

bool EscapesFolder(std::string_view filename) {
  // The system would open the name only as far as a NUL.
  return !PathInside(".", filename.substr(0, filename.find('\0')));
}

std::vector<FileFault> AssetFileFaults(const Model& model) {
  std::vector<FileFault> faults;
  if (model.As<tensorflow::SavedModel>() == nullptr) return faults;
  std::unordered_set<std::string_view> seen;
  std::unordered_set<std::string> blamed;
  for (const Program& program : Program::AllIn(model)) {
    for (const Asset& asset : AssetsOf(program)) {
      if (asset.path.empty() || !seen.insert(asset.path).second) continue;
      std::optional<FileFault> fault = FaultOfAssetFile(asset, model);
      // One folder can hide many assets.
      if (fault && blamed.insert(fault->fault.place.file + fault->fault.subject).second)
        faults.push_back(std::move(*fault));
    }
  }
  return faults;
}

}  // namespace modellint
