#include "formats/tensorflow/served/training_layers.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "base/text.h"
#include "base/wildcard.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/restore/variables.h"
#include "formats/tensorflow/served/numbers.h"
#include "formats/tensorflow/served/origins.h"
#include "formats/tensorflow/served/served_nodes.h"

namespace modellint {
namespace {

bool DrawsNumbers(std::string_view op) {
  if (op.starts_with("Stateless")) op.remove_prefix(std::string_view("Stateless").size());
  return op.starts_with("RandomUniform") || op.starts_with("RandomNormal") || op == "RandomStandardNormal";
}

// The nearest node behind an input that passes `test`, within one graph and `most` nodes.
template <typename Test>
const Node* NearestBehind(const Node& user, size_t input, size_t most, const Test& test) {
  std::vector<const Node*> nodes = {user.InputNode(input)};
  for (size_t next = 0; next < nodes.size();) {
    const Node* node = nodes[next++];
    if (node == nullptr || node->op() == "Shape") continue;
    if (test(*node)) return node;
    for (size_t i = 0; node->DataInput(i) != nullptr && i < most && nodes.size() < most; ++i) {
      if (std::ranges::find(nodes, node->InputNode(i)) == nodes.end()) nodes.push_back(node->InputNode(i));
    }
  }
  return nullptr;
}

const Node* DrawBehind(const Node& user, size_t input, size_t most) {
  return NearestBehind(user, input, most, [](const Node& node) { return DrawsNumbers(node.op()); });
}

// The mask is `draw >= rate`, or in older releases `floor(keep + draw)`. A rate that a request gives may be 0.
const Node* DrawOfDropout(const Node& mask) {
  constexpr size_t kNodesOfScaling = 8;
  if (!Contains(ToLower(mask.name()), "dropout")) return nullptr;
  if (mask.op() == "GreaterEqual")
    return FixedNumberAt(mask, 1).value_or(0) > 0 ? DrawBehind(mask, 0, kNodesOfScaling) : nullptr;
  const Node* sum = mask.InputNode(0);
  return sum != nullptr && FixedNumberAt(*sum, 0).value_or(1) < 1 ? DrawBehind(*sum, 1, kNodesOfScaling) : nullptr;
}

// For a layer whose name does not tell: a draw that steers a change of an image.
const Node* DrawOfAugmentation(const Node& change) {
  constexpr size_t kNodesOfParameters = 128;
  if (!change.op().starts_with("Select")) return DrawBehind(change, 1, kNodesOfParameters);
  const Node* flipped = change.InputNode(1);
  return flipped != nullptr && flipped->op() == "ReverseV2" ? DrawBehind(change, 0, kNodesOfParameters) : nullptr;
}

// By the scopes that Keras gives its layers. Empty for any other.
std::string_view LayerNamedIn(const Node& draw) {
  const std::string name = ToLower(draw.name());
  for (std::string_view scope : Split(name, '/')) {
    scope = scope.substr(0, scope.find_last_not_of("0123456789_") + 1);
    if (MatchesWildcards("gaussian_dropout alpha_dropout", scope)) return "dropout";
    if (scope == "gaussian_noise") return "added noise";
    if (MatchesWildcards(
            "random_flip random_rotation random_zoom random_translation random_crop random_height random_width "
            "random_contrast random_brightness random_hue random_saturation random_shear random_sharpness "
            "random_grayscale random_color_jitter random_color_degeneration random_posterization random_perspective "
            "random_invert random_erasing random_gaussian_blur random_elastic_transform rand_augment aug_mix mix_up "
            "cut_mix",
            scope))
      return "random augmentation";
  }
  return {};
}

// Keras also computes layer normalization with this op: on a reshaped input, with a scale of ones made on the spot.
bool IsFusedNormByBatch(const Node& norm) {
  if (!norm.BoolAttr("is_training").value_or(false)) return false;
  const Node* input = norm.InputNode(0);
  const Node* scale = norm.InputNode(1);
  const bool is_regrouped = input != nullptr && MatchesWildcards("Reshape Transpose", input->op());
  const bool has_own_scale = scale != nullptr && MatchesWildcards("Fill Const Tile", scale->op());
  return !is_regrouped || !has_own_scale;
}

// tf.nn.batch_normalization with a variance that is a mean over axis 0 of something other than weights.
bool IsRootOfBatchVariance(const Node& root) {
  constexpr size_t kNodesOfVariance = 12;
  const std::string name = ToLower(root.name());
  if (!Contains(name, "batchnorm") && !Contains(name, "batch_norm")) return false;
  const auto ends_search = [](const Node& node) { return node.op() == "Mean" || node.op() == "Merge"; };
  const Node* mean = NearestBehind(root, 0, kNodesOfVariance, ends_search);
  if (mean == nullptr || mean->op() != "Mean") return false;
  const std::optional<Numbers> axes = NumbersOf(OriginsOf(*mean, 1).Only());
  const Node* squares = mean->InputNode(0);
  if (!axes || std::ranges::count(*axes, 0) == 0 || squares == nullptr || !squares->op().starts_with("Square"))
    return false;
  const Node* values = squares->InputNode(0);
  return values == nullptr ||
         !(MatchesWildcards("Const ReadVariableOp", values->op()) || VariableBehind(values) != nullptr);
}

}  // namespace

std::vector<TrainingLayer> FindRandomLayers(const Program& program) {
  const NodeSurvey& survey = NodeSurvey::Of(program);
  std::map<size_t, TrainingLayer> by_id;
  const auto answering = [&](const Node& node) { return AnsweringNodes::Of(program).SignatureOf(node); };
  const auto add = [&](const Node* draw, std::string_view what) {
    if (draw != nullptr && !what.empty() && answering(*draw) != nullptr)
      by_id.try_emplace(draw->id(), TrainingLayer{answering(*draw), draw, what});
  };
  NodeSurvey::Nodes draws = survey.WithOp(DrawsNumbers);
  const CallGraph& calls = CallGraph::Of(program);
  std::erase_if(draws, [&](const Node* draw) { return !calls.IsLive(draw->graph()) || answering(*draw) == nullptr; });
  if (draws.empty()) return {};
  for (const Node* draw : draws) add(draw, LayerNamedIn(*draw));
  for (const Node* mask : survey.WithOp([](std::string_view op) { return op == "GreaterEqual" || op == "Floor"; })) {
    if (answering(*mask) != nullptr) add(DrawOfDropout(*mask), "dropout");
  }
  const auto changes_image = [](std::string_view op) {
    return MatchesWildcards("ImageProjectiveTransform* AdjustContrastv2 AdjustHue AdjustSaturation Select SelectV2",
                            op);
  };
  for (const Node* change : survey.WithOp(changes_image)) {
    if (answering(*change) != nullptr) add(DrawOfAugmentation(*change), "random augmentation");
  }
  std::vector<TrainingLayer> layers;
  layers.reserve(by_id.size());
  for (const auto& [id, layer] : by_id) layers.push_back(layer);
  return layers;
}

std::vector<TrainingLayer> FindNormsByBatch(const Program& program) {
  const auto normalizes = [](std::string_view op) {
    return MatchesWildcards("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 Rsqrt Sqrt", op);
  };
  std::vector<TrainingLayer> layers;
  for (const Node* node : NodeSurvey::Of(program).WithOp(normalizes)) {
    if (!CallGraph::Of(program).IsLive(node->graph())) continue;
    if (node->op().starts_with("Fused") ? !IsFusedNormByBatch(*node) : !IsRootOfBatchVariance(*node)) continue;
    if (const Signature* signature = AnsweringNodes::Of(program).SignatureOf(*node))
      layers.push_back({signature, node, "batch normalization"});
  }
  return layers;
}

}  // namespace modellint
