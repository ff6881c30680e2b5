#include "formats/tensorflow/saved_model/layout.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/path.h"
#include "formats/tensorflow/model_kind.h"
#include "model/folder.h"

namespace modellint {
namespace {

constexpr std::string_view kKerasMetadata = "keras_metadata.pb";
constexpr std::array kGraphFileNames = {SavedModelLayout::kBinaryGraph, SavedModelLayout::kTextGraph,
                                        SavedModelLayout::kChunkedGraph};
constexpr auto kOtherPartNames =
    std::to_array<std::string_view>({"variables", "debug", SavedModelLayout::kAssets, SavedModelLayout::kExtraAssets,
                                     SavedModelLayout::kFingerprint, kKerasMetadata});

struct OwnLayout {
  explicit OwnLayout(const Model& model)
      : layout(SavedModelLayout::In(model.tree(), model.path()).value_or(SavedModelLayout{model.path()})) {}
  SavedModelLayout layout;
};

}  // namespace

std::optional<SavedModelLayout> SavedModelLayout::In(const Tree& tree, const std::string& folder) {
  for (const std::string_view name : kGraphFileNames) {
    std::string path = JoinPath(folder, name);
    if (MayBeFile(tree.TypeOf(path))) return SavedModelLayout{folder, std::move(path)};
  }
  // Weights alone are a checkpoint; with one of these beside them, the graph has been lost.
  const auto has = [&](std::string_view name) { return tree.Exists(JoinPath(folder, name)); };
  const bool is_rest =
      tree.IsFile(JoinPath(folder, kVariablesIndex)) && (has(kFingerprint) || has(kKerasMetadata) || has(kAssets));
  return is_rest ? std::optional(SavedModelLayout{folder}) : std::nullopt;
}

const SavedModelLayout* SavedModelLayout::Of(const Model& model) {
  if (model.kind() != ModelKind::kSavedModel) return nullptr;
  return &model.Derived<OwnLayout>().layout;
}

bool SavedModelLayout::IsPart(std::string_view name) {
  return std::ranges::count(kGraphFileNames, name) + std::ranges::count(kOtherPartNames, name) > 0;
}

std::string SavedModelLayout::PathOf(std::string_view part) const { return JoinPath(folder, part); }

bool SavedModelLayout::HasLoadableGraph() const { return !graph_file.empty() && NameOf(graph_file) != kChunkedGraph; }

std::vector<std::string> SavedModelLayout::Files(const Tree& tree) const {
  std::vector<std::string> files;
  std::set<std::string> walked;
  for (std::vector<std::string> pending = {folder}; !pending.empty();) {
    const std::string inner = std::move(pending.back());
    pending.pop_back();
    if (!walked.insert(tree.RealPath(inner)).second) continue;
    for (const FolderEntry& entry : tree.EntriesOf(inner)) {
      if (inner == folder && !IsPart(entry.name)) continue;
      if (entry.type == EntryType::kFolder) pending.push_back(JoinPath(inner, entry.name));
      if (entry.type == EntryType::kFile) files.push_back(JoinPath(inner, entry.name));
    }
  }
  return files;
}

bool IsSavedModelFolder(const Tree& tree, const std::string& folder) {
  return SavedModelLayout::In(tree, folder).has_value();
}

}  // namespace modellint
