#include "model/discovery.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "base/file.h"
#include "base/path.h"
#include "base/unicode.h"
#include "formats/tensorflow/checkpoint/checkpoint_names.h"
#include "formats/tensorflow/file_names.h"
#include "formats/tensorflow/folder_models.h"

namespace modellint {
namespace {

ModelSource SavedModelSource(const std::string& folder, const std::string& graph_file) {
  return {ModelKind::kSavedModel, folder, graph_file, JoinPath(folder, "variables/variables")};
}

// The SavedModel that a path is a part of.
std::optional<ModelSource> EnclosingSavedModel(const std::string& path) {
  for (std::string part = AbsolutePath(path); part != "/"; part = FolderOf(part)) {
    if (!IsSavedModelPart(NameOf(part)) || !IsSavedModelFolder(FolderOf(part))) continue;
    const std::string folder = DisplayPath(FolderOf(part));
    if (const auto graph_file = GraphFileOf(folder)) return SavedModelSource(folder, *graph_file);
  }
  return std::nullopt;
}

bool IsEnvironment(const std::string& folder) {
  const std::string_view name = NameOf(folder);
  return name == "node_modules" || name == "site-packages" || IsFile(JoinPath(folder, "pyvenv.cfg")) ||
         IsFolder(JoinPath(folder, "conda-meta"));
}

class ModelFinder {
 public:
  explicit ModelFinder(const DiscoveryOptions& options) : options_(options) {}

  Status AddArgument(const std::string& argument) {
    if (argument == kStandardInput) {
      Add({.path = argument, .file = argument, .type = options_.type});
      return {};
    }
    if (argument.empty()) return Fail("an empty path was given");
    std::string path = DisplayPath(argument);
    if (path == kStandardInput) path = "./" + path;
    const EntryType type = TypeOf(path);
    if (options_.type != nullptr && (type == EntryType::kFile || type == EntryType::kOther)) {
      Add({.path = path, .file = path, .type = options_.type});
      return {};
    }
    if (type == EntryType::kMissing) return AddMissing(argument, path);
    if (type == EntryType::kFolder) {
      // A SavedModel of its own may lie among another's assets.
      const auto outer = IsSavedModelFolder(path) ? std::nullopt : EnclosingSavedModel(path);
      if (outer) {
        Add(*outer);
      } else {
        roots_.push_back(path);
      }
    } else {
      AddNamedFile(path);
    }
    return {};
  }

  Discovery Finish() {
    std::ranges::sort(roots_);
    // Links come last, so that a model that has a real path goes by it.
    std::vector<std::string> links = std::move(roots_);
    while (!links.empty()) {
      for (const std::string& root : std::exchange(links, {})) Walk(root, links);
    }
    Discovery discovery{.models = {}, .skipped = static_cast<int>(skipped_.size())};
    for (auto& [key, source] : models_) discovery.models.push_back(std::move(source));
    std::ranges::stable_sort(discovery.models, {}, &ModelSource::path);
    return discovery;
  }

 private:
  void Add(const ModelSource& source) {
    // The folder is resolved and the name is not: files of several models can be links into one content store.
    const bool is_folder = source.kind == ModelKind::kSavedModel;
    std::string key = RealFolder(is_folder ? source.path : FolderOf(source.file)) + "/";
    if (!is_folder) key += NameOf(source.file);
    models_.try_emplace(std::move(key), source);
  }

  const std::string& RealFolder(const std::string& folder) {
    const auto [entry, is_new] = real_folders_.try_emplace(folder);
    if (is_new) entry->second = RealPath(folder);
    return entry->second;
  }

  const FolderModels& FolderOfNamed(const std::string& path) {
    const std::string folder = FolderOf(path);
    auto known = named_folders_.find(folder);
    if (known == named_folders_.end()) {
      auto entries = ListFolder(folder);
      known = named_folders_.try_emplace(folder, folder, entries ? *entries : std::vector<FolderEntry>()).first;
    }
    return known->second;
  }

