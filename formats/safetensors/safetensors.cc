#include "formats/safetensors/safetensors.h"

#include <algorithm>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/archive/inner_path.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/safetensors/claim.h"
#include "formats/safetensors/shard_index.h"
#include "formats/safetensors/tensor_file.h"
#include "model/model.h"

namespace modellint {
namespace {

// As PyTorch names them.
bool IsOptimizerKey(std::string_view path, std::string_view key) {
  return NameOf(path).starts_with("optimizer") || key.starts_with("optimizer.") || key.starts_with("optimizer/") ||
         key.ends_with("exp_avg") || key.ends_with("exp_avg_sq") || key.ends_with("momentum_buffer");
}

class SafetensorsModel final : public Model {
 public:
  SafetensorsModel(const ModelSource& source, const ModelOptions& options)
      : Model(source, options), main_(source.file), folder_(FolderOf(source.file)) {
    if (const auto stem = StemOfShardIndex(NameOf(main_))) {
      ReadIndexedShards(*stem);
    } else if (const auto shard = NumberedShard::Named(NameOf(main_)); shard && shard->count > 1) {
      ReadShardsWithoutIndex(*shard);
    } else {
      files_.push_back(ReadSafetensorsFile(tree(), main_, faults_));
      LookForStaleIndex();
    }
  }

  std::vector<FileFault> FileFaults() const override { return faults_.of_files; }
  std::vector<RuleFault> Faults() const override { return faults_.of_rules; }
  std::vector<FileFault> WhyIncomplete() const override { return faults_.obstacles; }

  void ForEachTensor(TensorChoice /*choice*/, const TensorVisitor& visit) const override {
    for (const SafetensorsFile& file : files_) {
      TensorEntry tensor{.name = "", .description = "", .place = InFile(file.path)};
      for (const SafetensorsEntry& entry : file.entries) {
        tensor.name = entry.name;
        tensor.description = fmt::format("tensor '{}'", entry.name);
        tensor.dtype = entry.type->dtype;
        tensor.shape = Shape(entry.dims);
        tensor.bytes = static_cast<int64_t>(entry.end - entry.begin);
        tensor.role =
            IsOptimizerKey(file.path, entry.name) ? TensorRole::kOptimizer : RoleByType(tensor.dtype, tensor.shape);
        tensor.coding.packed_bits = static_cast<uint8_t>(entry.type->bits < 8 ? entry.type->bits : 0);
        if (file.data) tensor.content = {.size = entry.end - entry.begin, .file = &*file.data, .offset = entry.begin};
        visit(tensor);
      }
    }
  }

 private:
  std::vector<std::string> OtherFiles() const override {
    std::vector<std::string> paths;
    paths.reserve(files_.size());
    for (const SafetensorsFile& file : files_) paths.push_back(file.path);
    return paths;
  }

  void ReadIndexedShards(const std::string& stem) {
    const WeightMap map = ReadWeightMap(tree(), main_, faults_);
    if (map.empty()) return;
    const auto many_missing =
        std::make_shared<const SharedCause>(SharedCause{[](size_t count, const std::string& names) {
          return fmt::format("{} shards that the index names are missing: {}", count, names);
        }});
    std::set<std::string> named;
    for (const auto& [name, tensors] : map) {
      const std::optional<std::string> path = PathInside(folder_, name);
      if (!path) {
        faults_.Obstruct("security/asset-escape",
                         {InFile(main_), name, fmt::format("the index names '{}', which lies outside its folder", name),
                          "do not load this model unless you trust it; an index has bare file names"});
      } else if (!tree().Exists(*path)) {
        faults_.Obstruct("checkpoint/missing-file",
                         {.place = InFile(main_),
                          .subject = name,
                          .message = fmt::format("shard '{}' is missing, and with it {}", name,
                                                 Counted(std::ssize(tensors), "tensor")),
                          .help = "download or copy every file that the index names",
                          .cause = many_missing});
      } else {
        if (named.insert(*path).second) files_.push_back(ReadSafetensorsFile(tree(), *path, faults_));
        CheckShardHolds(*std::ranges::find(files_, *path, &SafetensorsFile::path), tensors);
      }
    }
    ReportUnnamedShards(stem, named);
  }

  void CheckShardHolds(const SafetensorsFile& shard, const std::vector<std::string>& tensors) {
    if (!shard.is_listed) return;
    const std::string name(NameOf(shard.path));
    const auto many = std::make_shared<const SharedCause>(SharedCause{[name](size_t count, const std::string& names) {
      return fmt::format("the index looks for {} tensors in '{}', which lacks them: {}", count, name, names);
    }});
    for (const std::string& tensor : tensors) {
      if (shard.Has(tensor)) continue;
      faults_.Obstruct("safetensors/index-mismatch",
                       {.place = InFile(main_),
                        .subject = tensor,
                        .message = fmt::format("the index looks for tensor '{}' in '{}', which lacks it", tensor, name),
                        .cause = many});
    }
  }

  void ReportUnnamedShards(const std::string& stem, const std::set<std::string>& named) {
    const auto many = std::make_shared<const SharedCause>(SharedCause{[](size_t count, const std::string& names) {
      return fmt::format("{} shards lie beside an index that does not name them: {}", count, names);
    }});
    for (const FolderEntry& entry : tree().EntriesOf(folder_)) {
      const std::string path = JoinPath(folder_, entry.name);
      const std::optional<NumberedShard> shard = NumberedShard::Named(entry.name);
      if (!shard || shard->stem != stem || named.contains(path)) continue;
      faults_.Add("checkpoint/leftover-data",
                  {.place = InFile(path),
                   .subject = entry.name,
                   .message = fmt::format("the index does not name '{}', but a loader that lists the folder reads it",
                                          entry.name),
                   .cause = many});
    }
  }

  // Each shard loads by itself, and some servers go by the folder's listing.
  void ReadShardsWithoutIndex(const NumberedShard& first) {
    for (const FolderEntry& entry : tree().EntriesOf(folder_)) {
      if (MayBeFile(entry.type) && NumberedShard::Named(entry.name) == first)
        files_.push_back(ReadSafetensorsFile(tree(), JoinPath(folder_, entry.name), faults_));
    }
    const std::string index = first.stem + ".safetensors.index.json";
    const std::string lacking =
        std::ssize(files_) < first.count
            ? fmt::format(", and the folder has only {} of the {} shards", std::ssize(files_), first.count)
            : "";
    faults_.Add("checkpoint/missing-file",
                {InFile(main_), index, fmt::format("the shards' index, '{}', is missing{}", index, lacking),
                 "copy the index along with all its shards"},
                Severity::kWarning);
  }

  void LookForStaleIndex() {
    const std::string index = main_ + ".index.json";
    if (!tree().IsFile(index)) return;
    ReaderFaults not_ours;
    if (!FileThatReplacesShards(tree(), index, ReadWeightMap(tree(), index, not_ours))) return;
    faults_.Add("checkpoint/leftover-data",
                {InFile(index), std::string(NameOf(index)),
                 fmt::format("none of the index's shards is here; '{}' has taken their place", NameOf(main_)),
                 "delete the index, since a loader that goes by it finds no weights"});
  }

  std::string main_;
  std::string folder_;
  std::vector<SafetensorsFile> files_;
  ReaderFaults faults_;
};

std::unique_ptr<Model> LoadSafetensorsModel(const ModelSource& source, const ModelOptions& options) {
  return std::make_unique<SafetensorsModel>(source, options);
}

}  // namespace

const Format kSafetensorsFormat = {.claim = ClaimSafetensorsEntry, .load = LoadSafetensorsModel};

}  // namespace modellint
