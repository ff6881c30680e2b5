#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/wildcard.h"
#include "engine/rule.h"
#include "formats/server/near_model.h"
#include "formats/tensorflow/checkpoint/checkpoint_names.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/signatures.h"
#include "formats/tensorflow/model_kind.h"
#include "formats/tensorflow/saved_model/layout.h"
#include "formats/tensorflow/saved_model/tfrecord.h"
#include "formats/tensorflow/served/warmup.h"
#include "model/file_fault.h"

namespace modellint {
namespace {

// Triton keeps a model below its version's folder, under a name that its config may change.
bool IsVersionForTriton(const Tree& tree, const std::string& version) {
  const auto has = [&](const std::string& folder, std::string_view name) {
    return tree.Exists(JoinPath(folder, name));
  };
  return IsDigits(NameOf(version)) &&
         (has(version, "model.savedmodel") || has(version, "model.graphdef") || has(FolderOf(version), "config.pbtxt"));
}

void FolderIsVersionNumber(const Model& model, Reporter& out) {
  if (model.kind() != ModelKind::kSavedModel || model.document() == nullptr) return;
  const std::string folder = AbsolutePath(model.path());
  if (ParseNumber<int64_t>(NameOf(folder)) || IsVersionForTriton(model.tree(), FolderOf(folder))) return;
  out.Add(InFile(model.source().file), NameOf(folder),
          "the model's folder '{}' is no version number, so TensorFlow Serving passes over it", NameOf(folder));
}

struct VersionsBeside {
  // `version` is an absolute path.
  VersionsBeside(const Tree& tree, const std::string& version) {
    std::vector<std::pair<int64_t, std::string>> versions;
    for (const FolderEntry& entry : tree.EntriesOf(FolderOf(version))) {
      if (const auto number = ParseNumber<int64_t>(entry.name)) versions.emplace_back(*number, entry.name);
    }
    std::ranges::sort(versions, std::greater());
    if (!versions.empty()) highest = versions.front().second;
    const auto model = std::ranges::find_if(versions, [&](const auto& found) {
      return IsSavedModelFolder(tree, JoinPath(FolderOf(version), found.second));
    });
    if (model != versions.end()) highest_model = model->second;
  }

