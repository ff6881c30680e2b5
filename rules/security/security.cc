#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include <fmt/core.h>

#include "base/text.h"
#include "base/wildcard.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/constant.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/input_pipeline.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/per_program.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/signatures.h"
#include "formats/tensorflow/restore/variables.h"
#include "formats/tensorflow/saved_model/asset_flow.h"
#include "formats/tensorflow/saved_model/assets.h"
#include "formats/tensorflow/saved_model/entry_points.h"
#include "rules/common/python_ops.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

enum class FileUse : uint8_t {
  kWrite,
  kWriteIfNamed,    // Works in memory when its path is empty.
  kWriteIfRun,      // Training graphs hold these as a matter of course.
  kWriteIfFileUrl,  // Has other places to send its output to.
  kSave,
  kRestore,
  kRead,
  kReadIfNamed,
};

struct FileOps {
  std::string_view ops;  // For MatchesWildcards.
  FileUse use;
  int first_path = -1;  // The inputs that hold paths.
  int last_path = first_path;
  std::string_view path_attr{};
};

constexpr auto kFileOps = std::to_array<FileOps>({
    {"WriteFile", FileUse::kWrite, 0},
    {"*DatasetToTFRecord SaveDataset SaveDatasetV2 SnapshotDataset SnapshotDatasetV2", FileUse::kWrite, 1},
    {.ops = "DumpTensor", .use = FileUse::kWrite, .path_attr = "log_dir_path"},
    {.ops = "CalibrationStatisticsSaver", .use = FileUse::kWrite, .path_attr = "output_file_path"},
    {"CacheDataset CacheDatasetV2", FileUse::kWriteIfNamed, 1},
    {"CreateSummaryFileWriter CreateSummaryDbWriter", FileUse::kWriteIfRun, 1},
    {.ops = "PrintV2", .use = FileUse::kWriteIfFileUrl, .path_attr = "output_stream"},
    {.ops = "Debug*", .use = FileUse::kWriteIfFileUrl, .path_attr = "debug_urls"},
    {"Save SaveV2 SaveSlices", FileUse::kSave, 0},
    {"MergeV2Checkpoints", FileUse::kSave, 1},
    {"Restore RestoreV2 RestoreSlice DTensorRestoreV2", FileUse::kRestore, 0},
    {"ReadFile MatchingFiles LoadAndRemapMatrix LoadDataset TextLineDataset TFRecordDataset TFRecordDatasetV2 "
     "FixedLengthRecordDataset FixedLengthRecordDatasetV2 CSVDataset CSVDatasetV2 ExperimentalCSVDataset LMDBDataset "
     "ExperimentalLMDBDataset MatchingFilesDataset ExperimentalMatchingFilesDataset SnapshotChunkDataset "
     "SnapshotDatasetReader ListSnapshotChunksDataset",
     FileUse::kRead, 0},
    {"InitializeTableFromTextFile InitializeTableFromTextFileV2 SqlDataset ExperimentalSqlDataset", FileUse::kRead, 1},
    {"GenerateVocabRemapping", FileUse::kRead, 0, 1},
    {"ReaderRead ReaderReadV2 ReaderReadUpTo ReaderReadUpToV2", FileUse::kRead},
    {.ops = "ImmutableConst", .use = FileUse::kRead, .path_attr = "memory_region_name"},
    {.ops = "RecordInput", .use = FileUse::kRead, .path_attr = "file_pattern"},
    {.ops = "FixedUnigramCandidateSampler", .use = FileUse::kReadIfNamed, .path_attr = "vocab_file"},
});

const FileOps* FileOpsWith(std::string_view op) {
  const auto* found = std::ranges::find_if(kFileOps, [&](const FileOps& row) { return MatchesWildcards(row.ops, op); });
  return found != kFileOps.end() ? found : nullptr;
}

// The first string of an attr, be it one or a list, that starts with `prefix`.
std::optional<std::string_view> AttrStartingWith(const Node& node, std::string_view attr, std::string_view prefix) {
  const tensorflow::AttrValue* value = node.Attr(attr);
  if (value == nullptr) return std::nullopt;
  if (value->s().starts_with(prefix)) return value->s();
  const auto& list = value->list().s();
  const auto found =
      std::find_if(list.begin(), list.end(), [&](const std::string& s) { return s.starts_with(prefix); });
  return found != list.end() ? std::optional<std::string_view>(*found) : std::nullopt;
}

