#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "engine/rule.h"
#include "model/graph_summary.h"
#include "model/model.h"
#include "rules/policy/applicability.h"

namespace modellint {
namespace {

constexpr Option<SignatureContracts> kPinnedSignatures{
    "signatures",
    "By name, each with `inputs`, `outputs`, both or neither: `serving_default: {inputs: {x: 'float32[?,4]'}}`."};

// The inputs or the outputs of one signature.
struct ContractSide {
  const std::string& signature;
  std::string_view noun;
  const PortList& list;
};

void CompareWithPinnedTensor(const ContractSide& side, const PortSpec& port, const TensorSpec& pinned, Reporter& out) {
  const TensorSpec& spec = port.spec;
  const bool pins_composite = pinned.encoding == TensorSpec::Encoding::kComposite;
  const bool type_fits = pins_composite ? spec.encoding == pinned.encoding : spec.dtype == BaseType(pinned.dtype);
  if (type_fits && (!pinned.shape.has_rank() || spec.shape == pinned.shape)) return;
  out.Add(type_fits ? port.shape_place : port.dtype_place, side.signature,
          "{} '{}' of signature '{}' is {}{}, but the policy pins {}{}", side.noun, port.key, side.signature,
          spec.ToString(), type_fits && !spec.shape.has_rank() ? " of unknown rank" : "", pinned.ToString(),
          pins_composite ? pinned.ShapeText() : "");
}

void CompareWithPinnedSide(const ContractSide& side, const TensorContracts& pinned, Reporter& out) {
  std::map<std::string_view, const PortSpec*> unpinned;
  for (const PortSpec& port : side.list.ports) unpinned[port.key] = &port;
  std::vector<std::string_view> missing;
  for (const auto& [key, contract] : pinned) {
    if (const auto found = unpinned.extract(key)) {
      CompareWithPinnedTensor(side, *found.mapped(), contract, out);
    } else {
      missing.push_back(key);
    }
  }
  if (missing.size() == 1 && unpinned.size() == 1) {
    const std::string_view key = unpinned.begin()->first;
    out.Add(side.list.place.Keyed(key), side.signature,
            "signature '{}' has the {} '{}' in the place of '{}', which the policy pins", side.signature, side.noun,
            key, missing.front());
    return;
  }
  for (const std::string_view key : missing) {
    out.Add(side.list.place.Keyed(key), side.signature, "signature '{}' lacks the {} '{}', which the policy pins",
            side.signature, side.noun, key);
  }
  for (const auto& entry : unpinned) {
    out.Add(side.list.place.Keyed(entry.first), side.signature,
            "signature '{}' has the {} '{}', which the policy does not list", side.signature, side.noun, entry.first);
  }
}

void CompareWithContracts(const GraphSummary& graph, const SignatureContracts& contracts, Reporter& out) {
  std::map<std::string_view, const SignatureSpec*> by_name;
  std::vector<std::string_view> present;
  for (const SignatureSpec& signature : graph.signatures) by_name[present.emplace_back(signature.name)] = &signature;
  std::ranges::sort(present);
  for (const auto& [name, contract] : contracts) {
    if (const SignatureSpec* signature = by_name[name]) {
      if (contract.inputs) CompareWithPinnedSide({name, "input", signature->inputs}, *contract.inputs, out);
      if (contract.outputs) CompareWithPinnedSide({name, "output", signature->outputs}, *contract.outputs, out);
      continue;
    }
    out.Add(graph.signatures_place.Keyed(name), name, "the policy pins signature '{}', but the model has {}{}", name,
            QuotedList(present), out.Suggest(name, present));
  }
}

void SignaturesKeepContracts(const Model& model, Reporter& out) {
  const SignatureContracts* contracts = out.Get(kPinnedSignatures);
  if (contracts == nullptr || !CanApplyPolicy(model, PolicyNeed::kSignatures, out)) return;
  const bool any_served = std::ranges::any_of(model.Graphs(), &GraphSummary::IsServed);
  for (const GraphSummary& graph : model.Graphs()) {
    if (!any_served || graph.IsServed()) CompareWithContracts(graph, *contracts, out);
  }
}

constexpr Rule kPolicySignatureRules[] = {
    {
        .id = "policy/signature",
        .summary = "A model's signature differs from the one that the policy pins.",
        .details =
            "A signature named in `signatures` is missing; or, where `inputs` or `outputs` is given, a key is "
            "missing or surplus, or a dtype or shape differs. `?` matches only a free dimension, `float32[]` is a "
            "scalar, `float32` leaves the shape free, and `composite` is a ragged or other composite tensor. Other "
            "signatures are free. Each meta graph tagged `serve` is compared, or all if none is. The subject is the "
            "signature's name. The rule is silent until its option is given.",
        .help = "export the pinned signature; if the change is meant, update the policy from `modellint inspect`",
        .check = SignaturesKeepContracts,
        .options = {kPinnedSignatures},
    },
};

}  // namespace

RuleTable PolicySignatureRules() { return kPolicySignatureRules; }

}  // namespace modellint
