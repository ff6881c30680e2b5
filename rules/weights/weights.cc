#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/graph/constant_scan.h"
#include "formats/tensorflow/graph/input_pipeline.h"
#include "formats/tensorflow/restore/object_match.h"
#include "formats/tensorflow/restore/saver.h"
#include "formats/tensorflow/restore/variables.h"

namespace modellint {
namespace {

// A stored tensor or constant that is not all finite.
struct SuspectWeights {
  Place place;
  std::string subject;
  std::string description;
  Shape shape;
  ValueScan scan;

  bool trainable = false;

  bool HasBadNan() const { return scan.nans > 0 && (scan.values > 1 || trainable); }
  bool HasBadInfinity() const { return scan.infinities > 0 && (scan.has_finite_nonzero || trainable); }
};

using KeySet = std::unordered_set<std::string_view>;

void AddTrainableKeysByName(const Program& program, KeySet& keys) {
  std::unordered_set<const Node*> trainable;
  for (const Variable& variable : Variable::AllIn(program)) {
    if (variable.node != nullptr && variable.trainable()) trainable.insert(variable.node);
  }
  if (const Saver* saver = Saver::Of(program); saver != nullptr && saver->restoring) {
    for (const RestoredTensor& tensor : TensorsRestoredBy(saver->restoring->nodes())) {
      if (trainable.erase(tensor.variable) > 0) keys.insert(tensor.key);
    }
  }
  for (const Variable& variable : Variable::AllIn(program)) {
    if (trainable.contains(variable.node)) keys.insert(variable.default_key());
  }
}

KeySet TrainableKeys(const Model& model, const Checkpoint& checkpoint) {
  KeySet keys;
  for (const Program& program : Program::AllIn(model)) {
    AddTrainableKeysByName(program, keys);
    if (!program.is_object_based() || checkpoint.object_graph() == nullptr) continue;
    const tensorflow::SavedObjectGraph& saved = program.meta_graph()->object_graph_def();
    const ObjectMatch match(saved, *checkpoint.object_graph());
    for (const int id : match.variables()) {
      const std::string* key = match.StoredKeyOf(id);
      if (key != nullptr && saved.nodes(id).variable().trainable()) keys.insert(*key);
    }
  }
  return keys;
}

// Where a key does not tell which variable it is, as `_all_variables/3/.ATTRIBUTES/VARIABLE_VALUE` does not.
std::unordered_map<std::string_view, std::string_view> VariableNamesByKey(const Checkpoint& checkpoint) {
  std::unordered_map<std::string_view, std::string_view> names;
  if (checkpoint.object_graph() == nullptr) return names;
  for (const auto& object : checkpoint.object_graph()->nodes()) {
    for (const auto& attribute : object.attributes()) {
      const std::string& name = attribute.full_name();
      if (name != "Variable" && !Contains(attribute.checkpoint_key(), name)) names[attribute.checkpoint_key()] = name;
    }
  }
  return names;
}

struct AllSuspectWeights {
  explicit AllSuspectWeights(const Model& model) {
    AddStored(model, Checkpoint::Of(model));
    AddConstants(model);
  }

  void AddStored(const Model& model, const Checkpoint& checkpoint) {
    if (!checkpoint.sound() || checkpoint.all_finite()) return;
    const KeySet trainable = TrainableKeys(model, checkpoint);
    const auto variable_names = VariableNamesByKey(checkpoint);
    for (const StoredTensor& tensor : checkpoint.tensors()) {
      const ValueScan scan = checkpoint.ScanOf(tensor);
      if (scan.all_finite()) continue;
      const auto name = variable_names.find(tensor.name);
      const std::string variable = name != variable_names.end() ? fmt::format("variable '{}', ", name->second) : "";
      all.push_back({InFile(checkpoint.FileOf(tensor)), std::string(tensor.name),
                     fmt::format("tensor '{}' ({}{} {})", tensor.name, variable, TypeName(tensor.dtype),
                                 tensor.shape().ToString()),
                     tensor.shape(), scan, trainable.contains(tensor.name)});
    }
  }

