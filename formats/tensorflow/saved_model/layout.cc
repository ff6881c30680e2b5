#include "formats/tensorflow/saved_model/layout.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "formats/tensorflow/file_head.h"
#include "formats/tensorflow/model_kind.h"
#include "model/folder.h"

namespace modellint {
namespace {

constexpr std::string_view kKerasMetadata = "keras_metadata.pb";
constexpr std::array kGraphFileNames = {SavedModelLayout::kBinaryGraph, SavedModelLayout::kTextGraph,
                                        SavedModelLayout::kChunkedGraph};
constexpr auto kOtherPartNames =
    std::to_array<std::string_view>({"variables", "debug", SavedModelLayout::kAssets, SavedModelLayout::kExtraAssets,
                                     SavedModelLayout::kFingerprint, SavedModelLayout::kHubModule, kKerasMetadata});

// Whether it has a number for a name, as has a SavedModel beside it.
bool IsVersionFolder(const Tree& tree, const std::string& folder) {
  // A data set can have thousands of numbered folders.
  constexpr int kMostTried = 16;
  const std::string path = AbsolutePath(folder);
  if (!IsDigits(NameOf(path))) return false;
  int tried = 0;
  for (const FolderEntry& entry : tree.EntriesOf(FolderOf(path))) {
    if (entry.type != EntryType::kFolder || !IsDigits(entry.name)) continue;
    const std::string version = JoinPath(FolderOf(path), entry.name);
    if (std::ranges::any_of(kGraphFileNames, [&](auto name) { return tree.IsFile(JoinPath(version, name)); }))
      return true;
    if (++tried == kMostTried) break;
  }
  return false;
}

// Nothing but `assets` and `variables`, and in those at most hidden files.
bool WasEmptied(const Tree& tree, const std::string& folder) {
  const auto shown_in = [&](const std::string& path) {
    return std::ranges::count_if(tree.EntriesOf(path),
                                 [](const FolderEntry& entry) { return !entry.name.starts_with('.'); });
  };
  const auto is_empty = [&](std::string_view name) {
    return tree.IsFolder(JoinPath(folder, name)) && shown_in(JoinPath(folder, name)) == 0;
  };
  return is_empty("variables") && is_empty(SavedModelLayout::kAssets) && shown_in(folder) == 2;
}

// Weights alone are a checkpoint, and many a folder has `assets`: it takes two signs of a SavedModel.
bool HasLostItsGraph(const Tree& tree, const std::string& folder) {
  const auto has = [&](std::string_view name) { return tree.Exists(JoinPath(folder, name)); };
  const int own_files = static_cast<int>(has(SavedModelLayout::kFingerprint)) + static_cast<int>(has(kKerasMetadata));
  const bool has_assets = has(SavedModelLayout::kAssets);
  const bool has_part = has_assets || has("variables") || has(SavedModelLayout::kExtraAssets);
  if (own_files > 0) return own_files > 1 || has_part || IsDigits(NameOf(AbsolutePath(folder)));
  if (has_assets && tree.IsFile(JoinPath(folder, SavedModelLayout::kVariablesIndex))) return true;
  if (!IsVersionFolder(tree, folder)) return has_assets && WasEmptied(tree, folder);
  // Empty folders do not count: Git leaves them behind when it removes a version.
  return (has_part && !SavedModelLayout{folder}.Files(tree).empty()) ||
         !tree.EntriesOf(folder).StartingWith(SavedModelLayout::kBinaryGraph).empty();
}

struct OwnLayout {
  explicit OwnLayout(const Model& model)
      : layout(SavedModelLayout::In(model.tree(), model.path()).value_or(SavedModelLayout{model.path()})) {}
  SavedModelLayout layout;
};

}  // namespace

std::optional<SavedModelLayout> SavedModelLayout::In(const Tree& tree, const std::string& folder) {
  for (const std::string_view name : kGraphFileNames) {
    std::string path = JoinPath(folder, name);
    if (!MayBeFile(tree.TypeOf(path)) || (name == kTextGraph && IsOtherText(tree, path))) continue;
    return SavedModelLayout{folder, std::move(path)};
  }
  return HasLostItsGraph(tree, folder) ? std::optional(SavedModelLayout{folder}) : std::nullopt;
}

bool SavedModelLayout::IsOtherText(const Tree& tree, const std::string& path) {
  const std::string start = tree.HeadOf(path, 256);
  if (Contains(start, "meta_graph") || Contains(start, "saved_model_schema")) return false;
  const Result<FileHead> head = FileHead::Of(tree, path);
  return head && head->IsOtherTextMessage();
}

const SavedModelLayout* SavedModelLayout::Of(const Model& model) {
  if (model.kind() != ModelKind::kSavedModel) return nullptr;
  return &model.Derived<OwnLayout>().layout;
}

bool SavedModelLayout::IsPart(std::string_view name) {
  return IsGraphFile(name) || std::ranges::count(kOtherPartNames, name) > 0;
}

bool SavedModelLayout::IsGraphFile(std::string_view name) { return std::ranges::count(kGraphFileNames, name) > 0; }

std::string SavedModelLayout::PathOf(std::string_view part) const { return JoinPath(folder, part); }

bool SavedModelLayout::HasLoadableGraph() const { return !graph_file.empty() && NameOf(graph_file) != kChunkedGraph; }

std::optional<Fault> SavedModelLayout::WhyNoGraph(const Model& model) const {
  if (HasLoadableGraph()) return std::nullopt;
  const Place place = InFile(model.source().file);
  if (!graph_file.empty()) {
    return Fault{place, std::string(kChunkedGraph),
                 fmt::format("the only graph file is '{}', which open-source TensorFlow cannot read", kChunkedGraph),
                 "save the model without experimental_image_format"};
  }
  const bool has_weights = model.tree().IsFile(PathOf(kVariablesIndex));
  return Fault{place, std::string(kBinaryGraph),
               fmt::format("'{}' is missing, so {}", kBinaryGraph,
                           has_weights ? "the weights have no graph to load into"
                                       : "the folder holds only the remains of a model"),
               has_weights ? "copy the whole model folder"
                           : "copy the whole model folder again, or delete it, so that a cache fetches it again"};
}

std::string SavedModelLayout::FirstRemnant(const Tree& tree) const {
  if (tree.IsFile(PathOf(kVariablesIndex))) return PathOf(kVariablesIndex);
  std::vector<std::string> files = Files(tree);
  std::erase(files, PathOf(kTextGraph));
  return files.empty() ? folder : files.front();
}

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
