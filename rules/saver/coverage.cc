// Variables that a restore leaves without a value.
#include <string_view>
#include <unordered_set>
#include <vector>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/restore/saver.h"
#include "formats/tensorflow/restore/unrestored.h"
#include "formats/tensorflow/restore/variables.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

void SaverCoversVariables(const Saver& saver, Reporter& out) {
  if (!saver.sound() || !saver.restoring) return;
  const Program& program = *saver.program;
  std::unordered_set<const Node*> settled;
  if (out.IsOn("saver/never-restored")) {
    for (const UnrestoredVariable& variable : UnrestoredVariablesOf(program)) settled.insert(variable.node);
  }
  for (const Variable& variable : Variable::AllIn(program)) {
    if (!variable.global || variable.node == nullptr || saver.restoring->Contains(*variable.node)) continue;
    if (program.model().IsBroken(*variable.def) || !settled.insert(variable.node).second) continue;
    out.Add(variable.node->place().Field("name"), variable.name(),
            "the saver leaves out variable '{}', so a restore succeeds without giving it a value", variable.name())
        .Because(CauseIn(program.model(), {.before = "the saver leaves out ",
                                           .things = "variables",
                                           .after = ", so a restore succeeds without giving them values"}));
  }
}

// When one cause leaves all of them out.
void ReportUnrestoredTogether(const Program& program, const std::vector<UnrestoredVariable>& unrestored,
                              Reporter& out) {
  std::vector<std::string_view> names;
  names.reserve(unrestored.size());
  for (const UnrestoredVariable& variable : unrestored) names.emplace_back(variable.node->name());
  const UnrestoredVariable& first = unrestored.front();
  const bool has_saver = Saver::Of(program) != nullptr;
  Finding& finding = out.Add(first.node->place().Field("name"), first.node->name(),
                             "{}nothing restores {} {}: the model loads, and then requests to signature '{}' fail",
                             has_saver ? "" : "there is no saver_def, so ",
                             names.size() == 1 ? "variable" : "the variables", QuotedList(names, 3), first.signature);
  if (has_saver) {
    finding.Help(
        "write a Keras 3 model with `model.export()`, not `tf.saved_model.save`; assign any other variable to "
        "an attribute of the saved object");
  } else {
    finding.Help("export the model again, and keep its saver_def");
  }
}

void ServedVariablesAreRestored(const Program& program, Reporter& out) {
  std::vector<UnrestoredVariable> unrestored = UnrestoredVariablesOf(program);
  std::erase_if(unrestored, [&](const auto& variable) { return program.model().IsBroken(variable.node->def()); });
  if (unrestored.empty()) return;
  if (program.is_object_based() || Saver::Of(program) == nullptr) {
    return ReportUnrestoredTogether(program, unrestored, out);
  }
  for (const auto& [node, signature] : unrestored) {
    out.Add(node->place().Field("name"), node->name(),
            "nothing restores variable '{}': the model loads, and then requests to signature '{}' fail", node->name(),
            signature)
        .Because(
            CauseIn(program.model(),
                    {.before = "nothing restores ",
                     .things = "variables",
                     .after = fmt::format(": the model loads, and then requests to signature '{}' fail", signature)}));
  }
}

constexpr Rule kSaverCoverageRules[] = {
    {
        .id = "saver/uncovered-variable",
        .severity = Severity::kWarning,
        .summary = "The saver leaves out a global variable.",
        .details = "A member of the collection `variables` is no ancestor of the restore op, so a restore succeeds "
                   "without it. This happens when the saver is built before the variable, such as an optimizer's slot. "
                   "It can also be deliberate, through `var_list`.",
        .help = "build the saver after all variables, or make those that it need not save local variables",
        .check = Each<SaverCoversVariables>,
    },
    {
        .id = "saver/never-restored",
        .severity = Severity::kError,
        .summary = "A signature reads a variable that never gets a value.",
        .details =
            "Neither the restore op nor the init op of a SavedModel reaches the variable, and no signature assigns "
            "it. The model loads, in TensorFlow Serving too, and the first request fails. A Keras 3 model saved "
            "with `tf.saved_model.save` rather than `model.export()` has this fault. Without a SaverDef, the "
            "collection `variables` counts as restored.",
        .help = "include the variable in the saver, or initialize it in the model's main op",
        .check = Each<ServedVariablesAreRestored>,
    },
};

}  // namespace

RuleTable SaverCoverageRules() { return kSaverCoverageRules; }

}  // namespace modellint
