#include <cstdio>
#include <utility>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cli/commands.h"
#include "cli/git/git_revision.h"
#include "cli/run/run.h"
#include "cli/run/targets.h"
#include "formats/tensorflow/checkpoint/checkpoint_names.h"
#include "model/comparison.h"

namespace modellint {
namespace {

constexpr std::string_view kComparableKinds = "SavedModel, checkpoint or .meta file";

std::unique_ptr<Model> LoadWithoutWeights(const ModelSource& source, ModelOptions options = {}) {
  options.read_weights = false;
  options.restores.clear();
  return Model::Load(source, std::move(options));
}

Result<ModelSource> TheModelAt(const std::string& path) {
  Result<Discovery> found = Discover({&path, 1});
  if (!found) return found.error();
  std::erase_if(found->models, [](const ModelSource& source) { return !IsComparable(source.kind); });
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
  if ((before->kind == ModelKind::kCheckpoint) != (after->kind == ModelKind::kCheckpoint)) {
    return Fail("of {} and {}, only one is a checkpoint; compare two models of one kind", Escape(before->path),
                Escape(after->path));
  }
  const auto load = [&](const ModelSource& source, const ModelOptions& options) -> Result<LoadedModel> {
    LoadedModel pair{LoadWithoutWeights(*before), LoadWithoutWeights(source, options)};
    if (!pair.previous || !pair.model) {
      return Fail("{} is no {}", Escape(pair.previous ? source.path : before->path), kComparableKinds);
    }
    if (const auto found = WhyNotComparable(*pair.previous)) {
      return Fail("the old model, {}, cannot be read: {}", Escape(before->path), Escape(found->fault.message));
    }
    return pair;
  };
  return RunOverModels(arguments, RunKind::kDiff, {.models = {*after}}, load);
}

// Null if the model is new since the revision.
Result<std::unique_ptr<Model>> LoadFromRevision(const GitRevision& revision, const std::string& ref,
                                                const ModelSource& source) {
  const auto scratch = ScratchFolder::Create();
  if (!scratch) return scratch.error();
  const auto file = revision.Extract(source, (*scratch)->path());
  if (!file) return file.error();
  if (!*file) return std::unique_ptr<Model>();

  ModelSource old_source{.kind = source.kind, .path = source.path, .file = **file};
  if (source.kind == ModelKind::kCheckpoint) old_source.checkpoint = CheckpointPrefixOf(**file);
  if (const std::string binary = JoinPath((*scratch)->path(), "saved_model.pb"); Exists(binary))
    old_source.file = binary;
  std::unique_ptr<Model> model = LoadWithoutWeights(old_source);
  // This reads all that the rules will need, while the files are still there.
  const std::optional<FileFault> found = model ? WhyNotComparable(*model) : std::nullopt;
  if (!found) return model;
  if (found->kind == FileFault::Kind::kLfsPointer) {
    return Fail(
        "{0} cannot be compared: in {1}, '{2}' is only a Git LFS pointer, and this clone lacks its content; "
        "run `git lfs fetch origin {1}`",
        Escape(source.path), Escape(ref), Escape(found->fault.subject));
  }
  return Fail("{} cannot be compared: in {}, {}", Escape(source.path), Escape(ref), Escape(found->fault.message));
}

void MentionRemovedModels(const GitRevision& revision, const Arguments& arguments) {
  for (const std::string& folder : arguments.operands.empty() ? std::vector<std::string>{"."} : arguments.operands) {
    for (const std::string& path : revision.RemovedModels(folder)) {
      const std::string line = fmt::format("modellint: {} was removed since {}, so it is not compared\n", Escape(path),
                                           Escape(arguments.against));
      std::fputs(line.c_str(), stderr);
    }
  }
}

Result<Outcome> DiffAgainstRevision(const Arguments& arguments) {
  const Result<GitRevision> revision = GitRevision::Open(arguments.against);
  if (!revision) return revision.error();
  Result<Discovery> targets = SelectTargets(arguments);
  if (!targets) return targets.error();
  if (!arguments.quiet) MentionRemovedModels(*revision, arguments);
  targets->skipped += static_cast<int>(
      std::erase_if(targets->models, [](const ModelSource& source) { return !IsComparable(source.kind); }));
  if (targets->models.empty() && !arguments.allow_empty && arguments.shard.empty()) {
    return Fail("no {} found; pass --allow-empty if that is fine", kComparableKinds);
  }
  const auto load = [&](const ModelSource& source, const ModelOptions& options) -> Result<LoadedModel> {
    std::unique_ptr<Model> model = LoadWithoutWeights(source, options);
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
