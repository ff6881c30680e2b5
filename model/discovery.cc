#include "model/discovery.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "model/unread_formats.h"

namespace modellint {
namespace {

constexpr std::string_view kIsNoModel = "it is no model that modellint reads";

std::optional<Claim> FirstClaim(FormatList formats, const Folder& folder, const FolderEntry& entry, Mention mention) {
  for (const Format* format : formats) {
    std::optional<Claim> claim = format->claim(folder, entry, mention);
    if (!claim) continue;
    for (ModelSource& source : claim->models) {
      source.tree = &folder.tree();
      source.format = format;
    }
    return claim;
  }
  return std::nullopt;
}

std::optional<ModelSource> OwnerOfSubfolder(FormatList formats, const Folder& folder, std::string_view name) {
  const auto claim = FirstClaim(formats, folder, {std::string(name), EntryType::kFolder}, Mention::kWalked);
  return claim && !claim->models.empty() ? std::optional(claim->models.front()) : std::nullopt;
}

class ModelFinder {
 public:
  ModelFinder(const Tree& tree, FormatList formats, const DiscoveryOptions& options)
      : tree_(tree), formats_(formats), options_(options) {}

  Status AddArgument(const std::string& argument) {
    if (argument == kStandardInput) {
      AddAsMessage(argument, options_.type);
      return {};
    }
    if (argument.empty()) return Fail("an empty path was given");
    std::string path = DisplayPath(argument);
    if (path == kStandardInput) path = "./" + path;
    const EntryType type = tree_.TypeOf(path);
    if (options_.type != nullptr && MayBeFile(type)) {
      AddAsMessage(path, options_.type);
    } else if (type == EntryType::kFolder) {
      AddNamedFolder(path);
    } else if (!AddNamedEntry(path, type) && type == EntryType::kMissing && !options_.allow_missing) {
      return Fail("{}: no such file, folder or checkpoint", Escape(argument));
    }
    return {};
  }

  Discovery Finish() {
    std::ranges::sort(roots_);
    // Links come last, so that a model that has a real path goes by it.
    links_.insert(links_.begin(), roots_.begin(), roots_.end());
    while (!links_.empty()) {
      for (const std::string& root : std::exchange(links_, {})) Walk(root);
    }
    SkipArchivesWithoutModels();
    Discovery discovery{.models = {}, .skipped = static_cast<int>(skipped_.size()), .narrowed = std::move(narrowed_)};
    for (const auto& [path, reason] : skipped_) {
      if (!reason.empty()) discovery.unchecked.push_back({path, reason});
    }
    for (const std::string& link : links_to_walked_) AddPathsThrough(link);
    for (auto& [key, source] : models_) discovery.models.push_back(std::move(source));
    std::ranges::stable_sort(discovery.models, {}, &ModelSource::path);
    return discovery;
  }

 private:
  void Add(const ModelSource& source) {
    // The folder is resolved and the name is not: files of several models can be links into one content store.
    std::string key = RealFolder(source.is_folder ? source.path : FolderOf(source.file)) + "/";
    if (!source.is_folder) key += NameOf(source.file);
    ModelSource& known = models_.try_emplace(std::move(key), source).first->second;
    known.is_named |= source.is_named;
    if (known.path != source.path) known.other_paths.push_back(source.path);
  }

  // An empty reason only counts it.
  void Skip(const std::string& path, std::string reason) {
    std::string& known = skipped_[path];
    if (known.empty()) known = std::move(reason);
  }

  void SkipArchivesWithoutModels() {
    for (const auto& [path, is_named] : archives_) {
      const std::string real = JoinPath(RealFolder(path), "");
      const auto model = models_.lower_bound(real);
      const auto skipped = skipped_.lower_bound(path + "/");
      const bool has_entry = (model != models_.end() && model->first.starts_with(real)) ||
                             (skipped != skipped_.end() && IsWithin(skipped->first, path));
      if (!has_entry) Skip(path, is_named ? "it holds no model that modellint reads" : "");
    }
  }

  // Notes the paths that the models behind this link have through it.
  void AddPathsThrough(const std::string& link) {
    const std::string real = JoinPath(RealFolder(link), "");
    for (auto model = models_.lower_bound(real); model != models_.end() && model->first.starts_with(real); ++model) {
      ModelSource& source = model->second;
      const std::string folder = FolderOf(JoinPath(link, model->first.substr(real.size())));
      source.other_paths.push_back(source.is_folder ? folder : JoinPath(folder, NameOf(source.path)));
    }
  }

