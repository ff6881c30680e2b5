#include "cli/commands.h"
#include "cli/run/run.h"
#include "cli/run/targets.h"

namespace modellint {

Result<Outcome> RunCheck(const Arguments& arguments) {
  const Result<Discovery> targets = SelectTargets(arguments);
  if (!targets) return targets.error();
  return RunOverModels(arguments, RunKind::kCheck, *targets,
                       [](const ModelSource& source, const ModelOptions& options) -> Result<LoadedModel> {
                         return LoadedModel{.model = Model::Load(source, options)};
                       });
}

}  // namespace modellint
