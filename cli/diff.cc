#include <utility>

#include "base/disk.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cli/commands.h"
#include "cli/git/git_tree.h"
#include "cli/git/old_models.h"
#include "cli/output.h"
#include "cli/run/run.h"
#include "cli/run/targets.h"
#include "formats/formats.h"
#include "formats/tensorflow/model_kind.h"
#include "model/comparison.h"

namespace modellint {
namespace {

constexpr std::string_view kComparableKinds = "model that diff compares";

// A frozen graph promises nothing, but has values.
bool IsComparedBy(const Arguments& arguments, const ModelSource& source) {
  if (IsComparable(source)) return true;
  if (!arguments.values || (source.kind != kMessageKind && source.kind != ModelKind::kGraph)) return false;
  const std::unique_ptr<Model> model = Model::Load(source, {.depth = ReadDepth::kPromises});
  return model && (model->kind() == ModelKind::kGraph || (source.is_named && model->document_fault()));
}

Result<ModelSource> TheModelAt(const Arguments& arguments, const std::string& path) {
  Result<Discovery> found = Discover(Disk(), Formats(), {&path, 1});
  if (!found) return found.error();
  std::erase_if(found->models, [&](const ModelSource& source) { return !IsComparedBy(arguments, source); });
  if (found->models.size() == 1) return found->models.front();
  if (found->models.empty()) return Fail("{} is no {}, and holds none", Escape(path), kComparableKinds);
  std::vector<std::string> paths;
  for (const ModelSource& source : found->models) paths.push_back(Escape(source.path));
  return Fail("{} holds {} models, {}; name the one to compare", Escape(path), paths.size(), QuotedList(paths));
}

Result<Outcome> DiffTwoModels(const Arguments& arguments) {
  if (arguments.operands.size() != 2) return Fail("diff takes two models, OLD and NEW, or --against GIT_REF");
  const Result<ModelSource> before = TheModelAt(arguments, arguments.operands[0]);
  if (!before) return before.error();
  const Result<ModelSource> after = TheModelAt(arguments, arguments.operands[1]);
  if (!after) return after.error();
  if (before->promises.tensors != after->promises.tensors) {
    return Fail("of {} and {}, only one is a checkpoint; compare two models of one kind", Escape(before->path),
                Escape(after->path));
  }
  const auto load = [&](const ModelSource& source, const ModelOptions& options) -> Result<LoadedModel> {
    LoadedModel pair{Model::Load(*before, OptionsForOldModel(options)),
                     Model::Load(source, OptionsForComparing(options))};
    if (!pair.previous || !pair.model) {
      return Fail("{} is no {}", Escape(pair.previous ? source.path : before->path), kComparableKinds);
    }
    if (const auto found = pair.previous->WhyNotComparable()) {
      return Fail("the old model, {}, cannot be read: {}", Escape(before->path),
                  PrintableCause(*pair.previous, found->fault));
    }
    return pair;
  };
  return RunOverModels(arguments, RunKind::kDiff, {.models = {*after}}, load);
}

void KeepComparable(const Arguments& arguments, Discovery& targets) {
  targets.skipped += static_cast<int>(std::erase_if(targets.models, [&](const ModelSource& source) {
    if (IsComparedBy(arguments, source)) return false;
    if (source.is_named) targets.unchecked.push_back({source.path, fmt::format("it is no {}", kComparableKinds)});
    return true;
  }));
}

Result<Outcome> DiffAgainstRevision(const Arguments& arguments) {
  const Result<std::unique_ptr<GitTree>> revision = GitTree::At(arguments.against);
  if (!revision) return revision.error();
  Result<Discovery> targets = SelectTargets(arguments);
  if (!targets) return targets.error();
  KeepComparable(arguments, *targets);
  OldModels old_models(**revision, arguments.against);
  const auto load = [&](const ModelSource& source, const ModelOptions& options) -> Result<LoadedModel> {
    std::unique_ptr<Model> model = Model::Load(source, OptionsForComparing(options));
    if (!model) return LoadedModel{};
    Result<OldModel> old = old_models.Of(*model);
    if (!old) return old.error();
    return LoadedModel{std::move(old->model), std::move(model), std::move(old->why_none)};
  };
  const bool has_nothing = targets->models.empty() && !arguments.allow_empty && arguments.shard.empty();
  Result<Outcome> outcome = has_nothing ? Fail("found no {}; pass --allow-empty if that is fine", kComparableKinds)
                                        : RunOverModels(arguments, RunKind::kDiff, *targets, load);
  if (arguments.quiet || (!outcome && !has_nothing)) return outcome;
  for (const std::string& folder : arguments.operands.empty() ? std::vector<std::string>{"."} : arguments.operands) {
    for (const std::string& path : old_models.RemovedFrom(folder))
      PrintNotice(
          fmt::format("{} was removed since {}, so it is not compared", Escape(path), Escape(arguments.against)));
  }
  return outcome;
}

}  // namespace

Result<Outcome> RunDiff(const Arguments& arguments) {
  if (arguments.values && arguments.no_weights) return Fail("give --values or --no-weights, not both");
  return arguments.against.empty() ? DiffTwoModels(arguments) : DiffAgainstRevision(arguments);
}

}  // namespace modellint
