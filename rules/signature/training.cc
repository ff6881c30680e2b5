#include <algorithm>
#include <string_view>
#include <vector>

#include "engine/rule.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/served/served_nodes.h"
#include "formats/tensorflow/served/training_layers.h"
#include "rules/common/graph_wording.h"
#include "rules/common/python_ops.h"

namespace modellint {
namespace {

void ReportTrainingLayers(const std::vector<TrainingLayer>& layers, std::string_view consequence, Reporter& out) {
  Tally<const TrainingLayer*> by_signature;
  for (const TrainingLayer& layer : layers) by_signature.Add(layer.signature->name, &layer);
  for (const auto& [signature, layer, count] : by_signature.groups()) {
    out.Add(layer->node->place(), signature, "signature '{}' runs {} as in training, in {}{}, so {}", signature,
            layer->what, layer->node->Describe(), AndMore(count), consequence);
  }
}

// What serving/random-op takes for the advance of a seed.
bool ServesAssignment(const Program& program) {
  const auto assigns = [](std::string_view op) { return op == "AssignVariableOp"; };
  return std::ranges::any_of(NodeSurvey::Of(program).WithOp(assigns),
                             [&](const Node* node) { return ServedNodes::Of(program).SignatureOf(*node) != nullptr; });
}

void AnswersAreNotPerturbed(const Program& program, Reporter& out) {
  if (!IsForServing(program)) return;
  std::vector<TrainingLayer> layers = FindRandomLayers(program);
  if (!layers.empty() && out.IsOn("serving/random-op")) {
    if (ServesAssignment(program)) return;
    std::erase_if(layers, [](const TrainingLayer& layer) { return !layer.node->op().starts_with("Stateless"); });
  }
  ReportTrainingLayers(layers, "its answers depend on chance", out);
}

void AnswersIgnoreOtherRows(const Program& program, Reporter& out) {
  if (IsForServing(program))
    ReportTrainingLayers(FindNormsByBatch(program), "an answer depends on the other rows of its batch", out);
}

constexpr Rule kSignatureTrainingRules[] = {
    {
        .id = "signature/random-layer",
        .severity = Severity::kWarning,
        .summary = "A signature's answers pass through a random layer that is meant for training.",
        .details = "An output of a serving signature depends on dropout with a constant rate, on added noise or on "
                   "random augmentation. Keras 3's `model.export` leaves layers such as `RandomFlip` on. Layers are "
                   "known by the scopes that Keras and `tf.nn.dropout` give them, and flips, affine transforms and "
                   "changes of colour also by their ops. Other random ops count as sampling and pass, as do signatures "
                   "for training and branches that a request chooses. While `serving/random-op` is on, this rule "
                   "leaves to it what it reports.",
        .help = "export a function that calls model(x, training=False), in Keras 3 with ExportArchive.add_endpoint",
        .check = Each<AnswersAreNotPerturbed>,
    },
    {
        .id = "signature/batch-statistics",
        .severity = Severity::kWarning,
        .summary = "A signature runs batch normalization in training mode.",
        .details = "An output of a serving signature depends on a `FusedBatchNorm` with `is_training`, or on "
                   "`tf.nn.batch_normalization` with a variance that is taken over axis 0. The stored statistics are "
                   "then ignored, and a request of one row is normalized by itself. Layer, group and instance "
                   "normalization pass, as do signatures for training and branches that a request chooses.",
        .help = "export with training=False; waive this if the model is meant to work so, as pix2pix is",
        .check = Each<AnswersIgnoreOtherRows>,
    },
};

}  // namespace

RuleTable SignatureTrainingRules() { return kSignatureTrainingRules; }

}  // namespace modellint
