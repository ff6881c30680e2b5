#include <algorithm>
#include <string>

#include "base/path.h"
#include "base/text.h"
#include "engine/rule.h"
#include "formats/server/triton.h"
#include "formats/tensorflow/saved_model/layout.h"

namespace modellint {
namespace {

void TritonFindsSavedModels(const TritonModel& triton, Reporter& out) {
  const Tree& tree = triton.owner.tree();
  const std::string folder = FolderOf(triton.owner.source().file);
  if (triton.selected.empty()) {
    out.Add(At(triton.config).Field("version_policy"), "versions", "Triton finds no version in '{}'{}", folder,
            triton.has_versions ? " that the policy selects; it passes over numbers with leading zeros" : "");
  }
  for (const TritonModel::Version& version : triton.selected) {
    if (IsSavedModelFolder(tree, version.saved_model)) continue;
    out.Add(At(triton.config).Field("default_model_filename"), NameOf(version.folder),
            "Triton looks for a SavedModel in '{}', {}", version.saved_model,
            IsSavedModelFolder(tree, version.folder) ? "but it lies one folder higher" : "and there is none");
  }
}

constexpr Rule kServingTritonRules[] = {
    {
        .id = "serving/triton-layout",
        .summary = "Triton does not find the SavedModel of a `config.pbtxt`.",
        .details = "No numbered folder beside the config is selected by its `version_policy`, or a selected one lacks "
                   "`model.savedmodel` or the config's `default_model_filename`. `serving/version-folder` leaves a "
                   "model in Triton's layout to this rule.",
        .help = "put saved_model.pb into NAME/1/model.savedmodel, beside NAME/config.pbtxt",
        .check = Each<TritonFindsSavedModels>,
        .on_by_default = false,
    },
};

}  // namespace

RuleTable ServingTritonRules() { return kServingTritonRules; }

}  // namespace modellint
