// Whether a checkpoint holds what a graph reads from it.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include <vector>

#include "engine/rule.h"
#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/restore/missing_keys.h"
#include "formats/tensorflow/restore/restore_plan.h"
#include "formats/tensorflow/restore/restore_source.h"
#include "formats/tensorflow/tensorflow.h"
#include "rules/common/restore_tally.h"
#include "rules/common/shape_causes.h"
#include "rules/common/shared_causes.h"
#include "rules/saver/warm_start.h"

namespace modellint {
namespace {

// "'a'", or "'a' (renamed from 'b')".
std::string DescribeNeededKey(const NeededTensor& need, std::string_view stored_key) {
  return stored_key == need.key ? fmt::format("'{}'", need.key)
                                : fmt::format("'{}' (renamed from '{}')", stored_key, need.key);
}

void ReportMissingKeys(const RestorePlan& plan, Reporter& out) {
  const RestoreSource& source = plan.source;
  MissingKeys keys(source);
  std::vector<const NeededTensor*> missing;
  std::unordered_set<std::string_view> seen;
  for (const NeededTensor& need : plan.needs) {
    if (const StoredTensor* tensor = source.checkpoint.Find(source.StoredKey(need.key))) {
      keys.AddFound(*tensor);
    } else if (!source.MayDiffer(need.key) && seen.insert(need.key).second) {
      missing.push_back(&need);
      keys.AddMissing(std::string(need.key), need.shape);
    }
  }
  keys.Guess();
  const Severity ceiling = CeilingOfUnrestored(plan.program.model(), source);
  for (size_t i = 0; i < missing.size(); ++i) {
    const NeededTensor& need = *missing[i];
    const std::string shared = keys.SharedSuggestion(i);
    out.Add(need.node->place().Field("name"), need.key, "the graph restores {}, which is not in {}{}",
            DescribeNeededKey(need, source.StoredKey(need.key)), source.Describe(), keys.Suggestion(i))
        .Because(CauseIn(need.node->graph().program().model(),
                         {.before = "the graph restores ",
                          .things = "tensors",
                          .after = fmt::format(" that are not in {}{}", source.Describe(), shared),
                          .least = shared.empty() ? kManyFaults : 2}))
        .AtMost(ceiling)
        .fault.help = keys.Help(i);
  }
}

// A clean report must not read as "it will restore" when nothing was compared.
void NoteIdleWarmStarts(const Model& model, Reporter& out) {
  for (const RestoreSource& source : RestoreSource::AllIn(model)) {
    if (source.warm_start == nullptr || !source.checkpoint.sound() || &source.checkpoint == &Checkpoint::Of(model))
      continue;
    out.Add(InFile(model.source().file), source.checkpoint.prefix(), "{}, so nothing was compared with {}",
            Program::AllIn(model).empty() ? "there are no weights here" : "the graph restores no variables",
            source.Describe())
        .Help("name the .meta file or the SavedModel that is to be restored")
        .AtMost(Severity::kNote);
  }
}

void RestoredKeysExist(const Model& model, Reporter& out) {
  if (IsRestoredByItsWeights(model)) return ReportWeightsNotStored(model, out);
  const std::vector<RestorePlan>& plans = RestorePlan::AllIn(model);
  const bool idle = std::ranges::all_of(plans, [](const RestorePlan& plan) { return plan.needs.empty(); }) &&
                    std::ranges::none_of(Program::AllIn(model), &Program::is_object_based);
  if (idle && !model.document_fault() && model.FileFaults().empty() && !model.HasBrokenParts())
    NoteIdleWarmStarts(model, out);
  for (const RestorePlan& plan : plans) ReportMissingKeys(plan, out);
}

std::optional<std::string> RestoreProblem(const NeededTensor& need, const StoredTensor& stored) {
  if (IsDefinedType(need.dtype) && BaseType(need.dtype) != stored.dtype) {
    return fmt::format("as {}, but the graph reads it as {}", TypeName(stored.dtype), TypeName(need.dtype));
  }
  if (need.shape.CompatibleWith(stored.shape())) return std::nullopt;
  return fmt::format(
      "with the shape {}, but {} {}", stored.shape().ToString(),
      need.sliced ? "the graph reads slices of" : fmt::format("variable '{}' has the shape", need.node->name()),
      need.shape.ToString());
}

// All tensors of one changed type, or a resized variable with its optimizer's slots.
std::string SharedRestoreProblem(const NeededTensor& need, const StoredTensor& stored) {
  if (IsDefinedType(need.dtype) && BaseType(need.dtype) != stored.dtype) {
    return fmt::format(" as {}, but the graph reads them as {}", TypeName(stored.dtype), TypeName(need.dtype));
  }
  return fmt::format(" with the shape {}, but the graph needs {}", stored.shape().ToString(), need.shape.ToString());
}

void RestoredTensorsFit(const RestorePlan& plan, Reporter& out) {
  const RestoreSource& source = plan.source;
  const Severity ceiling = CeilingOfUnrestored(plan.program.model(), source);
  std::unordered_set<std::string_view> reported;
  ShapeCauses causes;
  for (const NeededTensor& need : plan.needs) {
    if (need.v1_op != nullptr && !source.checkpoint.is_v1()) {
      out.Add(need.v1_op->place().Field("op"), need.v1_op->op(),
              "the graph restores with {}, which reads only V1 files, but {} is in the V2 format", need.v1_op->op(),
              source.Describe())
          .Help("build a new saver, whose RestoreV2 reads both formats");
      return;
    }
    const StoredTensor* stored = source.checkpoint.Find(source.StoredKey(need.key));
    const auto problem = stored != nullptr ? RestoreProblem(need, *stored) : std::nullopt;
    if (!problem || source.MayDiffer(need.key) || !reported.insert(need.key).second) continue;
    Finding& finding = out.Add(need.node->place().Field("name"), need.key, "{} holds {} {}", source.Describe(),
                               DescribeNeededKey(need, stored->name), *problem);
    finding.Because(CauseIn(
        need.node->graph().program().model(),
        {.before = source.Describe() + " holds ", .things = "tensors", .after = SharedRestoreProblem(need, *stored)}));
    if (source.warm_start != nullptr) finding.Help("{}", kMayDifferHelp);
    causes.Add(finding.AtMost(ceiling), need.shape, stored->shape());
  }
  causes.Assign(plan.program.model(), source.Describe());
}

void RestoredValuesFit(const Model& model, Reporter& out) {
  ReportWeightsStoredOtherwise(model, out);
  Each<RestoredTensorsFit>(model, out);
}

// A model of TensorFlow's has these among its own file faults.
void RestoredFilesCanBeRead(const Model& model, Reporter& out) {
  if (model.source().format == &kTensorFlowFormat) return;
  for (const Checkpoint* checkpoint : CheckpointsOf(model)) {
    for (FileFault found : checkpoint->file_faults()) {
      found.fault.message = fmt::format("'{}' cannot be restored from: {}", checkpoint->prefix(), found.fault.message);
      out.Add(std::move(found.fault));
    }
  }
}

constexpr Rule kSaverRestoreRules[] = {
    {
        .id = "saver/missing-key",
        .severity = Severity::kError,
        .summary = "The graph restores a tensor that the checkpoint lacks.",
        .details = "A name that the saver's restore ops read is no key of the checkpoint, so the restore fails with "
                   "`NotFoundError`. With `restores` or `--checkpoint`, the graph is "
                   "compared with that checkpoint instead of its own, and one without a saver goes by its variables' "
                   "names; if it has none, a note says that nothing was compared. A model without a graph, such as a "
                   "safetensors file, needs each of its own tensors but the optimizer's.",
        .help = "use the checkpoint that was saved with this graph, or map the names with `Saver(var_list={...})`",
        .check = RestoredKeysExist,
    },
    {
        .id = "saver/restore-mismatch",
        .severity = Severity::kError,
        .summary = "The checkpoint holds a tensor in another dtype or shape than the graph restores.",
        .details =
            "The stored dtype is not the restore op's; the stored shape is not that of the variable, or the full "
            "shape of its slices; or `Restore` and `RestoreSlice` ops meet V2 files. TensorFlow refuses these, "
            "except that a resource variable silently takes the wrong shape. `restores` and `--checkpoint` "
            "choose another checkpoint to compare with. The loaders of other formats cast, so for their models another "
            "dtype is a warning.",
        .help = "use the checkpoint that was saved with this graph, or leave the variable out of the restore",
        .check = RestoredValuesFit,
    },
    {
        .id = "saver/unreadable-weights",
        .severity = Severity::kError,
        .summary = "The weights that a file of weights is to be restored from cannot be read.",
        .details =
            "What `restores` or `--checkpoint` names is damaged or incomplete, or is a folder of several models, "
            "so nothing is compared. Where the model to restore is TensorFlow's, the `file` rules say this.",
        .help = "run `modellint check` on that file for all its faults",
        .check = RestoredFilesCanBeRead,
        .reports_unreadable = true,
    },
};

}  // namespace

RuleTable SaverRestoreRules() { return kSaverRestoreRules; }

}  // namespace modellint