  void AddNamedFile(const std::string& path) {
    std::optional<ModelSource> source = EnclosingSavedModel(path);
    const std::string name(NameOf(path));
    const FolderModels* folder = source ? nullptr : &FolderOfNamed(path);
    if (folder != nullptr && !folder->IsLeftover({name, EntryType::kFile}) && !InLeftoverFolder(path)) {
      if (options_.allow_missing) return AddWalkedFile(*folder, name, path);
      source = folder->ModelOf(name);
      // Someone who names a file of an unknown ending may well have named a graph.
      if (!source && TypeOf(path) == EntryType::kFile && !name.ends_with(".meta")) {
        source = {.path = path, .file = path};
      }
    }
    if (source) {
      Add(*source);
    } else {
      skipped_.insert(path);
    }
  }

  bool InLeftoverFolder(const std::string& path) {
    const std::string folder = FolderOf(path);
    return NameOf(path).starts_with("part") &&
           FolderOfNamed(folder).IsLeftover({std::string(NameOf(folder)), EntryType::kFolder});
  }

  Status AddMissing(const std::string& argument, const std::string& path) {
    std::optional<ModelSource> source = FolderOfNamed(path).CheckpointOf(NameOf(path));
    if (source || options_.allow_missing) {
      if (auto outer = EnclosingSavedModel(path)) source = std::move(outer);
    }
    if (!source && options_.allow_missing) source = FolderOfNamed(path).CheckpointOf(NameOf(CheckpointPrefixOf(path)));
    if (source) Add(*source);
    if (!options_.allow_missing)
      return source ? Status() : Fail("{}: no such file, folder or checkpoint", Escape(argument));

    // The state file may still name what is gone.
    const std::string state = JoinPath(FolderOf(path), "checkpoint");
    if (CheckpointPrefixOf(path) != path && IsFile(state)) AddNamedFile(state);
    return {};
  }

  void Walk(const std::string& root, std::vector<std::string>& links) {
    for (std::vector<std::string> pending = {root}; !pending.empty();) {
      const std::string path = std::move(pending.back());
      pending.pop_back();
      if (!walked_.insert(RealFolder(path)).second) continue;
      auto entries = ListFolder(path);
      if (!entries) {
        Add({.path = path, .file = path});  // Reading it says what is wrong.
        continue;
      }
      const std::optional<std::string> graph_file = GraphFileOf(path);
      if (graph_file) Add(SavedModelSource(path, *graph_file));
      const FolderModels folder(path, std::move(*entries));
      for (const FolderEntry& entry : folder.entries()) {
        if ((graph_file && IsSavedModelPart(entry.name)) || folder.IsLeftover(entry)) continue;
        std::string inner = JoinPath(path, entry.name);
        if (entry.type != EntryType::kFolder) {
          AddWalkedFile(folder, entry.name, inner);
        } else if (!entry.name.starts_with('.') && !IsEnvironment(inner)) {
          (entry.is_link ? links : pending).push_back(std::move(inner));
        }
      }
    }
  }

  void AddWalkedFile(const FolderModels& folder, const std::string& name, const std::string& path) {
    if (name.starts_with("._")) return;  // What macOS adds to archives: metadata under the file's own ending.
    if (std::optional<ModelSource> source = folder.ModelOf(name)) {
      Add(*source);
    } else if (name.ends_with(".meta") || name.ends_with(".index")) {
      skipped_.insert(path);
    }
  }

  const DiscoveryOptions& options_;
  std::vector<std::string> roots_;
  std::map<std::string, ModelSource> models_;
  std::set<std::string> skipped_;
  std::set<std::string> walked_;
  std::map<std::string, std::string> real_folders_;
  std::map<std::string, FolderModels> named_folders_;
};

}  // namespace

std::string_view KindName(ModelKind kind) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"saved_model", "checkpoint", "meta_graph", "checkpoint_state", "graph",
                                       "converter_flags", "converter_command", "tflite", "message"});
  return kNames.at(static_cast<size_t>(kind));
}

Result<Discovery> Discover(std::span<const std::string> paths, const DiscoveryOptions& options) {
  ModelFinder finder(options);
  for (const std::string& path : paths) {
    if (const Status added = finder.AddArgument(path); !added) return added.error();
  }
  return finder.Finish();
}

}  // namespace modellint
