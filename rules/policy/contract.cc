#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/signatures.h"
#include "model/tensor_spec.h"

namespace modellint {
namespace {

// As the config spells it: "float32[?,4]".
std::string ContractText(const TensorContract& contract) {
  const bool is_composite = contract.type == tensorflow::DT_INVALID;
  std::string shape = contract.shape ? contract.shape->ToString() : "";
  std::erase(shape, ' ');
  return (is_composite ? std::string(kCompositeContract) : TypeName(contract.type)) + shape;
}

// The inputs or the outputs of one signature.
struct ContractSide {
  const std::string& signature;
  const tensorflow::SignatureDef& def;
  std::string_view noun;
  std::string_view field;

  Place PlaceOf(std::string_view key) const { return At(def).Key(field, key); }
};

void CompareWithPinnedTensor(const ContractSide& side, std::string_view key, const tensorflow::TensorInfo& info,
                             const TensorContract& pinned, Reporter& out) {
  const TensorSpec spec = SpecOf(info);
  const bool type_fits =
      pinned.type == tensorflow::DT_INVALID ? info.has_composite_tensor() : spec.dtype == BaseType(pinned.type);
  if (type_fits && (!pinned.shape || spec.shape == *pinned.shape)) return;
  const std::string actual = spec.ToString() + (type_fits && !spec.shape.has_rank() ? " of unknown rank" : "");
  out.Add(side.PlaceOf(key).Field(type_fits ? "tensor_shape" : "dtype"), side.signature,
          "{} '{}' of signature '{}' is {}, but the policy pins {}", side.noun, key, side.signature, actual,
          ContractText(pinned));
}

template <typename Entries>
void CompareWithPinnedSide(const ContractSide& side, const Entries& entries, const TensorContracts& pinned,
                           Reporter& out) {
  std::map<std::string_view, const tensorflow::TensorInfo*> unpinned;
  for (const auto& entry : entries) unpinned[entry.key()] = &entry.value();
  std::vector<std::string_view> missing;
  for (const auto& [key, contract] : pinned) {
    if (const auto found = unpinned.extract(key)) {
      CompareWithPinnedTensor(side, key, *found.mapped(), contract, out);
    } else {
      missing.push_back(key);
    }
  }
  if (missing.size() == 1 && unpinned.size() == 1) {
    const std::string_view key = unpinned.begin()->first;
    out.Add(side.PlaceOf(key), side.signature,
            "signature '{}' has the {} '{}' in the place of '{}', which the policy pins", side.signature, side.noun,
            key, missing.front());
    return;
  }
  for (const std::string_view key : missing) {
    out.Add(side.PlaceOf(key), side.signature, "signature '{}' lacks the {} '{}', which the policy pins",
            side.signature, side.noun, key);
  }
  for (const auto& entry : unpinned) {
    out.Add(side.PlaceOf(entry.first), side.signature, "signature '{}' has the {} '{}', which the policy does not list",
            side.signature, side.noun, entry.first);
  }
}

void CompareWithContracts(const tensorflow::MetaGraphDef& meta_graph, const SignatureContracts& contracts,
                          Reporter& out) {
  for (const auto& [name, contract] : contracts) {
    if (const tensorflow::SignatureDef* def = Lookup(meta_graph.signature_def(), name)) {
      if (contract.inputs) CompareWithPinnedSide({name, *def, "input", "inputs"}, def->inputs(), *contract.inputs, out);
      if (contract.outputs)
        CompareWithPinnedSide({name, *def, "output", "outputs"}, def->outputs(), *contract.outputs, out);
      continue;
    }
    std::vector<std::string_view> present;
    for (const auto& entry : meta_graph.signature_def()) {
      if (entry.key() != kInitSignature && entry.key() != kTrainSignature) present.emplace_back(entry.key());
    }
    std::ranges::sort(present);
    out.Add(At(meta_graph).Key("signature_def", name), name, "the policy pins signature '{}', but the model has {}{}",
            name, QuotedList(present), out.Suggest(name, present));
  }
}

void SignaturesKeepContracts(const Model& model, Reporter& out) {
  const auto* contracts = out.options().Get<SignatureContracts>("signatures");
  const auto* saved_model = model.As<tensorflow::SavedModel>();
  if (contracts == nullptr || saved_model == nullptr) return;
  const auto is_served = [](const tensorflow::MetaGraphDef& meta_graph) { return HasTag(meta_graph, "serve"); };
  const bool any_served = std::any_of(saved_model->meta_graphs().begin(), saved_model->meta_graphs().end(), is_served);
  for (const tensorflow::MetaGraphDef& meta_graph : saved_model->meta_graphs()) {
    if (!any_served || is_served(meta_graph)) CompareWithContracts(meta_graph, *contracts, out);
  }
}

constexpr auto kPinnedSignatureOptions = std::to_array<OptionSpec>({
    {"signatures", OptionSpec::Type::kSignatures,
     "By name, each with `inputs`, `outputs`, both or neither: `serving_default: {inputs: {x: 'float32[?,4]'}}`."},
});

constexpr Rule kPolicySignatureRules[] = {
    {
        .id = "policy/signature",
        .summary = "A SavedModel's signature differs from the one that the policy pins.",
        .details =
            "A signature named in `signatures` is missing; or, where `inputs` or `outputs` is given, a key is "
            "missing or surplus, or a dtype or shape differs. `?` matches only a free dimension, `float32[]` is a "
            "scalar, `float32` leaves the shape free, and `composite` is a ragged or other composite tensor. Other "
            "signatures are free. Each meta graph tagged `serve` is compared, or all if none is. The subject is the "
            "signature's name. The rule is silent until its option is given.",
        .help = "export the pinned signature; if the change is meant, update the policy from `modellint inspect`",
        .check = SignaturesKeepContracts,
        .options = kPinnedSignatureOptions,
    },
};

}  // namespace

RuleTable PolicySignatureRules() { return kPolicySignatureRules; }

}  // namespace modellint
