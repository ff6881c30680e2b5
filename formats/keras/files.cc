#include "formats/keras/files.h"

#include <algorithm>
#include <utility>

#include <nlohmann/json.hpp>

#include "base/archive/zip_tree.h"
#include "base/file_window.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/text.h"
#include "base/wildcard.h"
#include "formats/archive/archive_faults.h"
#include "formats/keras/config/json.h"
#include "model/file_evidence.h"
#include "model/folder.h"

namespace modellint {
namespace {

bool IsKerasRoot(const Hdf5Node& root) {
  const auto has = [&](std::string_view attribute) { return root.Attribute(attribute) != nullptr; };
  return has("model_config") || has("layer_names") || has("layer_names0") || root.Child("vars") != nullptr ||
         root.Child("model_weights") != nullptr;
}

// For a file that cannot be read as HDF5. Most .h5 files that a search meets are models, unless their names say no.
bool SeemsToBeDataSet(const File& file) {
  constexpr uint64_t kHeadBytes = 16384;
  std::string words = ToLower(NameOf(file.path()));
  std::ranges::replace_if(
      words, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  const auto is_of_data = [](std::string_view word) {
    return MatchesWildcards("data dataset train test val valid validation features labels", word);
  };
  if (IsNamedLikeModel(file.path()) || Contains(words, "weights") || Contains(words, "keras") ||
      std::ranges::none_of(Split(words, ' '), is_of_data)) {
    return false;
  }
  const Result<std::string> head = file.Read(0, kHeadBytes);
  return head && !Contains(*head, "keras_version") && !Contains(*head, "layer_names") && !Contains(*head, "model_");
}

Fault FaultOfFile(const std::string& path, std::string_view predicate) {
  return MakeFileFault(FileFault::Kind::kUnparseable, path, predicate).fault;
}

class KerasFileReader {
 public:
  KerasFileReader(const ModelSource& source, const ModelOptions& options)
      : source_(source),
        depth_(options.opens_values ? ReadDepth::kValues : options.depth),
        unpacks_integers_(options.opens_values) {}

  KerasFiles Read() && {
    if (source_.is_folder) {
      ReadMembers(*source_.tree, source_.path);
    } else if (const std::optional<File> file = Open(*source_.tree, source_.file)) {
      ReadFile(*file);
    }
    return std::move(files_);
  }

 private:
  std::optional<File> Open(const Tree& tree, const std::string& path) {
    Result<File> file = tree.Open(path);
    if (file) return std::move(*file);
    AddFileFault(Unreadable(path, file.error()));
    return std::nullopt;
  }

  // A member has no path that a report could point at.
  std::string ReportedPath(const std::string& path) const { return files_.zip ? source_.file : path; }

  void AddFileFault(FileFault found) {
    if (files_.zip && found.fault.place.file != source_.file) {
      found.fault.message = fmt::format("in '{}', {}", NameOf(source_.file), found.fault.message);
      found.fault.place = InFile(source_.file);
    }
    files_.file_faults.push_back(std::move(found));
  }

  void AddArchiveFault(const File& archive, const ArchiveFault& fault) {
    if (std::optional<FileFault> found = AsFileFault(archive, fault)) AddFileFault(std::move(*found));
    if (std::optional<RuleFault> found = AsChecksumFault(archive, fault)) files_.container_faults.push_back(*found);
  }

  void ReadFile(const File& file) {
    if (source_.file.ends_with(kKerasShardMapEnding)) return ReadShards(file);
    const bool is_named_zip = ExtensionOf(source_.file) == ".keras";
    if (is_named_zip ? StartsLikeZip(file) || !IsHdf5(file) : StartsLikeZip(file) && !IsHdf5(file)) {
      return ReadZip(file, is_named_zip);
    }
    ReadHdf5(file, is_named_zip || source_.file.ends_with(".weights.h5"));
  }

  void ReadZip(const File& file, bool is_named_zip) {
    auto zip = OpenZip(file, source_.tree->RealPath(source_.file));
    if (!is_named_zip && !(zip && (*zip)->IsFile(JoinPath(source_.file, kKerasConfigName)))) {
      return ReadHdf5(file, false);
    }
    if (!zip) return AddArchiveFault(file, zip.error());
    files_.zip = std::move(*zip);
    const std::string config = JoinPath(source_.file, kKerasConfigName);
    std::optional<ArchiveFault> damage;
    const auto work = [&](size_t task) {
      if (task == 0) return ReadMembers(*files_.zip, source_.file);
      damage = depth_ >= ReadDepth::kChecksums ? files_.zip->VerifyAll() : files_.zip->Verify(std::span(&config, 1));
    };
    // In a large file, libhdf5's walk takes about as long as the checksums. A small one is not worth a thread.
    if (file.size() > kBytesPerTask) {
      ParallelFor(2, work);
    } else {
      for (const size_t task : {0U, 1U}) work(task);
    }
    if (damage) {
      files_ = KerasFiles();
      return AddArchiveFault(file, *damage);
    }
    if (is_named_zip) return;
    Fault fault = FaultOfFile(source_.file, "is a .keras zip, but by its ending Keras opens it as HDF5");
    fault.help = "rename it to end in .keras";
    files_.container_faults.push_back({"keras/wrong-ending", std::move(fault)});
  }

  void ReadMembers(const Tree& tree, const std::string& folder) {
    files_.tree = &tree;
    files_.folder = folder;
    const auto has = [&](std::string_view name) { return MayBeFile(tree.TypeOf(JoinPath(folder, name))); };
    if (has(kKerasMetadataName)) ReadWriter(tree.HeadOf(JoinPath(folder, kKerasMetadataName), 65536));
    if (has(kKerasConfigName)) ReadConfig(tree, JoinPath(folder, kKerasConfigName));
    if (has(kKerasWeightsName)) {
      if (const std::optional<File> file = Open(tree, JoinPath(folder, kKerasWeightsName))) AddWeights(*file);
    } else if (has(kKerasNpzName)) {
      files_.unread.push_back({"keras/not-read",
                               {InFile(ReportedPath(JoinPath(folder, kKerasNpzName))), std::string(kKerasNpzName),
                                fmt::format("the weights in '{}' are not checked", kKerasNpzName)}});
    }
    if (!has(kKerasConfigName)) {
      ReportMissingMember(kKerasConfigName);
    } else if (!has(kKerasWeightsName) && !has(kKerasNpzName)) {
      ReportMissingMember(kKerasWeightsName);
    }
    if (source_.is_folder) ListFolderFiles();
  }

  void ReportMissingMember(std::string_view name) {
    Fault fault{InFile(source_.file), std::string(name), fmt::format("the model has no '{}'", name)};
    for (const FolderEntry& entry : files_.zip ? files_.zip->EntriesOf(files_.folder) : Listing()) {
      if (!files_.zip->IsFile(JoinPath(JoinPath(files_.folder, entry.name), name))) continue;
      fault.message = fmt::format("'{}' is in the zip's folder '{}', where Keras does not look", name, entry.name);
      fault.help = "zip the files without their folder";
    }
    files_.container_faults.push_back({"keras/missing-member", std::move(fault)});
  }

  void ListFolderFiles() {
    for (const std::string_view name : {kKerasConfigName, kKerasMetadataName, kKerasWeightsName, kKerasNpzName}) {
      files_.other_files.push_back(JoinPath(source_.path, name));
    }
    for (std::vector<std::string> pending = {JoinPath(source_.path, "assets")}; !pending.empty();) {
      const std::string folder = std::move(pending.back());
      pending.pop_back();
      for (const FolderEntry& entry : source_.tree->EntriesOf(folder)) {
        (entry.type == EntryType::kFolder && !entry.is_link ? pending : files_.other_files)
            .push_back(JoinPath(folder, entry.name));
      }
    }
  }

  void ReadWriter(std::string metadata) {
    if (const auto parsed = ParseKerasJson(std::move(metadata))) files_.writer = StringAt(*parsed, "keras_version");
  }

  void ReadConfig(const Tree& tree, const std::string& path) {
    const std::optional<File> file = Open(tree, path);
    if (!file) return;
    if (file->size() > kMaxKerasConfigBytes) return RefuseLargeConfig();
    Result<std::string> text = file->ReadAll(kMaxKerasConfigBytes);
    if (!text) return AddFileFault(Unreadable(path, text.error()));
    if (text->empty() || IsLfsPointer(*text)) {
      if (std::optional<FileFault> damage = ExplainDamage(*file)) return AddFileFault(std::move(*damage));
    }
    files_.config = std::move(*text);
  }

  void RefuseLargeConfig() {
    AddFileFault(MakeFileFault(FileFault::Kind::kTooLarge, source_.file,
                               fmt::format("has a config past the limit of {}", HumanBytes(kMaxKerasConfigBytes))));
  }

  // Null if it is damaged, or if `is_wanted` says no.
  const Hdf5File* AddWeights(const File& file, Hdf5File::RootTest is_wanted = nullptr) {
    auto hdf5 = Hdf5File::Read(file, is_wanted);
    if (hdf5 && !(*hdf5)->is_wanted()) return nullptr;
    std::optional<FileFault> fault;
    if (!hdf5) fault = hdf5.error();
    if (hdf5 && depth_ >= ReadDepth::kValues) fault = (*hdf5)->UnpackValues(unpacks_integers_);
    if (fault) {
      AddFileFault(std::move(*fault));
      return nullptr;
    }
    files_.weights.push_back({std::move(*hdf5), ReportedPath(file.path())});
    return files_.weights.back().hdf5.get();
  }

  void ReadHdf5(const File& file, bool is_named_for_keras) {
    files_.layout = KerasFiles::Layout::kHdf5;
    const Hdf5File* hdf5 = AddWeights(file, is_named_for_keras ? nullptr : IsKerasRoot);
    if (hdf5 == nullptr) {
      const bool is_data = files_.file_faults.empty() || (!source_.is_named && SeemsToBeDataSet(file));
      if (is_data) files_.layout = KerasFiles::Layout::kNoModel;
      return;
    }
    const Hdf5Node& root = hdf5->root();
    for (const Hdf5Node* node : {root.Child("model_weights"), &root}) {
      if (node != nullptr && node->Text("keras_version") != nullptr) files_.writer = *node->Text("keras_version");
    }
    for (const auto& [name, text] :
         {std::pair{"model_config", &files_.config}, {"training_config", &files_.training_config}}) {
      if (root.Attribute(name) == nullptr) continue;
      const std::string* value = root.Text(name);
      if (value != nullptr && value->size() > kMaxKerasConfigBytes) return RefuseLargeConfig();
      *text = value != nullptr ? *value : "";
    }
  }

  void ReadShards(const File& file) {
    files_.layout = KerasFiles::Layout::kShards;
    const Result<ShardMap> map = ReadShardMap(*source_.tree, source_.file);
    if (!map) return ExplainShardMap(file, map.error());
    for (const auto& [name, groups] : *map) {
      const std::string path = JoinPath(FolderOf(source_.file), name);
      files_.other_files.push_back(path);
      if (!source_.tree->Exists(path)) {
        files_.container_faults.push_back({"checkpoint/missing-file",
                                           {InFile(source_.file), name, fmt::format("the shard '{}' is missing", name),
                                            "copy all the shards together with their map"}});
      } else if (const std::optional<File> shard = Open(*source_.tree, path)) {
        if (const Hdf5File* hdf5 = AddWeights(*shard)) CheckShard(*hdf5, path, groups);
      }
    }
  }

  void ExplainShardMap(const File& file, const Error& error) {
    // Other programs use this ending too.
    const bool is_of_keras =
        Contains(source_.tree->HeadOf(source_.file, 4096), "\"weight_map\"") ||
        source_.tree->Exists(source_.file.substr(0, source_.file.size() - kKerasShardMapEnding.size()) +
                             "_00000.weights.h5");
    if (!is_of_keras) {
      files_.layout = KerasFiles::Layout::kNoModel;
    } else if (const auto damage = ExplainDamage(file); damage && damage->kind != FileFault::Kind::kNewlineTranslated) {
      AddFileFault(*damage);
    } else {
      files_.container_faults.push_back({"keras/bad-config", FaultOfFile(source_.file, error.message)});
    }
  }

  void CheckShard(const Hdf5File& shard, const std::string& path, const std::vector<std::string>& groups) {
    const auto lost =
        std::ranges::find_if(groups, [&](const std::string& group) { return shard.Find(group) == nullptr; });
    if (lost == groups.end()) return;
    Fault fault = FaultOfFile(path, fmt::format("lacks '{}', which the map of shards puts there", *lost));
    fault.help = "the shard is of another save; copy all the shards together with their map";
    files_.container_faults.push_back({"keras/weight-count", std::move(fault)});
  }

  const ModelSource& source_;
  ReadDepth depth_;
  bool unpacks_integers_;
  KerasFiles files_;
};

}  // namespace

KerasFiles ReadKerasFiles(const ModelSource& source, const ModelOptions& options) {
  return KerasFileReader(source, options).Read();
}

Result<ShardMap> ReadShardMap(const Tree& tree, const std::string& path) {
  Result<std::string> text = tree.Read(path, kMaxKerasConfigBytes);
  if (!text) return Fail("cannot be read: {}", text.error().message);
  const Result<KerasJson> parsed = ParseKerasJson(std::move(*text));
  if (!parsed) return parsed.error();
  const KerasJson& groups = MemberOf(*parsed, "weight_map");
  if (!groups.is_object()) return Fail("has no 'weight_map'");
  ShardMap map;
  for (const auto& [group, shards] : groups.items()) {
    // A lone name iterates as a list of one.
    for (const KerasJson& shard : shards) {
      const std::string_view name = StringIn(shard);
      if (name.empty() || Contains(name, "/") || name.find('\0') != std::string_view::npos) {
        return Fail("gives {} for '{}', which is not the name of a file beside it", Briefly(shard), group);
      }
      map[std::string(name)].push_back(group);
    }
  }
  return map;
}

}  // namespace modellint
