#include "rules/common/restore_tally.h"

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "formats/tensorflow/checkpoint/tensor_roles.h"
#include "formats/tensorflow/restore/restore_plan.h"
#include "formats/tensorflow/restore/variables.h"
#include "rules/common/variable_pairs.h"
#include "rules/common/weights_to_restore.h"

namespace modellint {
namespace {

using WantedTensors = std::vector<WantedTensor>;

bool IsParameterOf(const Model& model, std::string_view key, DataType dtype, const Shape& shape) {
  return model.Derived<CheckpointRoles>().RoleOf({.name = key, .dims = shape.dims(), .dtype = BaseType(dtype)}) ==
         TensorRole::kParameter;
}

bool FitsStored(DataType dtype, const Shape& shape, const StoredTensor* stored) {
  return stored != nullptr && (!IsDefinedType(dtype) || BaseType(dtype) == stored->dtype) &&
         shape.CompatibleWith(stored->shape());
}

WantedTensors WantedByObjects(const Program& program, const RestoreSource& source) {
  const Model& model = program.model();
  const VariablePairs pairs(program, source);
  const RestoreSource own_source{Checkpoint::Of(model), nullptr};
  const VariablePairs own(program, own_source);
  WantedTensors wanted;
  for (const int id : pairs.match().variables()) {
    const tensorflow::SavedVariable& variable = program.meta_graph()->object_graph_def().nodes(id).variable();
    const Shape shape(variable.shape());
    const StoredTensor* stored = pairs.StoredFor(id);
    const StoredTensor* as_saved = own.StoredFor(id);
    const std::string own_key = as_saved != nullptr ? std::string(as_saved->name) : own.match().OwnKeyOf(id);
    wanted.push_back({.key = pairs.WantedKeyOf(id),
                      .shape = !shape.Elements() && as_saved != nullptr ? as_saved->shape() : shape,
                      .stored = stored,
                      .is_restored = FitsStored(variable.dtype(), shape, stored) || pairs.IsStoredOtherwise(id),
                      .is_parameter = IsParameterOf(model, own_key, variable.dtype(), shape),
                      .is_reported_if_missing = !pairs.MayDiffer(id)});
  }
  return wanted;
}

// A saver with a `var_list` leaves the other variables as they were initialized.
void AddVariablesLeftOut(const RestorePlan& plan, std::map<std::string_view, WantedTensor>& by_key) {
  std::unordered_set<const Node*> restored;
  for (const NeededTensor& need : plan.needs) {
    if (!IsVariableNode(*need.node)) return;  // It may go to any of them.
    restored.insert(need.node);
  }
  for (const Variable& variable : Variable::AllIn(plan.program)) {
    if (!variable.global || restored.contains(variable.node)) continue;
    by_key.try_emplace(variable.name(),
                       WantedTensor{.key = std::string(variable.name()),
                                    .shape = variable.shape(),
                                    .is_parameter = IsParameterOf(plan.program.model(), variable.name(),
                                                                  variable.dtype(), variable.shape()),
                                    .is_reported_if_missing = false});
  }
}

// The slices of one tensor count once, and so does what several meta graphs read.
WantedTensors WantedByPlans(const Model& model, const RestoreSource& source) {
  std::map<std::string_view, WantedTensor> by_key;
  for (const RestorePlan& plan : RestorePlan::AllIn(model)) {
    if (plan.source.warm_start != source.warm_start || plan.needs.empty()) continue;
    for (const NeededTensor& need : plan.needs) {
      const StoredTensor* stored = source.checkpoint.Find(source.StoredKey(need.key));
      const bool goes_by_node = !need.shape.has_rank() && !need.sliced && IsVariableNode(*need.node);
      const Shape shape = goes_by_node ? ShapeOfVariableNode(*need.node) : need.shape;
      by_key.try_emplace(need.key, WantedTensor{.key = std::string(need.key),
                                                .shape = shape,
                                                .stored = stored,
                                                .is_restored = FitsStored(need.dtype, need.shape, stored),
                                                .is_parameter = IsParameterOf(model, need.key, need.dtype, shape),
                                                .is_reported_if_missing = !source.MayDiffer(need.key)});
    }
    AddVariablesLeftOut(plan, by_key);
  }
  WantedTensors wanted;
  wanted.reserve(by_key.size());
  for (auto& entry : by_key) wanted.push_back(std::move(entry.second));
  return wanted;
}

Result<WantedTensors> WantedAsWeights(const Model& model, const RestoreSource& named) {
  const auto& weights = model.Derived<WeightsToRestore>();
  const auto source = std::ranges::find(weights.sources, named.warm_start, &RestoreSource::warm_start);
  WantedTensors wanted;
  if (source == weights.sources.end()) return wanted;
  for (const TensorEntry& tensor : weights.tensors) {
    const StoredTensor* stored = StoredFor(tensor, *source);
    const DataType dtype = CastsOnRestore(model) ? tensorflow::DT_INVALID : tensor.dtype;
    wanted.push_back({.key = std::string(source->crosses_formats ? WithoutVariableValue(tensor.name) : tensor.name),
                      .variable = tensor.variable,
                      .shape = tensor.shape,
                      .stored = stored,
                      .is_restored = FitsStored(dtype, tensor.shape, stored),
                      .is_parameter = tensor.role == TensorRole::kParameter,
                      .is_reported_if_missing = !MayDiffer(tensor, *source)});
  }
  if (!std::ranges::all_of(wanted, &WantedTensor::stored) &&
      MayBePairedByOrder(model, weights.tensors, source->checkpoint))
    return Fail("Keras may pair the weights by their order");
  return wanted;
}

Result<WantedTensors> WantedBy(const Model& model, const RestoreSource& source) {
  const auto& programs = Program::AllIn(model);
  if (programs.empty()) return WantedAsWeights(model, source);
  return programs.front().is_object_based() ? WantedByObjects(programs.front(), source) : WantedByPlans(model, source);
}

}  // namespace

Result<RestoreTally> TallyRestore(const Model& model, const RestoreSource& source) {
  Result<WantedTensors> wanted = WantedBy(model, source);
  if (!wanted) return wanted.error();
  if (wanted->empty()) return Fail("nothing is restored from {}", source.Describe());
  RestoreTally tally{.tensors = std::move(*wanted)};
  for (const WantedTensor& tensor : tally.tensors) {
    if (!tensor.is_parameter) continue;
    const std::optional<int64_t> elements =
        tensor.is_restored && tensor.stored != nullptr ? ElementCount(tensor.stored->dims) : tensor.shape.Elements();
    if (!elements) tally.why_no_share = fmt::format("the size of '{}' is not known", WithoutVariableValue(tensor.key));
    const auto count = static_cast<double>(elements.value_or(0));
    tally.parameters += count;
    if (tensor.is_restored) tally.restored += count;
  }
  if (tally.parameters == 0 && tally.why_no_share.empty()) tally.why_no_share = "it has no parameters";
  return tally;
}

Severity CeilingOfUnrestored(const Model& model, const RestoreSource& source) {
  const Restore* restore = source.warm_start;
  if (restore == nullptr || !restore->min_restored || !restore->may_differ.empty()) return Severity::kError;
  const Result<RestoreTally> tally = TallyRestore(model, source);
  const bool is_met = tally && tally->why_no_share.empty() && tally->percent() >= *restore->min_restored;
  return is_met ? Severity::kNote : Severity::kError;
}

}  // namespace modellint
