#include "formats/tensorflow/tensorflow.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include "base/parallel.h"
#include "base/path.h"
#include "formats/tensorflow/checkpoint/checkpoint_files.h"
#include "formats/tensorflow/folder_models.h"
#include "formats/tensorflow/graph/constant_scan.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/list_tensors.h"
#include "formats/tensorflow/message_walk.h"
#include "formats/tensorflow/model_kind.h"
#include "formats/tensorflow/non_finite.h"
#include "formats/tensorflow/read_document.h"
#include "formats/tensorflow/restore/restore_source.h"
#include "formats/tensorflow/saved_model/assets.h"
#include "formats/tensorflow/saved_model/layout.h"
#include "formats/tensorflow/served/trace_signatures.h"
#include "formats/tensorflow/sniff.h"
#include "formats/tensorflow/summarize_graph.h"
#include "model/file_evidence.h"
#include "model/graph_summary.h"
#include "model/protobuf/message_types.h"
#include "model/protobuf/protobuf_compat.h"
#include "proto/model_flags.pb.h"

namespace modellint {
namespace {

std::optional<FileFault> WhyNotListed(const Checkpoint& checkpoint) {
  if (!checkpoint.exists()) return MakeFileFault(FileFault::Kind::kMissing, checkpoint.prefix(), "is missing");
  if (!checkpoint.file_faults().empty()) return checkpoint.file_faults().front();
  for (const CheckpointFault& found : checkpoint.faults()) {
    const bool lacks_file = found.kind == CheckpointFault::Kind::kMissingFile;
    if (lacks_file && !checkpoint.is_v1() && checkpoint.tensors().empty())
      return FileFault{FileFault::Kind::kMissing, found.fault};
    if ((lacks_file && checkpoint.is_v1()) || found.kind == CheckpointFault::Kind::kCorruptTable ||
        found.kind == CheckpointFault::Kind::kBadEntry) {
      return FileFault{.fault = found.fault};
    }
  }
  return std::nullopt;
}

std::optional<FileFault> ClosedFolderOfState(const Model& model) {
  const auto* state = model.As<tensorflow::CheckpointState>();
  if (state == nullptr || model.source().file == kStandardInput || IsMachinePath(state->model_checkpoint_path()))
    return std::nullopt;
  const std::string prefix = JoinPath(FolderOf(model.source().file), state->model_checkpoint_path());
  return MatchesCheckpoint(model.tree(), prefix) ? std::nullopt : ExplainClosedFolder(model.tree(), prefix);
}

// The file was read as the type that the name nearly spells.
std::optional<Fault> MisspeltTypeName(const Document& document) {
  if (!document.text()) return std::nullopt;
  const std::string_view text = document.text()->text();
  const std::optional<std::string_view> declared = DeclaredTypeName(text);
  if (!declared || FindMessageType(*declared) != nullptr) return std::nullopt;
  return Fault{InText(*document.text(), static_cast<size_t>(declared->data() - text.data())), std::string(*declared),
               fmt::format("there is no message type '{}'; did you mean '{}'?", *declared,
                           View(document.root().GetDescriptor()->full_name()))};
}

class TensorFlowModel final : public Model {
 public:
  TensorFlowModel(ModelSource source, const ModelOptions& options, DocumentOrFault document)
      : Model(std::move(source), options, std::move(document)) {}

  std::vector<FileFault> FileFaults() const override {
    std::vector<FileFault> faults;
    if (const std::optional<FileFault>& fault = document_fault()) {
      // Saying that a file is of the wrong kind altogether is enough.
      if (fault->kind == FileFault::Kind::kWrongMessage) return {*fault};
      // checkpoint/state-broken says more about these.
      const bool is_bad_state =
          kind() == ModelKind::kCheckpointState &&
          (fault->kind == FileFault::Kind::kUnparseable || fault->kind == FileFault::Kind::kEmpty);
      if (!is_bad_state) faults.push_back(*fault);
    }
    if (auto closed = ClosedFolderOfState(*this)) faults.push_back(std::move(*closed));
    std::ranges::move(AssetFileFaults(*this), std::back_inserter(faults));
    for (const Checkpoint* checkpoint : CheckpointsOf(*this))
      std::ranges::copy(checkpoint->file_faults(), std::back_inserter(faults));
    return faults;
  }

  std::vector<RuleFault> Faults() const override {
    std::optional<Fault> fault =
        document() != nullptr && source().type == nullptr ? MisspeltTypeName(*document()) : std::nullopt;
    if (!fault) return {};
    return {{"file/misspelt-type", std::move(*fault)}};
  }

  std::vector<FileFault> WhyIncomplete() const override {
    std::vector<FileFault> faults;
    if (const SavedModelLayout* layout = SavedModelLayout::Of(*this)) {
      if (auto lost = layout->WhyNoGraph(*this)) faults.push_back({.fault = std::move(*lost)});
    }
    if (document_fault()) faults.push_back(*document_fault());
    const Checkpoint& checkpoint = Checkpoint::Of(*this);
    std::ranges::copy(checkpoint.file_faults(), std::back_inserter(faults));
    for (const CheckpointFault& found : checkpoint.faults()) {
      if (!found.harmless()) faults.push_back({.fault = found.fault});
    }
    return faults;
  }