// The path, if the node itself or a constant gives it.
std::optional<std::string_view> FixedPathOf(const Node& node, const FileOps& kind) {
  if (kind.use == FileUse::kWriteIfFileUrl) return AttrStartingWith(node, kind.path_attr, "file://");
  if (!kind.path_attr.empty()) return node.StringAttr(kind.path_attr);
  const tensorflow::TensorProto* tensor = kind.first_path >= 0 ? ConstantOf(node.InputNode(kind.first_path)) : nullptr;
  const auto strings = tensor != nullptr ? StringsOf(node.graph().program().document(), *tensor, 1) : std::nullopt;
  return strings && !strings->empty() ? std::optional(strings->front()) : std::nullopt;
}

bool ReadsOnlyAssets(const Node& node, const FileOps& kind) {
  for (int input = kind.first_path; input <= kind.last_path; ++input) {
    if (input < 0 || AssetFlow::Of(node.graph().program()).AssetAt(node, input) == nullptr) return false;
  }
  return true;
}

// Nobody can tell then which paths were meant to be assets.
bool HasBrokenAssetLinks(const Program& program) {
  const Model& model = program.model();
  if (!model.HasBrokenParts() || AssetsOf(program).empty()) return false;
  const tensorflow::SavedObjectGraph& objects = program.meta_graph()->object_graph_def();
  const auto lacks_node = [&](const Asset& asset) {
    return program.top().Find(NodeNameOf(asset.def->tensor_info().name())) == nullptr;
  };
  return std::ranges::any_of(AssetsOf(program), lacks_node) ||
         std::ranges::any_of(objects.nodes(), [&](const auto& o) { return o.has_asset() && model.IsBroken(o); }) ||
         std::ranges::any_of(objects.concrete_functions(), [&](const auto& f) { return model.IsBroken(f.value()); });
}

// A training graph has no signatures, and reading its input is its job.
bool HasEntryPoints(const Program& program) {
  return program.in_saved_model() ||
         (program.meta_graph() != nullptr && !program.meta_graph()->signature_def().empty());
}

std::optional<EntryPoint> AnyTriggerOf(const Node& node) {
  const Program& program = node.graph().program();
  if (program.meta_graph() == nullptr) return std::nullopt;
  return EntryPoints::Of(program).FirstToRun(
      {EntryPoint::kInit, EntryPoint::kRestore, EntryPoint::kServe, EntryPoint::kSave}, node);
}

constexpr Option<std::vector<Pattern>> kTrainingInput{
    "in-training-input", "The ops to report in the input pipeline of a training graph too. Under `untrusted`, all."};

struct TrainingGraph {
  explicit TrainingGraph(const Program& program) : pipeline(program) {
    const tensorflow::MetaGraphDef* meta_graph = program.meta_graph();
    has_variables = std::ranges::any_of(program.top().nodes(), IsVariableNode);
    is_tagged = meta_graph != nullptr && !HasTag(*meta_graph, "serve") &&
                (HasTag(*meta_graph, "train") || HasTag(*meta_graph, "eval"));
  }

  InputPipeline pipeline;
  bool has_variables = false;  // A frozen graph has none, and a request may fetch any of its tensors.
  bool is_tagged = false;      // Its signatures are steps of training, and no requests.
};

// Whether the node only supplies a training graph with data, and the user has not asked to hear of those.
bool IsAcceptedTrainingInput(const Node& node, const Reporter& out) {
  if (const auto* wanted = out.Get(kTrainingInput); wanted != nullptr && MatchesAny(*wanted, node.op())) return false;
  const auto& training = DerivedFrom<TrainingGraph>(node.graph().program());
  if (!training.has_variables || !training.pipeline.IsOnlyUserOf(node)) return false;
  const std::optional<EntryPoint> entry_point = AnyTriggerOf(node);
  return !entry_point || (entry_point == EntryPoint::kServe && training.is_tagged);
}

// Other writers are no part of reading input, wherever they stand.
bool CanSupplyInput(const Node& node, const FileOps& kind) {
  return kind.use == FileUse::kRead || kind.use == FileUse::kWriteIfNamed || node.op().starts_with("SnapshotDataset");
}

std::string_view TimeOf(EntryPoint entry_point) {
  constexpr std::array<std::string_view, 4> kWhen = {"on a request", "on load", "on load", "on saving"};
  return kWhen.at(static_cast<size_t>(entry_point));
}