  void AddAsMessage(const std::string& path, const google::protobuf::Descriptor* type) {
    Add({.tree = &tree_, .format = formats_.back(), .path = path, .file = path, .is_named = true, .type = type});
  }

  const std::string& RealFolder(const std::string& folder) {
    const auto [entry, is_new] = real_folders_.try_emplace(folder);
    if (is_new) entry->second = tree_.RealPath(folder);
    return entry->second;
  }

  const Folder& FolderAt(const std::string& path) {
    return named_folders_.try_emplace(path, tree_, path).first->second;
  }

  // The nearest model that the folder is a part of, or lies in a part of.
  std::optional<ModelSource> EnclosingModel(const std::string& folder) {
    for (std::string part = AbsolutePath(folder); part != "/"; part = FolderOf(part)) {
      if (!OwnerOfSubfolder(formats_, FolderAt(FolderOf(part)), NameOf(part))) continue;
      return OwnerOfSubfolder(formats_, FolderAt(DisplayPath(FolderOf(part))), NameOf(part));
    }
    return std::nullopt;
  }

  void AddNamedFolder(const std::string& path) {
    // A model of its own may lie among another's assets.
    if (const auto outer = IsModelFolder(tree_, formats_, path) ? std::nullopt : EnclosingModel(path)) {
      Add(*outer);
    } else {
      roots_.push_back(path);
    }
  }

  // Whether it belongs to a model.
  bool AddNamedEntry(const std::string& path, EntryType type) {
    const Mention mention = options_.allow_missing ? Mention::kCommitted : Mention::kNamed;
    const FolderEntry entry{std::string(NameOf(path)), type};
    const bool is_passed_over = mention == Mention::kCommitted && IsResourceFork(entry.name);
    const auto claim = is_passed_over ? std::nullopt : FirstClaim(formats_, FolderAt(FolderOf(path)), entry, mention);
    std::vector<ModelSource> models = claim ? claim->models : std::vector<ModelSource>();
    if (models.empty() && type == EntryType::kMissing && mention == Mention::kNamed) return false;
    const auto outer = !models.empty() && models.front().is_folder ? std::nullopt : EnclosingModel(FolderOf(path));
    if (outer) {
      Add(*outer);
      std::erase_if(
          models, [&](const ModelSource& source) { return mention != Mention::kNamed || !StandsAlone(source, path); });
    }
    for (ModelSource& source : models) {
      source.is_named = mention == Mention::kNamed;
      Add(source);
    }
    const bool is_archive = claim && claim->is_searched && (!outer || mention == Mention::kNamed);
    if (is_archive) SearchArchive(path, mention == Mention::kNamed);
    if (outer || is_archive || !models.empty()) return true;
    if (type == EntryType::kMissing) return false;
    std::string reason = claim && !claim->why_unread.empty() ? claim->why_unread : WhyUnread(tree_, path);
    if (reason.empty() && mention == Mention::kNamed) reason = kIsNoModel;
    if (claim || !reason.empty()) Skip(path, std::move(reason));
    return false;
  }

  // Whether a named file inside another model, such as a .tflite among its assets, is a model of its own.
  bool StandsAlone(const ModelSource& source, const std::string& path) {
    if (source.path != path) return false;
    const FolderEntry entry{std::string(NameOf(path)), EntryType::kFile};
    return source.kind != kMessageKind || FirstClaim(formats_, FolderAt(FolderOf(path)), entry, Mention::kWalked);
  }

  // At once, while the tree still has it open.
  void SearchArchive(const std::string& path, bool is_named) {
    archives_[path] |= is_named;
    Walk(path);
  }

  void Walk(const std::string& root) {
    for (std::vector<std::string> pending = {root}; !pending.empty();) {
      const std::string path = std::move(pending.back());
      pending.pop_back();
      if (const auto [first, is_new] = walked_.emplace(RealFolder(path), path); !is_new) {
        if (first->second != path) links_to_walked_.push_back(path);
        continue;
      }
      const Result<Listing> entries = tree_.List(path);
      if (!entries) {
        AddAsMessage(path, nullptr);  // Reading it says what is wrong.
        continue;
      }
      const Folder folder(tree_, path, *entries);
      for (const FolderEntry& entry : folder.entries()) {
        if (IsResourceFork(entry.name) || AddClaimed(folder, entry) || AddUnread(folder, entry) ||
            entry.type != EntryType::kFolder)
          continue;
        std::string inner = folder.PathOf(entry.name);
        if (!IsSearchedFolder(tree_, inner)) continue;
        // Resolving the path anew would look at every folder above it again.
        if (!entry.is_link) real_folders_.try_emplace(inner, JoinPath(RealFolder(path), entry.name));
        std::vector<std::string>& queue = entry.is_link ? links_ : pending;
        if (const auto rest = options_.narrow ? options_.narrow(inner) : std::nullopt) {
          queue.insert(queue.end(), rest->begin(), rest->end());
          narrowed_.push_back(std::move(inner));
        } else {
          queue.push_back(std::move(inner));
        }
      }
    }
  }

