#include "formats/keras/config/loader.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"

namespace modellint {
namespace {

constexpr auto kKerasFaultRules = std::to_array<std::string_view>({
    "keras/wrong-ending",
    "keras/bad-config",
    "keras/unknown-class",
    "keras/unknown-argument",
    "keras/bad-argument",
    "graph/duplicate-node",
    "graph/dangling-input",
    "graph/cycle",
    "shape/operand-mismatch",
    "keras/weight-count",
    "keras/weight-shape",
    "model/asset-missing",
    "keras/custom-object",
    "keras/compile-config",
    "keras/unused-weights",
    "keras/optimizer-state",
});

bool IsRefusal(KerasFault kind) { return kind < KerasFault::kCustomObject; }

bool IsOfWeights(KerasFault kind) {
  return kind == KerasFault::kWeightCount || kind == KerasFault::kWeightShape || kind >= KerasFault::kUnusedWeights;
}

// The faults of weights and assets do not follow from each other.
KerasFault StageOf(KerasFault kind) { return std::min(kind, KerasFault::kWeightCount); }

}  // namespace

KerasLoader::KerasLoader(Setup setup)
    : setup_(std::move(setup)),
      release_(KerasRelease::Nearest(setup_.version)),
      knows_names_(KerasRelease::Named(setup_.version) != nullptr),
      name_(knows_names_ ? fmt::format("Keras {}", release_.name()) : "Keras") {}

void KerasLoader::Report(KerasFault kind, std::string subject, std::string message, std::string help) {
  if (compiling_ && IsRefusal(kind)) {
    kind = KerasFault::kCompileConfig;
    help.clear();
  }
  has_errors_ = has_errors_ || IsRefusal(kind);
  const auto [entry, is_new] = index_.try_emplace({kind, subject}, found_.size());
  if (is_new) {
    const bool is_in_weights = IsOfWeights(kind) && !setup_.weights_file.empty();
    found_.push_back({kind,
                      {InFile(is_in_weights ? setup_.weights_file : setup_.file), std::move(subject),
                       std::move(message), std::move(help)}});
  } else {
    ++found_[entry->second].repeats;
  }
}

RuleFault KerasLoader::Finish(const Found& found) {
  RuleFault result{kKerasFaultRules.at(static_cast<size_t>(found.kind)), found.fault};
  if (found.repeats > 0) result.fault.message += fmt::format(" (and {})", Counted(found.repeats, "more use"));
  return result;
}

std::vector<RuleFault> KerasLoader::Errors() const {
  if (!has_errors_) return {};
  const KerasFault first = StageOf(std::ranges::min_element(found_, {}, &Found::kind)->kind);
  std::vector<RuleFault> errors;
  for (const Found& found : found_) {
    if (IsRefusal(found.kind) && StageOf(found.kind) == first) errors.push_back(Finish(found));
  }
  return errors;
}

std::vector<RuleFault> KerasLoader::Warnings() const {
  std::vector<RuleFault> warnings;
  for (const Found& found : found_) {
    // What the user must supply is worth knowing whatever else is wrong.
    if (!has_errors_ || found.kind == KerasFault::kCustomObject) warnings.push_back(Finish(found));
  }
  return warnings;
}

}  // namespace modellint