  void AddConstants(const Model& model) {
    const Program* program = nullptr;
    std::optional<InputPipeline> pipeline;
    for (const auto& [node, tensor, scan] : model.Derived<ConstantScan>().not_finite()) {
      if (!pipeline || program != &node->graph().program()) {
        program = &node->graph().program();
        pipeline.emplace(*program);
      }
      if (model.IsBroken(node->def()) || pipeline->IsOnlyUserOf(*node)) continue;
      const Shape shape(tensor->tensor_shape());
      const std::string where = node->graph().is_function() ? " of " + node->graph().Describe() : "";
      all.push_back(
          {node->place().Key("attr", "value"), node->QualifiedName(),
           fmt::format("constant '{}'{} ({} {})", node->name(), where, TypeName(tensor->dtype()), shape.ToString()),
           shape, scan});
    }
  }

  std::vector<SuspectWeights> all;
};

// "[1, 2]"; nothing if the shape does not have that element.
std::optional<std::string> CoordinatesOf(int64_t position, const Shape& shape) {
  if (position >= shape.Elements().value_or(0)) return std::nullopt;
  std::vector<int64_t> coordinates(shape.rank());
  for (size_t axis = shape.rank(); axis-- > 0;) {
    coordinates[axis] = position % shape.dims()[axis];
    position /= shape.dims()[axis];
  }
  return Shape(coordinates).ToString();
}

void ReportWeights(const SuspectWeights& weights, int64_t count, int64_t first, std::string_view adjective,
                   Reporter& out) {
  if (count == weights.scan.values) {
    out.Add(weights.place, weights.subject, "{} is {}{}", weights.description, adjective,
            count > 1 ? " throughout" : "");
    return;
  }
  const auto coordinates = CoordinatesOf(first, weights.shape);
  out.Add(weights.place, weights.subject, "{} has {} {} {}{}", weights.description, count, adjective,
          count == 1 ? "value" : "values",
          coordinates ? fmt::format(", {}at {}", count == 1 ? "" : "the first ", *coordinates) : "");
}

void WeightsHoldNoNan(const Model& model, Reporter& out) {
  for (const SuspectWeights& weights : model.Derived<AllSuspectWeights>().all) {
    if (weights.HasBadNan()) ReportWeights(weights, weights.scan.nans, weights.scan.first_nan, "NaN", out);
  }
}

void WeightsHoldNoInfinity(const Model& model, Reporter& out) {
  for (const SuspectWeights& weights : model.Derived<AllSuspectWeights>().all) {
    if (!weights.HasBadInfinity() || (weights.HasBadNan() && out.IsOn("weights/nan"))) continue;
    ReportWeights(weights, weights.scan.infinities, weights.scan.first_infinity, "infinite", out);
  }
}

constexpr Rule kWeightsRules[] = {
    {
        .id = "weights/nan",
        .severity = Severity::kError,
        .summary = "Weights hold a NaN.",
        .details =
            "Every floating-point or complex tensor of the checkpoint is scanned, and every `Const` that stores "
            "more than one value. TensorFlow saves, loads and runs a NaN without complaint. A single NaN that is "
            "not trainable passes as a marker, and so does a constant that only feeds an input pipeline. "
            "`--no-weights` turns the scan off.",
        .help = "training probably diverged: go back to a checkpoint from before the first NaN",
        .check = WeightsHoldNoNan,
    },
    {
        .id = "weights/inf",
        .severity = Severity::kWarning,
        .summary = "Weights hold an infinity.",
        .details =
            "A tensor holds an infinity, and is trainable or also holds a finite value other than 0. So masks of 0 "
            "and -inf pass, as do running minima and maxima that were never updated. The same tensors are "
            "scanned as for `weights/nan`.",
        .help = "look for an overflow in training or in a cast to a narrower type; waive the tensor if it is a mask or "
                "bound",
        .check = WeightsHoldNoInfinity,
    },
};

}  // namespace

RuleTable WeightsRules() { return kWeightsRules; }

}  // namespace modellint
