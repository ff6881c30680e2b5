#pragma once

#include <functional>
#include <memory>

#include "base/disk.h"
#include "base/result.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "engine/diagnostic.h"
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

// The loader of `check`.
Result<LoadedModel> LoadAlone(const ModelSource& source, const ModelOptions& options);

enum class RunKind { kCheck, kDiff };

// What `check` and `diff` share: finds each model's settings, loads it, runs the rules, and applies waivers and the
// baseline. Configs and baselines are read from `configs`.
Result<RunResult> JudgeModels(const Arguments& arguments, RunKind kind, const Discovery& targets,
                              const ModelLoader& load, const Tree& configs = Disk());
// The same, and writes the reports.
Result<Outcome> RunOverModels(const Arguments& arguments, RunKind kind, const Discovery& targets,
                              const ModelLoader& load, const Tree& configs = Disk());

}  // namespace modellint
