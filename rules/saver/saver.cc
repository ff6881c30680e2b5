// The SaverDef itself.
#include "formats/tensorflow/restore/saver.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <string_view>

#include "engine/rule.h"
#include "rules/common/lost_scopes.h"
#include "rules/common/shared_causes.h"
#include "rules/common/variable_names.h"

namespace modellint {
namespace {

void SaverNamesResolve(const Saver& saver, Reporter& out) {
  const tensorflow::SaverDef& def = saver.def;
  if (def.filename_tensor_name().empty() && def.save_tensor_name().empty() && def.restore_op_name().empty()) {
    out.Add(At(def), "saver_def", "the saver has no filename_tensor_name, save_tensor_name or restore_op_name");
    return;
  }
  const auto check = [&](std::string_view field, const std::string& name, bool is_tensor) {
    if (name.empty()) {
      out.Add(At(def).Field(field), field, "the saver's {} is empty", field);
    } else if (saver.program != nullptr) {
      const auto problem = GraphElementProblem(saver.program->top(), name, is_tensor, out);
      if (!problem) return;
      Finding& finding = out.Add(At(def).Field(field), field, "the saver's {} {}", field, *problem);
      const std::string_view scope = LostScopeOf(*saver.program, name);
      if (scope.empty()) return;
      finding.Because(CauseIn(
          saver.program->model(),
          {.things = "names",
           .after = fmt::format(" of the saver are in the scope '{}', of which the graph has no node", scope)}));
    }
  };
  check("filename_tensor_name", def.filename_tensor_name(), true);
  check("save_tensor_name", def.save_tensor_name(), true);
  check("restore_op_name", def.restore_op_name(), false);
}

bool ReachesBrokenNode(const Model& model, const Reach& reach) {
  return model.HasBrokenParts() &&
         std::ranges::any_of(reach.nodes(), [&](const Node* node) { return model.IsBroken(node->def()); });
}

void SaverTargetsUseFilename(const Saver& saver, Reporter& out) {
  if (!saver.saving || !saver.restoring || saver.sound()) return;
  const Model& model = saver.program->model();
  if (ReachesBrokenNode(model, *saver.saving) || ReachesBrokenNode(model, *saver.restoring)) return;
  const tensorflow::SaverDef& def = saver.def;
  if (saver.UsesFilename(saver.save, *saver.saving)) {
    out.Add(At(def).Field("restore_op_name"), "restore_op_name",
            "the restore op '{}' does not depend on the file name '{}', so a restore reads nothing",
            def.restore_op_name(), def.filename_tensor_name());
  } else if (saver.UsesFilename(saver.restore, *saver.restoring)) {
    out.Add(At(def).Field("save_tensor_name"), "save_tensor_name",
            "the save tensor '{}' is not computed from the file name '{}', so a save writes nothing",
            def.save_tensor_name(), def.filename_tensor_name());
  } else {
    out.Add(At(def).Field("filename_tensor_name"), "filename_tensor_name",
            "the file name tensor '{}' feeds neither the save tensor '{}' nor the restore op '{}'",
            def.filename_tensor_name(), def.save_tensor_name(), def.restore_op_name());
  }
}

void SaverValuesAreValid(const Saver& saver, Reporter& out) {
  const tensorflow::SaverDef& def = saver.def;
  if (def.max_to_keep() < 0) {
    out.Add(At(def).Field("max_to_keep"), "max_to_keep",
            "the saver's max_to_keep is {}, so every checkpoint is deleted as soon as it is saved", def.max_to_keep())
        .Help("use 0 to keep all checkpoints, or the number to keep");
  }
  if (const float hours = def.keep_checkpoint_every_n_hours(); hours < 0 || std::isnan(hours)) {
    out.Add(At(def).Field("keep_checkpoint_every_n_hours"), "keep_checkpoint_every_n_hours",
            "the saver's keep_checkpoint_every_n_hours is {}, which is no length of time", hours)
        .Help("use a positive number of hours; Python's default is 10000");
  }
  if (!tensorflow::SaverDef::CheckpointFormatVersion_IsValid(def.version())) {
    out.Add(At(def).Field("version"), "version",
            "the saver's version is {}, which is none of LEGACY (0), V1 (1) and V2 (2)",
            static_cast<int>(def.version()))
        .Help("use V2, unless the graph saves with Save or SaveSlices");
  }
}

void SaverRetentionWorks(const Saver& saver, Reporter& out) {
  if (saver.def.max_to_keep() <= 0 || saver.def.keep_checkpoint_every_n_hours() != 0) return;
  out.Add(At(saver.def).Field("max_to_keep"), "max_to_keep",
          "the saver's max_to_keep is {}, but with keep_checkpoint_every_n_hours at 0 no checkpoint is ever deleted",
          saver.def.max_to_keep());
}

void SaverFormatFitsGraph(const Saver& saver, Reporter& out) {
  if (!saver.sound()) return;
  const tensorflow::SaverDef& def = saver.def;
  const Reach saving(*saver.program, std::array{saver.save}, {.enter_functions = true});
  const auto reaches = [&](std::string_view op) { return std::ranges::count(saving.nodes(), op, &Node::op) > 0; };
  if (def.version() == tensorflow::SaverDef::V2 && (reaches("Save") || reaches("SaveSlices"))) {
    out.Add(At(def).Field("version"), "version",
            "the saver's version is V2, but the graph writes V1 files, so old checkpoints are not deleted")
        .Help("set the version to V1, or build the saver again");
  } else if ((def.version() == tensorflow::SaverDef::V1 || def.version() == tensorflow::SaverDef::LEGACY) &&
             reaches("SaveV2")) {
    out.Add(At(def).Field("version"), "version",
            "the saver's version is {}, but the graph writes V2 files, so old checkpoints are not deleted",
            def.version() == tensorflow::SaverDef::V1 ? "V1" : "LEGACY")
        .Help("set the version to V2");
  }
  if (def.sharded() && !reaches("ShardedFilename") && !ReachesBrokenNode(saver.program->model(), saving)) {
    out.Add(At(def).Field("sharded"), "sharded",
            "the saver claims to be sharded, but the graph saves to a single file");
  }
}

constexpr Rule kSaverDefRules[] = {
    {
        .id = "saver/unresolved-name",
        .severity = Severity::kError,
        .summary = "A SaverDef names a tensor or op that the graph lacks.",
        .details = "`filename_tensor_name`, `save_tensor_name` or `restore_op_name` is empty or not in the graph, or a "
                   "tensor's name lacks its `:0`. TensorFlow fails only when it uses that name. `tf.saved_model.load` "
                   "ignores the SaverDef of a TF2 export, but the C++ loader and TensorFlow Serving need it.",
        .help = "keep the saver's nodes when you prune or rename, or build a new saver and export again",
        .check = Each<SaverNamesResolve>,
    },
    {
        .id = "saver/wrong-target",
        .severity = Severity::kError,
        .summary = "A saver's restore op or save tensor does not use its file name.",
        .details = "Both must depend on the node of `filename_tensor_name`. With an initializer as the restore op, a "
                   "restore succeeds and reads nothing. The other mix-ups raise type errors.",
        .help = "take all three names from one saver, as `saver.as_saver_def()` gives them",
        .check = Each<SaverTargetsUseFilename>,
    },
    {
        .id = "saver/invalid-value",
        .severity = Severity::kError,
        .summary = "A number in a SaverDef is out of range.",
        .details = "`max_to_keep` is negative, `keep_checkpoint_every_n_hours` is negative or NaN, or `version` is "
                   "undefined. TensorFlow accepts them all. A negative `max_to_keep` deletes each checkpoint as it is "
                   "saved; negative hours or an unknown version delete none.",
        .help = "correct the value",
        .check = Each<SaverValuesAreValid>,
    },
    {
        .id = "saver/retention-ineffective",
        .severity = Severity::kWarning,
        .summary = "A saver's `max_to_keep` has no effect.",
        .details =
            "With `keep_checkpoint_every_n_hours` at 0 or unset, every checkpoint counts as one to keep for good, "
            "so nothing is deleted and the disk fills up.",
        .help = "set keep_checkpoint_every_n_hours to a large number; Python's default is 10000",
        .check = Each<SaverRetentionWorks>,
    },
    {
        .id = "saver/format-mismatch",
        .severity = Severity::kWarning,
        .summary = "A SaverDef describes another format than its graph writes.",
        .details =
            "`version` is V2 but the graph saves with `Save` or `SaveSlices`, or the other way round; or `sharded` "
            "is set and the graph has no `ShardedFilename`. The graph decides the format. With the wrong version, "
            "old checkpoints are not deleted.",
        .help = "build the saver again with the options you want; editing the SaverDef does not change the graph",
        .check = Each<SaverFormatFitsGraph>,
    },
};

}  // namespace

RuleTable SaverDefRules() { return kSaverDefRules; }

}  // namespace modellint
