#include <map>
#include <memory>
#include <string>
#include <utility>

#include "engine/rule.h"
#include "model/model.h"

namespace modellint {
namespace {

struct StoredForm {
  DataType dtype;
  Shape shape;
};

// The tensors that a model promises.
struct PromisedTensors {
  explicit PromisedTensors(const Model& model) : file(model.source().file) {
    model.ForEachTensor(TensorChoice::kWeights, [&](const TensorEntry& tensor) {
      if (tensor.role == TensorRole::kOptimizer && !model.source().promises.optimizer_state) return;
      if (!tensor.place.file.empty() && tensor.place.file != file)
        file = forms.empty() ? tensor.place.file : model.source().file;
      forms.emplace_hint(forms.end(), tensor.name, StoredForm{tensor.dtype, tensor.shape});
    });
  }

  std::string file;  // The one that lists them all.
  std::map<std::string, StoredForm> forms;
};

struct TensorListPair {
  const PromisedTensors& before;
  const PromisedTensors& after;

  static std::vector<TensorListPair> AllIn(const Model& model) {
    const Model* previous = model.previous();
    const bool both = previous != nullptr && previous->source().promises.tensors && model.source().promises.tensors;
    if (!both || model.WhyNotComparable()) return {};
    return {{previous->Derived<PromisedTensors>(), model.Derived<PromisedTensors>()}};
  }
};

void StoredTensorsAreKept(const TensorListPair& pair, Reporter& out) {
  std::vector<std::string_view> added;
  for (const auto& [name, form] : pair.after.forms) {
    if (!pair.before.forms.contains(name)) added.push_back(name);
  }
  for (const auto& [name, form] : pair.before.forms) {
    if (pair.after.forms.contains(name)) continue;
    out.Add(InFile(pair.after.file), name, "tensor '{}' is gone, so a model that restores it fails{}", name,
            out.Suggest(name, added));
  }
}

void StoredShapesAreKept(const TensorListPair& pair, Reporter& out) {
  for (const auto& [name, form] : pair.before.forms) {
    const auto after = pair.after.forms.find(name);
    if (after == pair.after.forms.end() || after->second.shape == form.shape) continue;
    out.Add(InFile(pair.after.file), name, "tensor '{}' had shape {} and now has {}", name, form.shape.ToString(),
            after->second.shape.ToString());
  }
}

void StoredTypesAreKept(const TensorListPair& pair, Reporter& out) {
  std::map<std::pair<DataType, DataType>, std::shared_ptr<const SharedCause>> casts;
  for (const auto& [name, form] : pair.before.forms) {
    const auto after = pair.after.forms.find(name);
    if (after == pair.after.forms.end() || after->second.dtype == form.dtype) continue;
    if (form.dtype == tensorflow::DT_INVALID || after->second.dtype == tensorflow::DT_INVALID) continue;
    const std::string then = TypeName(form.dtype);
    const std::string now = TypeName(after->second.dtype);
    auto& cast = casts[{form.dtype, after->second.dtype}];
    if (!cast) {
      cast = std::make_shared<SharedCause>(SharedCause{[then, now](size_t count, const std::string& names) {
        return fmt::format("{} tensors were {} and are now {}: {}", count, then, now, names);
      }});
    }
    out.Add(Fault{.place = InFile(pair.after.file),
                  .subject = name,
                  .message = fmt::format("tensor '{}' was {} and is now {}", name, then, now),
                  .cause = cast});
  }
}

constexpr Rule kBreakingTensorRules[] = {
    {
        .id = "breaking/tensor-removed",
        .severity = Severity::kWarning,
        .summary = "The new checkpoint lacks a tensor of the old one.",
        .details = "Restoring a model that was written for the old checkpoint or file of weights fails. A SavedModel's "
                   "variables are its own affair, and optimizer state counts only in a TensorFlow checkpoint.",
        .help = "keep the old key, or update the code that restores this checkpoint",
        .check = Each<StoredTensorsAreKept>,
        .compares_models = true,
    },
    {
        .id = "breaking/tensor-reshaped",
        .severity = Severity::kWarning,
        .summary = "A tensor of the new checkpoint has another shape.",
        .details = "Full shapes are compared, so slicing a tensor differently is fine. TensorFlow refuses to restore "
                   "it into a reference variable of the old shape.",
        .help = "update the code that restores this checkpoint, or store the tensor under a new key",
        .check = Each<StoredShapesAreKept>,
        .compares_models = true,
    },
    {
        .id = "breaking/tensor-retyped",
        .severity = Severity::kWarning,
        .summary = "A tensor of the new checkpoint has another dtype.",
        .details = "TensorFlow refuses to restore a variable from a tensor of another dtype. Tensors that went from "
                   "the same dtype to the same other one are reported together.",
        .help = "cast the tensor back before saving, or update the code that restores this checkpoint",
        .check = Each<StoredTypesAreKept>,
        .compares_models = true,
    },
};

}  // namespace

RuleTable BreakingTensorRules() { return kBreakingTensorRules; }

}  // namespace modellint