  // Unless values are compared, a SavedModel's variables are its own affair, and so is the graph beside a checkpoint.
  std::optional<FileFault> WhyNotComparable() const override {
    if (kind() == ModelKind::kCheckpoint) {
      if (auto fault = WhyNotListed(Checkpoint::Of(*this))) return fault;
    } else if (kind() != ModelKind::kSavedModel) {
      return Model::WhyNotComparable();
    } else if (document() == nullptr) {
      if (document_fault()) return document_fault();
      const std::string name(SavedModelLayout::kBinaryGraph);
      return FileFault{FileFault::Kind::kMissing, {InFile(source().file), name, fmt::format("it has no '{}'", name)}};
    }
    return options().opens_values ? Model::WhyNotComparable() : std::nullopt;
  }

  bool TakesRequests() const override {
    return kind() == ModelKind::kSavedModel || As<tensorflow::SavedModel>() != nullptr;
  }

  void ForEachTensor(TensorChoice choice, const TensorVisitor& visit) const override {
    ListTensors(*this, choice, visit);
  }
  std::vector<NonFiniteTensor> NonFiniteTensors() const override { return FindNonFiniteTensors(*this); }
  std::optional<FileFault> WhyNotScanned() const override { return Derived<ConstantScan>().file_fault(); }

  void ForEachMessage(const google::protobuf::Descriptor& wanted, const MessageVisitor& visit) const override {
    WalkMessages(*this, wanted, visit);
  }
  bool HoldsMessages() const override { return true; }
  ServedParts TraceSignatures() const override { return TraceSignaturesOfPrograms(*this); }

 private:
  std::vector<std::string> OtherFiles() const override {
    if (const SavedModelLayout* layout = SavedModelLayout::Of(*this)) return layout->Files(tree());
    return Checkpoint::Of(*this).files();
  }

  std::vector<GraphSummary> SummarizeGraphs() const override {
    std::vector<GraphSummary> graphs;
    for (const Program& program : Program::AllIn(*this)) graphs.push_back(SummarizeProgram(program));
    return graphs;
  }
};

std::string_view KindOfDocument(const Document& document) {
  if (document.As<tensorflow::GraphDef>() != nullptr) return ModelKind::kGraph;
  if (document.As<tensorflow::MetaGraphDef>() != nullptr) return ModelKind::kMetaGraph;
  const bool is_flags =
      document.As<tflite::ModelFlags>() != nullptr || document.As<tflite::ArraysExtraInfo>() != nullptr;
  return is_flags ? ModelKind::kConverterFlags : kMessageKind;
}

std::unique_ptr<Model> ModelWithDocument(ModelSource source, const ModelOptions& options, bool has_document) {
  DocumentOrFault document = has_document ? ReadDocument(source) : DocumentOrFault();
  if (document && *document == nullptr && has_document && source.kind != ModelKind::kCheckpoint) return nullptr;
  if (document && (source.kind == kMessageKind || source.kind == ModelKind::kGraph))
    source.kind = KindOfDocument(**document);
  return std::make_unique<TensorFlowModel>(std::move(source), options, std::move(document));
}

bool TakesLongToRead(const ModelSource& source) {
  constexpr uint64_t kLeastBytes = uint64_t{128} << 10U;
  const Result<File> graph = source.tree->Open(source.file);
  return graph && graph->size() >= kLeastBytes;
}

// The weights are verified while the graph is parsed, resolved and surveyed.
std::unique_ptr<Model> ModelWithWeights(const ModelSource& source, const ModelOptions& options,
                                        const std::string& prefix) {
  std::unique_ptr<Model> model;
  std::shared_ptr<const Checkpoint> checkpoint;
  RunBoth(
      true,
      [&] {
        model = ModelWithDocument(source, options, /*has_document=*/true);
        if (model == nullptr) return;
        for (const Program& program : Program::AllIn(*model)) NodeSurvey::Of(program);
      },
      [&] { checkpoint = std::make_shared<const Checkpoint>(*source.tree, prefix, options.depth); });
  if (model != nullptr) model->SetDerived(std::move(checkpoint));
  return model;
}

std::unique_ptr<Model> LoadTensorFlowModel(const ModelSource& found, const ModelOptions& options) {
  ModelSource source = found;
  bool has_document = true;
  std::string prefix;
  if (source.kind == ModelKind::kSavedModel) {
    // Looked up again, since another revision's tree may have another graph file.
    const auto layout = SavedModelLayout::In(*source.tree, source.path);
    has_document = layout && layout->HasLoadableGraph();
    if (has_document) source.file = layout->graph_file;
    if (has_document) prefix = layout->VariablesPrefix();
  } else if (source.kind == ModelKind::kCheckpoint) {
    has_document = source.file.ends_with(".meta") && options.depth > ReadDepth::kPromises;
    if (has_document) prefix = source.path;
  }
  if (!prefix.empty() && options.depth >= ReadDepth::kChecksums && TakesLongToRead(source))
    return ModelWithWeights(source, options, prefix);
  return ModelWithDocument(std::move(source), options, has_document);
}

}  // namespace

const Format kTensorFlowFormat = {
    .claim = ClaimTensorFlowEntry, .load = LoadTensorFlowModel, .is_model_folder = IsSavedModelFolder};

std::unique_ptr<Model> LoadMessageFile(const Tree& tree, const std::string& path,
                                       const google::protobuf::Descriptor* type) {
  return Model::Load({.tree = &tree, .format = &kTensorFlowFormat, .path = path, .file = path, .type = type});
}

}  // namespace modellint