  std::string highest;
  std::string highest_model;  // Empty if none is a SavedModel.
};

// Weights alone, without the graph or the state file that a saver writes, were hardly meant to be served.
bool IsModelOfAnotherKind(const Model& model) {
  if (model.kind() == ModelKind::kCheckpoint)
    return model.document() != nullptr || model.tree().IsFile(JoinPath(FolderOf(model.source().file), kStateFileName));
  return model.kind() == ModelKind::kGraph || MatchesWildcards(".h5 .hdf5 .keras", ExtensionOf(model.path()));
}

// The highest SavedModel speaks for all versions. Without one, what lies in the highest folder does.
void HighestVersionIsSavedModel(const Model& model, Reporter& out) {
  const bool is_saved_model = model.kind() == ModelKind::kSavedModel;
  if (!is_saved_model && !IsModelOfAnotherKind(model)) return;
  const std::string folder = AbsolutePath(is_saved_model ? model.path() : FolderOf(model.source().file));
  if (!ParseNumber<int64_t>(NameOf(folder)) || IsVersionForTriton(model.tree(), folder)) return;
  const VersionsBeside versions(model.tree(), folder);
  if (is_saved_model && versions.highest_model == NameOf(folder) && versions.highest != NameOf(folder)) {
    if (ConfigPinsOtherVersions(model, JoinPath(FolderOf(folder), versions.highest))) return;
    out.Add(InFile(model.source().file), versions.highest,
            "the server picks version '{}' over this one, and it holds no SavedModel, so the server does not start",
            versions.highest);
  } else if (!is_saved_model && versions.highest_model.empty() && versions.highest == NameOf(folder)) {
    out.Add(InFile(model.source().file), versions.highest,
            "version '{}' holds '{}' and no 'saved_model.pb', but the server loads only SavedModels", versions.highest,
            NameOf(model.path()))
        .AtMost(Severity::kWarning)
        .Help("export a SavedModel into this folder");
  }
}

// The graph that a server with the default tags loads, or else the only one for serving; or null.
const Program* ProgramToWarmUp(const Model& model) {
  std::vector<const Program*> serving;
  for (const Program& program : Program::AllIn(model)) {
    if (program.meta_graph() == nullptr || !HasTag(*program.meta_graph(), "serve")) continue;
    if (TagsOf(*program.meta_graph()).size() == 1) return &program;
    serving.push_back(&program);
  }
  return serving.size() == 1 ? serving.front() : nullptr;
}

// A clause, or nothing.
std::string WarmupProblem(const Model& model, const std::string& path) {
  constexpr int64_t kMaxWarmupRecords = 1000;
  constexpr uint64_t kLargestRecordRead = uint64_t{256} << 20U;
  const Result<File> file = model.tree().Open(path);
  if (!file) return "the warm-up file cannot be read: " + file.error().message;
  const Result<std::vector<FileRange>> records = ListRecords(*file, kMaxWarmupRecords + 1);
  if (!records) {
    const auto foreign = ExplainForeignContent(*file);
    const bool is_pointer = foreign && foreign->kind == FileFault::Kind::kLfsPointer;
    return "the warm-up file " + (is_pointer ? "is a Git LFS pointer" : records.error().message);
  }
  if (std::ssize(*records) > kMaxWarmupRecords)
    return fmt::format("the warm-up file has more than {} records", kMaxWarmupRecords);
  if (model.IsOutside(path)) return "";
  WarmupCheck check(ProgramToWarmUp(model));
  int number = 0;
  for (const FileRange& range : *records) {
    ++number;
    if (range.size > kLargestRecordRead) continue;
    const Result<std::string> record = file->Read(range.offset, range.size);
    const std::string problem = record ? check.ProblemOf(*record) : "cannot be read: " + record.error().message;
    if (!problem.empty()) return fmt::format("warm-up record {} {}", number, problem);
  }
  return "";
}

void WarmupRequestsAreUsable(const Model& model, Reporter& out) {
  const SavedModelLayout* layout = SavedModelLayout::Of(model);
  if (layout == nullptr) return;
  const std::string path = layout->PathOf(SavedModelLayout::kWarmupRequests);
  if (!model.tree().Exists(path)) return;
  const std::string problem = WarmupProblem(model, path);
  if (problem.empty()) return;
  out.Add(InFile(model.tree().IsFile(path) ? path : model.source().file), NameOf(path),
          "{}, so the server refuses the model", problem);
}

constexpr Rule kServingFileRules[] = {
    {
        .id = "serving/version-folder",
        .summary = "A SavedModel does not lie in a numbered folder.",
        .details = "TensorFlow Serving loads only folders whose name is a decimal number, and passes over the others "
                   "without an error. Leading zeros are fine, and so is Triton's `NAME/1/model.savedmodel`.",
        .help = "put saved_model.pb directly into a folder such as NAME/1",
        .check = Each<FolderIsVersionNumber>,
        .on_by_default = false,
    },
    {
        .id = "serving/highest-version",
        .summary = "The version with the highest number holds no SavedModel.",
        .details =
            "By default TensorFlow Serving picks the highest number whatever it holds, be that nothing, a frozen "
            "graph, a checkpoint or a Keras file. It fails to load it, and tries no older version. A folder with "
            "the remains of a SavedModel is left to `model/no-graph`. It is a warning if no version is a SavedModel, "
            "since the folders may be meant for something else. It is silent if a checked model config near the "
            "model pins other versions.",
        .help = "remove that version or export a SavedModel into it",
        .check = Each<HighestVersionIsSavedModel>,
        .on_by_default = false,
    },
    {
        .id = "serving/warmup",
        .summary = "The server cannot run the model's warm-up requests.",
        .details =
            "`assets.extra/tf_serving_warmup_requests` is no uncompressed TFRecord file, has a wrong checksum, "
            "ends inside a record's data, or has more than 1000 records. Or a record is no `PredictionLog`, is a "
            "streamed or session log, or does not fit the model: by its signature's name, the names or types of "
            "its inputs, its `output_filter`, or a shape that an op refuses. Each of these fails the load.",
        .help = "write at most 1000 PredictionLog records that fit a signature, with tf.io.TFRecordWriter and without "
                "compression",
        .check = Each<WarmupRequestsAreUsable>,
        .on_by_default = false,
    },
};

}  // namespace

RuleTable ServingFileRules() { return kServingFileRules; }

}  // namespace modellint