  // Whether a format claims it.
  bool AddClaimed(const Folder& folder, const FolderEntry& entry) {
    const std::optional<Claim> claim = FirstClaim(formats_, folder, entry, Mention::kWalked);
    if (!claim) return false;
    for (const ModelSource& source : claim->models) Add(source);
    if (claim->is_lookalike || !claim->why_unread.empty()) Skip(folder.PathOf(entry.name), claim->why_unread);
    if (claim->is_searched && entry.is_link) {
      archives_.try_emplace(links_.emplace_back(folder.PathOf(entry.name)));
    } else if (claim->is_searched) {
      SearchArchive(folder.PathOf(entry.name), false);
    }
    return true;
  }

  // Whether it is, or may have been, a model that no format claims.
  bool AddUnread(const Folder& folder, const FolderEntry& entry) {
    const std::string path = folder.PathOf(entry.name);
    const bool is_dead_link = entry.is_link && entry.type == EntryType::kOther;
    if (is_dead_link && IsDigits(entry.name)) {
      AddAsMessage(path, nullptr);  // A server would take it for a version. Reading it says what is wrong.
      return true;
    }
    std::string reason = is_dead_link ? "it is a link to no file or folder" : WhyUnread(tree_, path);
    if (reason.empty()) return false;
    Skip(path, std::move(reason));
    return true;
  }

  // What macOS adds to archives: metadata under the file's own ending.
  static bool IsResourceFork(std::string_view name) { return name.starts_with("._"); }

  const Tree& tree_;
  FormatList formats_;
  const DiscoveryOptions& options_;
  std::vector<std::string> roots_;
  std::vector<std::string> links_;        // Those that are yet to be walked.
  std::map<std::string, bool> archives_;  // With whether it was named.
  std::map<std::string, ModelSource> models_;
  std::map<std::string, std::string> skipped_;  // With the reason.
  std::map<std::string, std::string> walked_;   // By real path.
  std::vector<std::string> links_to_walked_;
  std::vector<std::string> narrowed_;
  std::map<std::string, std::string> real_folders_;
  std::map<std::string, Folder> named_folders_;
};

}  // namespace

Result<Discovery> Discover(const Tree& tree, FormatList formats, std::span<const std::string> paths,
                           const DiscoveryOptions& options) {
  const auto mounting = std::ranges::find_if(formats, [](const Format* format) { return format->mount != nullptr; });
  const std::shared_ptr<const Tree> mounted = mounting == formats.end() ? nullptr : (*mounting)->mount(tree);
  ModelFinder finder(mounted ? *mounted : tree, formats, options);
  for (const std::string& path : paths) {
    if (const Status added = finder.AddArgument(path); !added) return added.error();
  }
  Discovery discovery = finder.Finish();
  for (ModelSource& source : discovery.models) source.mounted = mounted;
  return discovery;
}

std::string WhySkipped(const ModelSource& source) {
  std::string why = WhyUnread(*source.tree, source.file);
  return why.empty() && source.is_named ? std::string(kIsNoModel) : why;
}

bool IsSearchedFolder(const Tree& tree, const std::string& folder) {
  const std::string_view name = NameOf(folder);
  return !name.starts_with('.') && name != "node_modules" && name != "site-packages" &&
         !tree.IsFile(JoinPath(folder, "pyvenv.cfg")) && !tree.IsFolder(JoinPath(folder, "conda-meta"));
}

bool IsModelFolder(const Tree& tree, FormatList formats, const std::string& folder) {
  return std::ranges::any_of(formats, [&](const Format* format) {
    return format->is_model_folder != nullptr && format->is_model_folder(tree, folder);
  });
}

bool IsPartOfModelFolder(const Tree& tree, FormatList formats, const std::string& folder) {
  const std::string absolute = AbsolutePath(folder);
  return OwnerOfSubfolder(formats, Folder(tree, FolderOf(absolute)), NameOf(absolute)).has_value();
}

}  // namespace modellint
