// A warm start as a whole: how much of the model it fills, and what of the checkpoint it leaves unread.

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/path.h"
#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/restore/missing_keys.h"
#include "rules/common/restore_tally.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

// Guesses the stored names of the missing tensors that are `chosen`, and gives their count.
template <typename Predicate>
size_t GuessMissing(const RestoreTally& tally, Predicate chosen, MissingKeys& keys) {
  size_t count = 0;
  for (const WantedTensor& tensor : tally.tensors) {
    if (tensor.stored != nullptr) {
      keys.AddFound(*tensor.stored);
    } else if (!tensor.is_restored && std::invoke(chosen, tensor)) {
      keys.AddMissing(tensor.key, tensor.shape);
      ++count;
    }
  }
  keys.Guess();
  return count;
}

std::string LargestUnrestored(const RestoreTally& tally) {
  std::vector<const WantedTensor*> lost;
  for (const WantedTensor& tensor : tally.tensors) {
    if (tensor.is_parameter && !tensor.is_restored) lost.push_back(&tensor);
  }
  std::ranges::stable_sort(lost, std::greater(), [](const WantedTensor* tensor) { return tensor->shape.Elements(); });
  std::vector<std::string_view> names;
  names.reserve(lost.size());
  for (const WantedTensor* tensor : lost)
    names.push_back(tensor->variable.empty() ? WithoutVariableValue(tensor->key) : tensor->variable);
  constexpr size_t kNamesShown = 3;
  return QuotedList(names, kNamesShown);
}

void ReportShare(const Model& model, const RestoreSource& source, const RestoreTally& tally, double least,
                 Reporter& out) {
  // Rounded down, so that it never reads as the share that was asked for.
  const double shown = std::floor(1000 * tally.restored / tally.parameters) / 10;
  Finding& finding =
      out.Add(InFile(model.source().file), NameOf(source.checkpoint.prefix()),
              "{} restores {}% of the parameters ({:.0f} of {:.0f}), but `min-restored` is {}%; it leaves out {}",
              source.Describe(), shown, tally.restored, tally.parameters, least, LargestUnrestored(tally));
  MissingKeys keys(source);
  const size_t missing = GuessMissing(tally, &WantedTensor::is_parameter, keys);
  for (size_t i = 0; i < missing && finding.fault.help.empty(); ++i) {
    if (!keys.SharedSuggestion(i).empty()) finding.fault.help = keys.Help(i);
  }
}

void EnoughIsRestored(const Model& model, Reporter& out) {
  for (const Restore& restore : model.options().restores) {
    if (!restore.min_restored) continue;
    const std::vector<RestoreSource>& sources = RestoreSource::AllIn(model);
    const auto source = std::ranges::find(sources, &restore, &RestoreSource::warm_start);
    if (source == sources.end() || !source->checkpoint.sound()) {
      out.CannotApply(fmt::format("nothing was compared with '{}'", restore.checkpoint));
    } else if (const Result<RestoreTally> tally = TallyRestore(model, *source); !tally) {
      out.CannotApply(tally.error().message);
    } else if (!tally->why_no_share.empty()) {
      out.CannotApply(tally->why_no_share);
    } else if (tally->percent() < *restore.min_restored) {
      ReportShare(model, *source, *tally, *restore.min_restored, out);
    }
  }
}

// Also those that the finding about a missing key names as what was meant.
std::unordered_set<std::string_view> NamesAccountedFor(const RestoreTally& tally, const RestoreSource& source) {
  std::unordered_set<std::string_view> names;
  for (const WantedTensor& tensor : tally.tensors) {
    if (tensor.stored != nullptr) names.insert(tensor.stored->name);
  }
  MissingKeys keys(source);
  const size_t missing = GuessMissing(tally, &WantedTensor::is_reported_if_missing, keys);
  for (size_t i = 0; i < missing; ++i) {
    if (const StoredTensor* meant = keys.Meant(i)) names.insert(meant->name);
  }
  return names;
}

void ReportSurplus(const Model& model, const RestoreSource& source, const RestoreTally& tally, Reporter& out) {
  const std::unordered_set<std::string_view> known = NamesAccountedFor(tally, source);
  const auto cause =
      CauseIn(model, {.before = source.Describe() + " holds ", .things = "tensors", .after = " that nothing reads"});
  for (const auto& [key, variable] : source.Parameters()) {
    if (known.contains(key) || known.contains(variable)) continue;
    const std::string_view path = WithoutVariableValue(key);
    const std::string_view name = variable.empty() ? path : variable;
    const StoredTensor& tensor = *source.checkpoint.Find(key);
    out.Add(InFile(model.source().file), name, "{} holds '{}' ({} {}), which nothing reads", source.Describe(), name,
            TypeName(tensor.dtype), tensor.shape().ToString())
        .Because(cause)
        .fault.aliases = {std::string(key), std::string(path)};
  }
}

void NothingIsLeftUnread(const Model& model, Reporter& out) {
  if (model.options().restores.empty()) return;
  for (const RestoreSource& source : RestoreSource::AllIn(model)) {
    if (source.warm_start == nullptr || !source.checkpoint.sound()) continue;
    // That such a checkpoint is of no use at all has been reported.
    const bool lacks_objects = source.checkpoint.object_graph() == nullptr && !source.crosses_formats;
    if (lacks_objects && std::ranges::any_of(Program::AllIn(model), &Program::is_object_based)) continue;
    if (const Result<RestoreTally> tally = TallyRestore(model, source)) ReportSurplus(model, source, *tally, out);
  }
}

constexpr Rule kSaverShareRules[] = {
    {
        .id = "saver/min-restored",
        .severity = Severity::kError,
        .summary = "A warm start restores a smaller share of the model than `min-restored` asks for.",
        .details =
            "The share is by parameters: the values of the model's variables, without counters and the state of "
            "optimizers and metrics. A variable counts as restored if the checkpoint holds it in a shape and dtype "
            "that the loader takes, also if `may-differ` matches it. One that the graph's saver leaves out does not. "
            "A share that equals the bound passes. The subject is the last name of the checkpoint's path. The rule is "
            "silent unless an entry of `restores` has `min-restored`.",
        .help = "use a checkpoint of this architecture, map the names with `rename`, or lower `min-restored`",
        .check = EnoughIsRestored,
    },
    {
        .id = "saver/surplus-tensor",
        .severity = Severity::kNote,
        .summary = "The checkpoint of a warm start holds parameters that the model does not read.",
        .details =
            "With `restores` or `--checkpoint`, a stored parameter is paired with nothing in the model. That is as it "
            "should be for the head of a pretrained model, and a mistake for layers that the model was meant to have. "
            "Counters and the state of optimizers and metrics are not listed, nor is a tensor that the finding about "
            "a missing one names as what was meant. The subject is the variable's name, or else the key. Those of one "
            "checkpoint are shown as one finding, whose `subjects` in the JSON report has them all.",
        .help = "if the model is meant to do without, waive this; `--format json` lists each tensor",
        .check = NothingIsLeftUnread,
    },
};

}  // namespace

RuleTable SaverShareRules() { return kSaverShareRules; }

}  // namespace modellint
