#pragma once

#include <initializer_list>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "engine/options.h"
#include "engine/reporter.h"
#include "model/severity.h"

namespace modellint {

class Model;

using Check = void (*)(const Model&, Reporter&);

// Constant data and a function. The texts feed `explain`, the manual and SARIF; they may use Markdown's backquotes.
struct Rule {
  std::string_view id{};
  Severity severity = Severity::kError;  // When it is on and the config does not say.
  std::string_view summary{};            // One sentence: what is wrong.
  std::string_view details{};            // When exactly it fires, and what TensorFlow does with the fault.
  std::string_view help{};               // What to do: one line, in lower case, without a full stop.
  Check check = nullptr;                 // Null if all its findings come from Model::Faults, or are about a whole run.
  std::initializer_list<OptionSpec> options{};
  bool on_by_default = true;
  std::string_view takes_over{};     // A released rule that reported its faults. Waivers and baselines of that apply.
  bool reports_unreadable = false;   // Other rules may be silent because of its fault, so `--select` leaves it on.
  bool scans_values = false;         // Values are scanned for NaN only if such a rule is on.
  bool opens_values = false;         // Once it has an option, it needs ModelOptions::opens_values.
  bool compares_models = false;      // Runs in `diff`, which runs no other rules.
  const void* definition = nullptr;  // For the `check` of a rule that is made at run time.

  Severity DefaultSeverity() const { return on_by_default ? severity : Severity::kOff; }
  std::string_view family() const { return id.substr(0, id.find('/')); }
  // Whether `name` is its id or its family.
  bool GoesBy(std::string_view name) const { return name == id || name == family(); }
};

namespace internal {

template <typename View>
void VisitAll(void (*check)(const View&, Reporter&), const Model& model, Reporter& out) {
  for (const auto& view : View::AllIn(model)) {
    if constexpr (std::is_pointer_v<std::remove_cvref_t<decltype(view)>>) {
      check(*view, out);
    } else {
      check(view, out);
    }
  }
}

}  // namespace internal

// Calls `void Function(const View&, Reporter&)` for each View of a model: `.check = Each<RestoreOpExists>`.
// A view is any type with a static `AllIn(const Model&)` that gives a range of views or of pointers to them.
template <auto Function>
void Each(const Model& model, Reporter& out) {
  internal::VisitAll(Function, model, out);
}

// In the order in which they run.
using RuleList = std::vector<const Rule*>;

// The rules of one file.
using RuleTable = std::span<const Rule>;

}  // namespace modellint
