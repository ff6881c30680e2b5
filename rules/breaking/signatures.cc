#include <set>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "engine/rule.h"
#include "model/comparison.h"

namespace modellint {
namespace {

// The names of `items` that `others` lacks, sorted.
template <typename Item>
std::vector<std::string_view> NamesMissingFrom(const std::vector<Item>& items, const std::vector<Item>& others,
                                               std::string Item::*name) {
  std::set<std::string_view> names;
  for (const Item& item : items) names.insert(item.*name);
  for (const Item& other : others) names.erase(other.*name);
  return {names.begin(), names.end()};
}

std::vector<std::string_view> KeysMissingFrom(const PortList& list, const PortList& other) {
  return NamesMissingFrom(list.ports, other.ports, &PortSpec::key);
}

std::string LikelyRename(std::string_view old_name, const std::vector<std::string_view>& new_names) {
  constexpr size_t kMostCandidates = 100;
  NearestName nearest(old_name, /*however_far=*/true);
  for (size_t i = 0; i < new_names.size() && i < kMostCandidates; ++i) nearest.Consider(new_names[i]);
  return nearest.best() ? fmt::format("; was it renamed to '{}'?", *nearest.best()) : "";
}

std::string TagSetText(const GraphSummary& graph) { return fmt::format("{{{}}}", fmt::join(graph.tags, ", ")); }

void TagSetIsKept(const GraphPair& pair, Reporter& out) {
  if (pair.after != nullptr) return;
  std::vector<std::string> current;
  for (const GraphSummary& graph : pair.model.Graphs()) current.push_back(TagSetText(graph));
  constexpr size_t kTagSetsShown = 5;
  if (current.size() > kTagSetsShown + 1) {
    current[kTagSetsShown] = fmt::format("{} more", current.size() - kTagSetsShown);
    current.resize(kTagSetsShown + 1);
  }
  const std::string tags = TagSetText(pair.before);
  out.Add(InFile(pair.model.source().file), tags,
          "no meta graph has the tags {} any more, so loading by them fails; {}", tags,
          current.empty() ? "the new model has none" : fmt::format("there is {}", fmt::join(current, " and ")));
}

void SignatureIsKept(const GraphPair& pair, Reporter& out) {
  if (pair.after == nullptr) return;
  const auto added = NamesMissingFrom(pair.after->signatures, pair.before.signatures, &SignatureSpec::name);
  for (const std::string_view name :
       NamesMissingFrom(pair.before.signatures, pair.after->signatures, &SignatureSpec::name)) {
    out.Add(pair.after->signatures_place, name, "signature '{}' is gone, so requests for it fail{}", name,
            LikelyRename(name, added));
  }
}

void NoInputIsAdded(const SignaturePair& pair, Reporter& out) {
  if (!KeysMissingFrom(pair.before.inputs, pair.after.inputs).empty()) return;
  PortList required = pair.after.inputs;
  std::erase_if(required.ports, [](const PortSpec& input) { return input.has_default; });
  for (const std::string_view key : KeysMissingFrom(required, pair.before.inputs)) {
    out.Add(required.place.Keyed(key), fmt::format("{}:{}", pair.after.name, key),
            "{} needs a new input '{}', which old requests do not send", DescribeSignature(pair.after.name), key);
  }
}

void InputsAreKept(const SignaturePair& pair, Reporter& out) {
  const auto added = KeysMissingFrom(pair.after.inputs, pair.before.inputs);
  for (const std::string_view key : KeysMissingFrom(pair.before.inputs, pair.after.inputs)) {
    out.Add(pair.after.inputs.place, fmt::format("{}:{}", pair.after.name, key),
            "{} no longer takes the input '{}', so old requests fail{}", DescribeSignature(pair.after.name), key,
            LikelyRename(key, added));
  }
}

void OutputsAreKept(const SignaturePair& pair, Reporter& out) {
  const auto added = KeysMissingFrom(pair.after.outputs, pair.before.outputs);
  for (const std::string_view key : KeysMissingFrom(pair.before.outputs, pair.after.outputs)) {
    out.Add(pair.after.outputs.place, fmt::format("{}:{}", pair.after.name, key),
            "{} no longer gives the output '{}', so clients that read it fail{}", DescribeSignature(pair.after.name),
            key, LikelyRename(key, added));
  }
}

constexpr Rule kBreakingSignatureRules[] = {
    {
        .id = "breaking/tags-removed",
        .summary = "A tag set of the old model is not one of the new model.",
        .details = "A loader wants a meta graph with exactly the tags that it asks for, so adding a tag breaks it as "
                   "much as removing one. The signatures of that meta graph are not compared.",
        .help = "export with the old tags too, or change every loader first",
        .check = Each<TagSetIsKept>,
        .compares_models = true,
    },
    {
        .id = "breaking/signature-removed",
        .summary = "A serving signature of the old model is gone.",
        .details = "Signatures are paired by name. The init and train signatures do not count.",
        .help = "export the old signature too, until no client calls it",
        .check = Each<SignatureIsKept>,
        .compares_models = true,
    },
    {
        .id = "breaking/input-added",
        .summary = "A signature needs an input that old requests do not send.",
        .details = "Silent if the signature's `defaults` has a value for the input. If an input was removed as well, "
                   "`breaking/input-removed` reports the two as one likely rename.",
        .help = "give the input a default value, or offer it in a new signature",
        .check = Each<NoInputIsAdded>,
        .compares_models = true,
    },
    {
        .id = "breaking/input-removed",
        .summary = "A signature no longer takes an input that old requests send.",
        .details = "Inputs are paired by key; the tensor behind a key may change. TensorFlow refuses a request with a "
                   "key that the signature lacks. A new key is named as the likely rename.",
        .help = "keep the old input's name, or offer the new form in a new signature",
        .check = Each<InputsAreKept>,
        .compares_models = true,
    },
    {
        .id = "breaking/output-removed",
        .summary = "A signature no longer gives one of its outputs.",
        .details = "Outputs are paired by key. A request that names the missing one fails. Added outputs are fine.",
        .help = "keep the old output beside the new ones",
        .check = Each<OutputsAreKept>,
        .compares_models = true,
    },
};

}  // namespace

RuleTable BreakingSignatureRules() { return kBreakingSignatureRules; }

}  // namespace modellint