// "; it runs on load: the init op -> ...", or nothing without a entry point.
std::string WhenItRuns(const Node& node, std::optional<EntryPoint> entry_point) {
  if (!entry_point) return "";
  return fmt::format("; it runs {}: {}", TimeOf(*entry_point),
                     EntryPoints::Of(node.graph().program()).ChainTo(*entry_point, node));
}

std::string DescribeWithOp(const Node& node) { return fmt::format("{} (op {})", node.Describe(), node.op()); }

// A function that restores a model has one node for each variable.
std::shared_ptr<const SharedCause> CauseOfFileAccess(const Node& node, bool reads,
                                                     std::optional<EntryPoint> entry_point) {
  return CauseIn(
      node.graph().program().model(),
      {.things = "nodes",
       .after = fmt::format(" of the op {} {}{}", node.op(), reads ? "read files that are no assets" : "write to files",
                            entry_point ? fmt::format("; they run {}", TimeOf(*entry_point)) : ""),
       .least = kManyFaults});
}

void ReportFileAccess(const Node& node, const FileOps& kind, std::optional<EntryPoint> entry_point, Reporter& out) {
  if (CanSupplyInput(node, kind) && IsAcceptedTrainingInput(node, out)) return;
  const std::optional<std::string_view> path = FixedPathOf(node, kind);
  const bool reads = kind.use == FileUse::kRestore || kind.use == FileUse::kRead || kind.use == FileUse::kReadIfNamed;
  out.Add(node.place().Field("op"), node.QualifiedName(), "{} {} {}{}{}", DescribeWithOp(node),
          reads ? "reads" : "writes to", path ? fmt::format("'{}'", *path) : "a file",
          !reads ? ""
          : path ? ", which is no asset"
                 : " that is no asset",
          WhenItRuns(node, entry_point))
      .Because(path ? nullptr : CauseOfFileAccess(node, reads, entry_point));
}

// For the ops that matter only if something runs them: what does.
std::optional<EntryPoint> SuspectTriggerOf(const Node& node, const FileOps& kind) {
  const Program& program = node.graph().program();
  if (!HasEntryPoints(program)) return std::nullopt;
  const EntryPoints& entry_points = EntryPoints::Of(program);
  if (kind.use == FileUse::kSave)
    return entry_points.FirstToRun({EntryPoint::kInit, EntryPoint::kRestore, EntryPoint::kServe}, node);
  if (kind.use == FileUse::kRestore) return entry_points.FirstToRun({EntryPoint::kInit, EntryPoint::kServe}, node);
  const std::optional<EntryPoint> entry_point = AnyTriggerOf(node);
  return entry_point && kind.use != FileUse::kWriteIfRun && ReadsOnlyAssets(node, kind) ? std::nullopt : entry_point;
}

void FilesAreLeftAlone(const Program& program, Reporter& out) {
  const bool assets_are_unknown = HasBrokenAssetLinks(program);
  std::unordered_map<std::string_view, const FileOps*> kinds;
  const auto uses_files = [&](std::string_view op) {
    const FileOps* kind = FileOpsWith(op);
    if (kind != nullptr) kinds[op] = kind;
    return kind != nullptr;
  };
  for (const Node* node : NodeSurvey::Of(program).WithOp(uses_files)) {
    const FileOps& kind = *kinds.at(node->op());
    if (kind.use == FileUse::kRead && assets_are_unknown) continue;
    const bool needs_name = kind.use == FileUse::kWriteIfNamed || kind.use == FileUse::kReadIfNamed;
    if (needs_name && FixedPathOf(*node, kind) == "") continue;
    if (kind.use == FileUse::kWriteIfFileUrl && !FixedPathOf(*node, kind)) continue;
    if (kind.use == FileUse::kWrite || kind.use == FileUse::kWriteIfNamed || kind.use == FileUse::kWriteIfFileUrl) {
      ReportFileAccess(*node, kind, AnyTriggerOf(*node), out);
    } else if (const std::optional<EntryPoint> entry_point = SuspectTriggerOf(*node, kind)) {
      ReportFileAccess(*node, kind, entry_point, out);
    }
  }
}

void PythonIsNotCalled(const Program& program, Reporter& out) {
  for (const Node* node : NodeSurvey::Of(program).WithOp(IsPythonOp)) {
    if (out.IsOn("serving/python-op") && IsLoadedByServer(*node)) continue;
    if (IsAcceptedTrainingInput(*node, out)) continue;
    const std::optional<EntryPoint> entry_point = AnyTriggerOf(*node);
    out.Add(node->place().Field("op"), node->QualifiedName(), "{} calls Python code that is not part of the model{}",
            DescribeWithOp(*node), WhenItRuns(*node, entry_point))
        .Because(entry_point ? nullptr
                             : CauseIn(program.model(), {.things = "nodes",
                                                         .after = " call Python code that is not part of the model"}));
  }
}

