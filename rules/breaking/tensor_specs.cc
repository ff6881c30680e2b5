#include <algorithm>
#include <map>
#include <string>

#include "engine/rule.h"
#include "model/comparison.h"
#include "model/tensor_spec.h"

namespace modellint {
namespace {

// An input or output that both models have.
struct KeptTensor {
  const std::string& signature;
  bool is_input;
  const PortSpec& port;  // Of the new model.
  const TensorSpec& before;
  const TensorSpec& after;

  std::string Subject() const { return fmt::format("{}:{}", signature, port.key); }
  std::string Describe() const {
    return fmt::format("{} '{}' of {}", is_input ? "input" : "output", port.key, DescribeSignature(signature));
  }

  static std::vector<KeptTensor> AllIn(const Model& model) {
    std::vector<KeptTensor> kept;
    for (const SignaturePair& pair : SignaturePair::AllIn(model)) {
      const auto add = [&](bool inputs, const PortList& old_list, const PortList& new_list) {
        std::map<std::string_view, const TensorSpec*> old_specs;
        for (const PortSpec& listed : old_list.ports) old_specs[listed.key] = &listed.spec;
        for (const PortSpec& listed : new_list.ports) {
          if (const TensorSpec* old_spec = old_specs[listed.key])
            kept.push_back({pair.after.name, inputs, listed, *old_spec, listed.spec});
        }
      };
      add(true, pair.before.inputs, pair.after.inputs);
      add(false, pair.before.outputs, pair.after.outputs);
    }
    return kept;
  }
};

// A signature that was written by hand may leave the dtype out, and then promises none.
bool HasSameType(const TensorSpec& before, const TensorSpec& after) {
  const bool both_stated = before.dtype != tensorflow::DT_INVALID && after.dtype != tensorflow::DT_INVALID;
  return before.encoding == after.encoding && (!both_stated || before.dtype == after.dtype) &&
         std::ranges::equal(before.components, after.components, HasSameType);
}

bool TakesEveryShapeOf(const TensorSpec& after, const TensorSpec& before) {
  const auto takes_dim = [](int64_t now, int64_t then) { return now < 0 || now == then; };
  const bool takes_shape =
      !after.shape.has_rank() ||
      (before.shape.has_rank() && std::ranges::equal(after.shape.dims(), before.shape.dims(), takes_dim));
  return takes_shape && std::ranges::equal(after.components, before.components, TakesEveryShapeOf);
}

bool CanHaveSameShape(const TensorSpec& before, const TensorSpec& after) {
  return before.shape.CompatibleWith(after.shape) &&
         std::ranges::equal(before.components, after.components, CanHaveSameShape);
}

template <typename Describe>
std::string ComponentsText(const TensorSpec& spec, Describe describe) {
  std::string text;
  for (const TensorSpec& component : spec.components) text += (text.empty() ? "" : ", ") + describe(component);
  return "(" + text + ")";
}

std::string SpecTypeText(const TensorSpec& spec) {
  if (spec.encoding == TensorSpec::Encoding::kComposite) return "composite " + ComponentsText(spec, SpecTypeText);
  return (spec.encoding == TensorSpec::Encoding::kSparse ? "sparse " : "") + TypeName(spec.dtype);
}

std::string SpecShapeText(const TensorSpec& spec) {
  if (!spec.components.empty()) return ComponentsText(spec, SpecShapeText);
  return spec.shape.has_rank() ? spec.shape.ToString() : "any shape";
}

void TypeIsKept(const KeptTensor& tensor, Reporter& out) {
  if (HasSameType(tensor.before, tensor.after)) return;
  out.Add(tensor.port.dtype_place, tensor.Subject(), "{} was {} and is now {}, so {}", tensor.Describe(),
          SpecTypeText(tensor.before), SpecTypeText(tensor.after),
          tensor.is_input ? "old requests fail" : "clients misread it");
}

bool HasSameForm(const KeptTensor& tensor) {
  return tensor.before.encoding == tensor.after.encoding &&
         tensor.before.components.size() == tensor.after.components.size();
}

void InputShapeIsNotNarrowed(const KeptTensor& tensor, Reporter& out) {
  if (!tensor.is_input || !HasSameForm(tensor) || TakesEveryShapeOf(tensor.after, tensor.before)) return;
  out.Add(tensor.port.shape_place, tensor.Subject(), "{} took {} and now takes only {}", tensor.Describe(),
          SpecShapeText(tensor.before), SpecShapeText(tensor.after));
}

void OutputShapeIsKept(const KeptTensor& tensor, Reporter& out) {
  if (tensor.is_input || !HasSameForm(tensor) || CanHaveSameShape(tensor.before, tensor.after)) return;
  out.Add(tensor.port.shape_place, tensor.Subject(), "{} had shape {} and now has {}", tensor.Describe(),
          SpecShapeText(tensor.before), SpecShapeText(tensor.after));
}

constexpr Rule kBreakingTensorSpecRules[] = {
    {
        .id = "breaking/dtype-changed",
        .summary = "An input or output has another dtype or encoding.",
        .details = "The encodings are dense, sparse and composite; a composite tensor is compared by its components. "
                   "TensorFlow refuses an old request for such an input.",
        .help = "cast inside the model, or offer the new form in a new signature",
        .check = Each<TypeIsKept>,
        .compares_models = true,
    },
    {
        .id = "breaking/input-shape-narrowed",
        .summary = "An input refuses a shape that it used to take.",
        .details = "Fires when the new rank is known and the old one was unknown or another, or when a new dimension "
                   "is neither free nor the old one. Widening an input is fine.",
        .help = "export with the old shape, using None for each dimension that varies",
        .check = Each<InputShapeIsNotNarrowed>,
        .compares_models = true,
    },
    {
        .id = "breaking/output-shape-changed",
        .summary = "An output has another shape.",
        .details = "Fires when both ranks are known and differ, or a dimension is known in both and differs. Known "
                   "against unknown is silent, so an output that follows its input's batch size is no second fault.",
        .help = "keep the old output, and give the new one another name",
        .check = Each<OutputShapeIsKept>,
        .compares_models = true,
    },
};

}  // namespace

RuleTable BreakingTensorSpecRules() { return kBreakingTensorSpecRules; }

}  // namespace modellint
