#include "formats/keras/weights/optimizer.h"

#include <algorithm>
#include <map>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/wildcard.h"
#include "formats/keras/weights/datasets.h"
#include "formats/keras/weights/flat_weights.h"

namespace modellint {
namespace {

struct OptimizerVariables {
  int64_t scalars = 0;
  int64_t per_weight = 0;
};

// In Keras 3. Nothing for the optimizers whose variables have shapes of their own.
std::optional<OptimizerVariables> VariablesOfOptimizer(const KerasJson& optimizer) {
  const std::string_view name = StringAt(optimizer, "class_name");
  const KerasJson& config = MemberOf(optimizer, "config");
  const auto has = [&](std::string_view key) { return IsTruthy(MemberOf(config, key)) ? 1 : 0; };
  OptimizerVariables variables{.scalars = MemberOf(config, "learning_rate").is_object() ? 1 : 2,
                               .per_weight = has("use_ema") + has("gradient_accumulation_steps")};
  if (name == "SGD") {
    variables.per_weight += has("momentum");
  } else if (name == "RMSprop") {
    variables.per_weight += 1 + has("momentum") + has("centered");
  } else if (MatchesWildcards("Adagrad Lion", name)) {
    variables.per_weight += 1;
  } else if (MatchesWildcards("Adam AdamW Adamax Nadam Adadelta Ftrl Lamb", name)) {
    variables.per_weight += 2 + has("amsgrad");
    variables.scalars += name == "Nadam" ? 1 : 0;
  } else {
    return std::nullopt;
  }
  return variables;
}

void ReportOptimizer(KerasLoader& loader, std::string message) {
  loader.Report(KerasFault::kOptimizerState, "optimizer", std::move(message));
}

// Nothing if there are none, or if one is absent, which is reported.
std::vector<const Hdf5Node*> StoredOptimizerVariables(const Hdf5File& file, KerasLoader& loader) {
  const Hdf5Node* group = file.Find(loader.is_h5() ? "optimizer_weights" : "optimizer/vars");
  if (group == nullptr) return {};
  std::vector<std::string> names = ListedNames(*group, "weight_names");
  for (size_t i = 0; !loader.is_h5() && i < group->children.size(); ++i) names.push_back(std::to_string(i));
  std::vector<const Hdf5Node*> nodes;
  for (const std::string& name : names) {
    nodes.push_back(file.Find(name, group));
    if (nodes.back() != nullptr) continue;
    ReportOptimizer(loader, fmt::format("the optimizer's variable '{}/{}' is missing", group->path.substr(1), name));
    return {};
  }
  return nodes;
}

}  // namespace

void CheckOptimizerState(const KerasLayer& model, const KerasJson& optimizer, const Hdf5File& file,
                         KerasLoader& loader) {
  const std::vector<const Hdf5Node*> stored = StoredOptimizerVariables(file, loader);
  const std::optional<OptimizerVariables> wanted = VariablesOfOptimizer(optimizer);
  // Each generation of Keras 2 lays them out in its own way.
  if (stored.empty() || !wanted || !loader.writer().starts_with('3')) return;
  // One that has made no step has only its counters.
  if (wanted->per_weight > 0 && std::ssize(stored) <= wanted->scalars) return;
  const std::optional<std::vector<FlatWeight>> weights = FlatWeightsOf(model);
  if (!weights) return;
  std::map<std::vector<int64_t>, int64_t> shapes = {{{}, wanted->scalars}};
  int64_t trained = 0;
  bool are_shapes_known = true;
  for (const FlatWeight& weight : *weights) {
    if (!weight.IsTrained()) continue;
    ++trained;
    shapes[weight.variable->shape.dims()] += wanted->per_weight;
    are_shapes_known = are_shapes_known && weight.variable->shape.Elements();
  }
  if (const int64_t count = wanted->scalars + trained * wanted->per_weight; count != std::ssize(stored)) {
    return ReportOptimizer(
        loader, fmt::format("{} needs {} for {}, but the file has {}, so training cannot go on from its state",
                            StringAt(optimizer, "class_name"), Counted(count, "variable"),
                            Counted(trained, "trainable weight"), stored.size()));
  }
  for (const Hdf5Node* node : stored) {
    std::string why = WhyNotAssignable(*node, Shape());
    if (why.empty() && are_shapes_known && shapes[node->shape.dims()]-- == 0) {
      why = fmt::format("has the shape {}, which fits none of the trainable weights that are left",
                        node->shape.ToString());
    }
    if (!why.empty())
      return ReportOptimizer(loader, fmt::format("the optimizer's variable '{}' {}", node->path.substr(1), why));
  }
}

}  // namespace modellint