void NetworkIsLeftAlone(const Program& program, Reporter& out) {
  const auto may_connect = [](std::string_view op) {
    return MatchesWildcards(
        "RpcClient RpcCall RpcServer* DataServiceDataset* RegisterDataset RegisterDatasetV2 DistributedSave Debug*",
        op);
  };
  for (const Node* node : NodeSurvey::Of(program).WithOp(may_connect)) {
    const std::optional<std::string_view> url = AttrStartingWith(*node, "debug_urls", "grpc://");
    if (node->op().starts_with("Debug") && !url) continue;
    if (Contains(node->op(), "Dataset") && IsAcceptedTrainingInput(*node, out)) continue;
    out.Add(node->place().Field("op"), node->QualifiedName(), "{} {}{}", DescribeWithOp(*node),
            url ? fmt::format("sends a tensor to '{}'", *url) : "uses the network",
            WhenItRuns(*node, AnyTriggerOf(*node)));
  }
}

void AssetsStayInFolder(const Model& model, Reporter& out) {
  std::unordered_set<std::string_view> seen;
  for (const Program& program : Program::AllIn(model)) {
    for (const Asset& asset : AssetsOf(program)) {
      if (!EscapesFolder(asset.filename()) || !seen.insert(asset.filename()).second) continue;
      out.Add(At(*asset.def).Field("filename"), asset.filename(),
              "asset '{}' lies outside the folder 'assets', so the model can read a file of the machine that loads it",
              asset.filename());
    }
  }
}

constexpr Rule kSecurityRules[] = {
    {
        .id = "security/python-op",
        .severity = Severity::kWarning,
        .summary = "A node calls back into Python.",
        .details =
            "`PyFunc`, `PyFuncStateless` or `EagerPyFunc`, anywhere in the model. Only a token is saved: the "
            "node calls whatever the loading process has registered under it, and fails if that is nothing. "
            "While `serving/python-op` is on, it takes the nodes that a server would load. A node that only feeds the "
            "datasets or queues of a graph with variables is left out, unless a load or a request runs it.",
        .help = "replace tf.py_function and tf.numpy_function with TensorFlow ops",
        .check = Each<PythonIsNotCalled>,
        .options = {kTrainingInput},
    },
    {
        .id = "security/file-access",
        .severity = Severity::kWarning,
        .summary = "A model reads or writes files that are not its own.",
        .details = "An op that writes files, anywhere in the model. An op that reads a path other than a declared "
                   "asset's, or that creates a summary writer, if a signature, a saved function, the init op or the "
                   "saver runs it. A save or restore op that a signature, a saved function or the init op runs, and a "
                   "save op that restoring runs. In a graph without signatures, only ops that write. The message "
                   "shows what leads to the node. The readers, caches and snapshots in the input pipeline of a graph "
                   "with variables are left out, unless a load or a request runs them.",
        .help =
            "ship the file as a tf.saved_model.Asset or pass its content as an input; if the access is meant, waive it",
        .check = Each<FilesAreLeftAlone>,
        .options = {kTrainingInput},
    },
    {
        .id = "security/network-op",
        .severity = Severity::kWarning,
        .summary = "A node opens a network connection.",
        .details = "An RPC op, an op of the tf.data service, or a debug op with a `grpc://` URL, anywhere in the "
                   "model, except for the tf.data service in the input pipeline of a training graph.",
        .help = "remove the op before you export; if the connection is meant, waive it",
        .check = Each<NetworkIsLeftAlone>,
        .options = {kTrainingInput},
    },
    {
        .id = "security/asset-escape",
        .summary = "An asset's name leads out of the model's folder.",
        .details = "The name is absolute, or leaves `assets` once `..` is resolved. The loaders join it to the folder "
                   "unchecked. The same goes for a shard that a safetensors index names, and as a warning for one of "
                   "TensorFlow.js. modellint never opens such a file.",
        .help = "do not load this model unless you trust it; TensorFlow itself saves bare file names",
        .check = Each<AssetsStayInFolder>,
    },
};

}  // namespace

RuleTable SecurityRules() { return kSecurityRules; }

}  // namespace modellint
