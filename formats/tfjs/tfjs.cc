#include "formats/tfjs/tfjs.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/path.h"
#include "formats/json/json_file.h"
#include "formats/tensorflow/message_walk.h"
#include "formats/tensorflow/served/trace_signatures.h"
#include "formats/tensorflow/summarize_graph.h"
#include "formats/tfjs/claim.h"
#include "formats/tfjs/graph.h"
#include "formats/tfjs/layers.h"
#include "formats/tfjs/shards.h"

namespace modellint {
namespace {

struct TfjsParts {
  ReaderFaults faults{};
  std::optional<TfjsManifest> manifest{};
  std::unique_ptr<File> data{};  // What the weights' contents point into.
  std::optional<GraphSummary> layers{};
};

class TfjsModel final : public Model {
 public:
  TfjsModel(ModelSource from, const ModelOptions& chosen, TfjsParts parts, std::unique_ptr<Document> graph = nullptr)
      : Model(std::move(from), chosen, std::move(graph)), parts_(std::move(parts)) {}

  std::vector<FileFault> FileFaults() const override { return parts_.faults.of_files; }
  std::vector<RuleFault> Faults() const override { return parts_.faults.of_rules; }
  std::vector<FileFault> WhyIncomplete() const override { return parts_.faults.obstacles; }
  bool IsJudgedBy(std::string_view rule_id) const override { return !is_graph() || JudgesTfjsGraph(rule_id); }

  void ForEachTensor(TensorChoice /*choice*/, const TensorVisitor& visit) const override {
    if (!parts_.manifest) return;
    for (const TfjsWeight& weight : parts_.manifest->weights) {
      if (is_graph() && weight.shape.Elements() < 2) continue;
      const TensorRole role = is_graph() ? RoleOfConstant(weight.dtype) : RoleByType(weight.dtype, weight.shape);
      visit({.name = weight.name,
             .description = fmt::format("weight '{}'", weight.name),
             .place = InFile(source().file),
             .dtype = weight.dtype,
             .shape = weight.shape,
             .bytes = static_cast<int64_t>(weight.bytes),
             .content = weight.content,
             .role = weight.is_optimizer_state ? TensorRole::kOptimizer : role,
             .coding = {.quantization = weight.quantization}});
    }
  }

  std::vector<NonFiniteTensor> NonFiniteTensors() const override {
    std::vector<NonFiniteTensor> found = Model::NonFiniteTensors();
    // A layer has no markers and masks among its weights.
    for (NonFiniteTensor& tensor : found) tensor.trainable = parts_.layers.has_value();
    return found;
  }

  void ForEachMessage(const google::protobuf::Descriptor& wanted, const MessageVisitor& visit) const override {
    WalkMessages(*this, wanted, visit);
  }

  ServedParts TraceSignatures() const override {
    return is_graph() ? TraceSignaturesOfPrograms(*this) : Model::TraceSignatures();
  }

 private:
  bool is_graph() const { return document() != nullptr; }

  std::vector<std::string> OtherFiles() const override {
    std::vector<std::string> paths;
    if (!parts_.manifest) return paths;
    for (const TfjsManifest::Group& group : parts_.manifest->groups) {
      for (const std::string& name : group.shards) {
        if (auto shard = PathOfTfjsShard(FolderOf(source().file), name)) paths.push_back(std::move(*shard));
      }
    }
    return paths;
  }

  std::vector<GraphSummary> SummarizeGraphs() const override {
    if (parts_.layers) return {*parts_.layers};
    if (!is_graph()) return {};
    GraphSummary graph = SummarizeProgram(Program::AllIn(*this).front());
    graph.age = {};  // TensorFlow's releases say nothing here.
    return {std::move(graph)};
  }

  TfjsParts parts_;
};

std::unique_ptr<Model> ReadTfjsModel(ModelSource source, const ModelOptions& options, const Json& json) {
  const std::string& file = source.file;
  const Json& topology = MemberOf(json, "modelTopology");
  TfjsParts parts;
  parts.manifest = ReadTfjsManifest(json, file, parts.faults);
  if (parts.manifest && options.depth > ReadDepth::kPromises)
    parts.data = JoinTfjsShards(*source.tree, file, *parts.manifest, parts.faults);
  const TfjsManifest* manifest = parts.manifest ? &*parts.manifest : nullptr;

  std::unique_ptr<Document> graph;
  if (HasMember(topology, "node") || (!topology.is_null() && StringAt(json, "format") == "graph-model")) {
    // The names of its constants change with each conversion.
    source.promises.tensors = false;
    Result<File> opened = source.tree->Open(file);
    if (opened) graph = ReadTfjsGraph(json, manifest, std::move(*opened), options, parts.faults);
    if (!opened) parts.faults.Obstruct(Unreadable(file, opened.error()));
  } else {
    if (!topology.is_null()) parts.layers = ReadTfjsLayers(topology, manifest, file, options, parts.faults);
    source.promises.signatures = parts.layers && !parts.layers->signatures.empty();
  }
  return std::make_unique<TfjsModel>(std::move(source), options, std::move(parts), std::move(graph));
}

std::unique_ptr<Model> LoadTfjsModel(const ModelSource& source, const ModelOptions& options) {
  TfjsParts parts;
  if (IsNamedLikeTfjsShard(NameOf(source.file))) {
    // A page can also hold the JSON in its code.
    parts.faults.Add("checkpoint/missing-file",
                     {InFile(source.file), "model.json", "these shards of a TensorFlow.js model have no 'model.json'",
                      "copy 'model.json' along with its shards"},
                     Severity::kWarning);
  } else if (const Result<Json, FileFault> json = ReadJsonFile(*source.tree, source.file, JsonDialect::kStrict);
             !json) {
    parts.faults.Obstruct(json.error());
  } else if (HasMember(*json, "modelTopology") || HasMember(*json, "weightsManifest")) {
    return ReadTfjsModel(source, options, *json);
  } else {
    return nullptr;
  }
  return std::make_unique<TfjsModel>(source, options, std::move(parts));
}

}  // namespace

const Format kTfjsFormat = {.claim = ClaimTfjsEntry, .load = LoadTfjsModel};

}  // namespace modellint
