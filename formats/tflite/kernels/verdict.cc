#include "formats/tflite/kernels/verdict.h"

#include <algorithm>
#include <map>
#include <set>

#include "formats/tflite/kernels/objections.h"
#include "formats/tflite/kernels/simulation.h"

namespace modellint {
namespace kernels {
namespace {

bool IsFatal(const PlacedObjection& found) {
  return found.by == Refuser::kBoth && !found.in_branch && found.defect != Defect::kFreeSize;
}

// An app sets a free batch size before it allocates, so a fault counts only if no size that might be meant mends it.
void ExcuseFreeBatch(const TfliteModel& model, bool micro, Objections& found) {
  const auto first = std::ranges::find_if(found, IsFatal);
  if (first == found.end() || !first->follows_free_batch || !first->op) return;
  const TfliteSubgraph& subgraph = model.subgraphs[first->subgraph];
  const TfliteOperator& op = subgraph.operators[*first->op];
  constexpr size_t kMostTrials = 8;
  std::set<int64_t> batches = {64};
  for (const std::vector<int32_t>* list : {&op.outputs, &op.inputs}) {
    for (const int32_t index : *list) {
      const std::vector<int64_t>& shape = index >= 0 ? subgraph.tensors[static_cast<size_t>(index)].shape : Dims();
      for (const int64_t size : shape) {
        if (size > 1 && batches.size() < kMostTrials) batches.insert(size);
      }
    }
  }
  const auto mends = [&](int64_t batch) {
    Simulation trial(model, micro, batch);
    const Objections left = trial.Run();
    return trial.fits_records() && std::ranges::all_of(left, [](const PlacedObjection& other) {
             return other.defect != Defect::kShape && !IsFatal(other);
           });
  };
  if (!std::ranges::any_of(batches, mends)) return;
  for (PlacedObjection& other : found) {
    if (other.follows_free_batch) other.defect = Defect::kFreeSize;
  }
}

// A senseless scale is reported at its tensor, as an error if a kernel trips over it.
void BlameParameters(const TfliteModel& model, Objections& parameters, Objections& found) {
  std::map<std::pair<size_t, size_t>, PlacedObjection*> by_tensor;
  for (PlacedObjection& parameter : parameters)
    by_tensor[{parameter.subgraph, parameter.tensor.value_or(0)}] = &parameter;
  std::erase_if(found, [&](const PlacedObjection& refusal) {
    if (refusal.defect != Defect::kQuantization || !refusal.op) return false;
    const TfliteOperator& op = model.subgraphs[refusal.subgraph].operators[*refusal.op];
    bool is_blamed = false;
    for (const std::vector<int32_t>* list : {&op.inputs, &op.outputs}) {
      for (const int32_t index : *list) {
        const auto parameter = by_tensor.find({refusal.subgraph, static_cast<size_t>(index)});
        if (parameter == by_tensor.end()) continue;
        if (!refusal.in_branch) parameter->second->by = Refuser::kBoth;
        is_blamed = true;
      }
    }
    return is_blamed;
  });
}

// A model that each reader refuses somewhere runs with neither.
void JoinRefusals(Objections& found) {
  const auto is_by = [](Refuser by) {
    return
        [by](const PlacedObjection& one) { return one.by == by && !one.in_branch && one.defect != Defect::kFreeSize; };
  };
  const auto plain = std::ranges::find_if(found, is_by(Refuser::kPlain));
  if (plain != found.end() && std::ranges::any_of(found, is_by(Refuser::kDefault))) plain->by = Refuser::kBoth;
}

// What merely follows from a fault is left out.
void DropEchoes(Objections& found) {
  const bool has_fatal = std::ranges::any_of(found, IsFatal);
  bool has_free_size = false;
  std::erase_if(found, [&](const PlacedObjection& one) {
    if (one.defect == Defect::kFreeSize) return one.by == Refuser::kNeither || std::exchange(has_free_size, true);
    return has_fatal && one.by == Refuser::kNeither && one.defect != Defect::kParameters;
  });
}

// Micro has kernels of its own, which keep the file's shapes and check less. Only counts and lists are sure to matter.
void ReadForMicro(Objections& found) {
  for (PlacedObjection& one : found) {
    if (one.op && one.defect != Defect::kArity && one.defect != Defect::kControlFlow) one.by = Refuser::kNeither;
  }
}

TfliteRefusal ToRefusal(PlacedObjection found) {
  std::string& message = found.reason;
  if (found.defect == Defect::kFreeSize) {
    message += "; an input has free sizes, and the stored ones do not fit";
  } else if (found.by == Refuser::kPlain) {
    message += "; only XNNPACK, the default delegate, runs it";
  } else if (found.by == Refuser::kDefault) {
    message += "; only the plain kernels run it, without XNNPACK";
  } else if (found.in_branch && found.by == Refuser::kBoth) {
    message += "; the model fails whenever it gets there";
  }
  return {found.defect,
          IsFatal(found) ? Severity::kError : Severity::kWarning,
          {std::move(found.place), std::move(found.subject), std::move(message)}};
}

Objections Judge(const TfliteModel& model, bool micro) {
  Objections found = CheckDeclarations(model, micro);
  Objections parameters = CheckParameterValues(model);
  if (found.empty()) {
    found = Simulation(model, micro).Run();
    ExcuseFreeBatch(model, micro, found);
    JoinRefusals(found);
    BlameParameters(model, parameters, found);
    if (micro) ReadForMicro(found);
    for (PlacedObjection& signature : micro ? Objections() : CheckSignatures(model))
      found.push_back(std::move(signature));
  }
  found.insert(found.end(), parameters.begin(), parameters.end());
  DropEchoes(found);
  return found;
}

}  // namespace
}  // namespace kernels

TfliteVerdict::TfliteVerdict(const Model& model) {
  const TfliteModel* tflite = TfliteOf(model);
  if (tflite == nullptr) return;
  const bool micro = model.options().runtime == TargetRuntime::kTfliteMicro;
  for (kernels::PlacedObjection& found : kernels::Judge(*tflite, micro)) {
    if (found.op && found.defect == TfliteDefect::kQuantization) misquantized.emplace(found.subgraph, *found.op);
    refusals.push_back(kernels::ToRefusal(std::move(found)));
  }
}

}  // namespace modellint
