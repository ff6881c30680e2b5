#pragma once

#include <functional>
#include <memory>

#include "base/disk.h"
#include "base/result.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "model/discovery.h"
#include "model/model.h"

namespace modellint {

struct LoadedModel {
  std::unique_ptr<Model> previous{};  // In a diff; null for a model that is new, on which no rule runs.
  std::unique_ptr<Model> model{};     // Null if the files are no model: they count as skipped.
  std::string why_not_compared{};     // In a diff, if there is no previous one: "it is new since main".
};

// Called from many threads. An error ends the run with exit status 2.
using ModelLoader = std::function<Result<LoadedModel>(const ModelSource&, const ModelOptions&)>;

enum class RunKind { kCheck, kDiff };

// What `check` and `diff` share: finds each model's settings, loads it, runs the rules, applies waivers and the
// baseline, and writes the reports. Configs and baselines are read from `configs`.
Result<Outcome> RunOverModels(const Arguments& arguments, RunKind kind, const Discovery& targets,
                              const ModelLoader& load, const Tree& configs = Disk());

}  // namespace modellint
