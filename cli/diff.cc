#include <cstdio>
#include <utility>

#include "base/disk.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cli/commands.h"
#include "cli/git/git_tree.h"
#include "cli/run/run.h"
#include "cli/run/targets.h"
#include "formats/formats.h"
#include "model/comparison.h"

namespace modellint {
namespace {

constexpr std::string_view kComparableKinds = "SavedModel, checkpoint or .meta file";

std::unique_ptr<Model> LoadPromises(const ModelSource& source, ModelOptions options = {}) {
  options.depth = ReadDepth::kPromises;
  options.restores.clear();
  return Model::Load(source, options);
}

Result<ModelSource> TheModelAt(const std::string& path) {
  Result<Discovery> found = Discover(Disk(), Formats(), {&path, 1});
  if (!found) return found.error();
  std::erase_if(found->models, [](const ModelSource& source) { return !IsComparable(source); });
  if (found->models.size() == 1) return found->models.front();
  if (found->models.empty()) return Fail("{} is no {}, and holds none", Escape(path), kComparableKinds);
  std::vector<std::string> paths;
  for (const ModelSource& source : found->models) paths.push_back(Escape(source.path));
  return Fail("{} holds {} models, {}; name the one to compare", Escape(path), paths.size(), QuotedList(paths));
}

Result<Outcome> DiffTwoModels(const Arguments& arguments) {
  if (arguments.operands.size() != 2) return Fail("diff takes two models, OLD and NEW, or --against GIT_REF");
  const Result<ModelSource> before = TheModelAt(arguments.operands[0]);
  if (!before) return before.error();
  const Result<ModelSource> after = TheModelAt(arguments.operands[1]);
  if (!after) return after.error();
  if (before->promises.tensors != after->promises.tensors) {
    return Fail("of {} and {}, only one is a checkpoint; compare two models of one kind", Escape(before->path),
                Escape(after->path));
  }
  const auto load = [&](const ModelSource& source, const ModelOptions& options) -> Result<LoadedModel> {
    LoadedModel pair{LoadPromises(*before), LoadPromises(source, options)};
    if (!pair.previous || !pair.model) {
      return Fail("{} is no {}", Escape(pair.previous ? source.path : before->path), kComparableKinds);
    }
    if (const auto found = pair.previous->WhyNotComparable()) {
      return Fail("the old model, {}, cannot be read: {}", Escape(before->path), Escape(found->fault.message));
    }
    return pair;
  };
  return RunOverModels(arguments, RunKind::kDiff, {.models = {*after}}, load);
}

// Null if the model is new since the revision.
Result<std::unique_ptr<Model>> LoadFromRevision(const GitTree& revision, const std::string& ref,
                                                const ModelSource& source) {
  if (const Status covered = revision.Covers(source.is_folder ? source.path : FolderOf(source.file)); !covered)
    return covered.error();
  ModelSource old_source = source;
  old_source.tree = &revision;
  std::unique_ptr<Model> model = LoadPromises(old_source);
  const std::optional<FileFault> found = model ? model->WhyNotComparable() : std::nullopt;
  if (!found) return model;
  if (found->kind == FileFault::Kind::kMissing) return std::unique_ptr<Model>();
  if (found->kind == FileFault::Kind::kLfsPointer) {
    return Fail(
        "{0} cannot be compared: in {1}, '{2}' is only a Git LFS pointer, and this clone lacks its content; "
        "run `git lfs fetch origin {1}`",
        Escape(source.path), Escape(ref), Escape(found->fault.subject));
  }
  return Fail("{} cannot be compared: in {}, {}", Escape(source.path), Escape(ref), Escape(found->fault.message));
}

void MentionRemovedModels(const GitTree& revision, const Arguments& arguments) {
  for (const std::string& folder : arguments.operands.empty() ? std::vector<std::string>{"."} : arguments.operands) {
    for (const std::string& path : revision.RemovedModels(folder)) {
      const std::string line = fmt::format("modellint: {} was removed since {}, so it is not compared\n", Escape(path),
                                           Escape(arguments.against));
      std::fputs(line.c_str(), stderr);
    }
  }
}

Result<Outcome> DiffAgainstRevision(const Arguments& arguments) {
  const Result<GitTree> revision = GitTree::At(arguments.against);
  if (!revision) return revision.error();
  Result<Discovery> targets = SelectTargets(arguments);
  if (!targets) return targets.error();
  if (!arguments.quiet) MentionRemovedModels(*revision, arguments);
  targets->skipped +=
      static_cast<int>(std::erase_if(targets->models, [](const ModelSource& source) { return !IsComparable(source); }));
  if (targets->models.empty() && !arguments.allow_empty && arguments.shard.empty()) {
    return Fail("no {} found; pass --allow-empty if that is fine", kComparableKinds);
  }
  const auto load = [&](const ModelSource& source, const ModelOptions& options) -> Result<LoadedModel> {
    std::unique_ptr<Model> model = LoadPromises(source, options);
    if (!model) return LoadedModel{};
    Result<std::unique_ptr<Model>> previous = LoadFromRevision(*revision, arguments.against, source);
    if (!previous) return previous.error();
    return LoadedModel{std::move(*previous), std::move(model)};
  };
  return RunOverModels(arguments, RunKind::kDiff, *targets, load);
}

}  // namespace

Result<Outcome> RunDiff(const Arguments& arguments) {
  return arguments.against.empty() ? DiffTwoModels(arguments) : DiffAgainstRevision(arguments);
}

}  // namespace modellint
