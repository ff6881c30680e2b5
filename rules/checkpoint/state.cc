// The text file named `checkpoint`.
#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/checkpoint/checkpoint_files.h"
#include "formats/tensorflow/checkpoint/checkpoint_names.h"
#include "formats/tensorflow/model_kind.h"
#include "model/file_evidence.h"
#include "model/model.h"
#include "proto/checkpoint.pb.h"

namespace modellint {
namespace {

using tensorflow::CheckpointState;

// Nothing for a path that is not to be opened. A state that is no file has no folder to look in.
std::optional<std::string> PathFromState(const Model& model, const std::string& path) {
  const std::string& file = model.source().file;
  if (file == kStandardInput || IsMachinePath(path)) return std::nullopt;
  return JoinPath(FolderOf(file), path);
}

bool IsGoneFromFolder(const Model& model, const std::string& path) {
  const std::optional<std::string> prefix = PathFromState(model, path);
  return prefix && !MatchesCheckpoint(model.tree(), *prefix) && !ExplainClosedFolder(model.tree(), *prefix);
}

// If the path names a file of a checkpoint that is there: the path as it should be.
std::optional<std::string> CorrectedStatePath(const Model& model, const std::string& path) {
  const std::optional<std::string> member = PathFromState(model, path);
  const std::optional<std::string> prefix = member ? PrefixInsteadOfMember(model.tree(), *member) : std::nullopt;
  if (!prefix || !(model.tree().Exists(*member) || MatchesCheckpoint(model.tree(), *prefix))) return std::nullopt;
  return path.substr(0, path.size() - NameOf(path).size()).append(NameOf(*prefix));
}

// "; the newest one that exists is 'x'", or "".
std::string NewestThatExists(const Model& model, const CheckpointState& state) {
  const auto& paths = state.all_model_checkpoint_paths();
  const auto found = std::find_if(paths.rbegin(), paths.rend(), [&](const std::string& path) {
    return !path.empty() && !IsMachinePath(path) && !IsGoneFromFolder(model, path) && !CorrectedStatePath(model, path);
  });
  return found == paths.rend() ? "" : fmt::format("; the newest one that exists is '{}'", *found);
}

std::optional<Fault> StateFault(const Model& model, const CheckpointState& state) {
  const TextEncoding encoding = model.document()->encoding();
  if (encoding.byte_order_mark || encoding.utf16) {
    return Fault{InFile(model.source().file, 1, 1), "checkpoint",
                 fmt::format("the state file {}, so TensorFlow cannot parse it and finds no checkpoint",
                             encoding.utf16 ? "is in UTF-16" : "starts with a byte order mark"),
                 "save it as UTF-8 without a byte order mark"};
  }
  const std::string& newest = state.model_checkpoint_path();
  if (newest.empty()) {
    return Fault{InFile(model.source().file), "checkpoint", "the state file has no model_checkpoint_path"};
  }
  if (const auto corrected = CorrectedStatePath(model, newest)) {
    return Fault{
        At(state).Field("model_checkpoint_path"), newest,
        fmt::format("'{}' names one file of a checkpoint, but a restore needs the prefix '{}'", newest, *corrected),
        fmt::format("write `model_checkpoint_path: \"{}\"`", *corrected)};
  }
  if (!IsGoneFromFolder(model, newest)) return std::nullopt;
  // A Saver that is given a folder writes files named `.index` and so on, and then drops the slash from the path.
  if (!IsGoneFromFolder(model, newest + "/")) {
    return Fault{
        At(state).Field("model_checkpoint_path"), newest,
        fmt::format("'{0}' names a folder, but a restore needs the prefix '{0}/' of the nameless files in it", newest),
        fmt::format("write `model_checkpoint_path: \"{}/\"`, and save under a prefix with a name", newest)};
  }
  return Fault{At(state).Field("model_checkpoint_path"), newest,
               fmt::format("the newest checkpoint '{}' does not exist, so latest_checkpoint returns None as if for a "
                           "new run{}",
                           newest, NewestThatExists(model, state))};
}

void StateLeadsToCheckpoint(const Model& model, Reporter& out) {
  if (const auto* state = model.As<CheckpointState>()) {
    if (auto fault = StateFault(model, *state)) out.Add(std::move(*fault));
    return;
  }
  const std::optional<FileFault>& failure = model.document_fault();
  if (model.kind() != ModelKind::kCheckpointState || !failure) return;
  if (failure->kind == FileFault::Kind::kUnparseable || failure->kind == FileFault::Kind::kEmpty) {
    out.Add(failure->fault.place, "checkpoint", "{}", failure->fault.message);
  }
}

void StatePathsAreRelative(const Model& model, Reporter& out) {
  const auto* state = model.As<CheckpointState>();
  if (state == nullptr) return;
  const auto report = [&](const Place& place, const std::string& path) {
    out.Add(place, "checkpoint",
            "the path '{}' is tied to the machine that wrote it, and leads nowhere once the "
            "folder has moved",
            path)
        .Help("write paths relative to this file, such as '{}'; a TF1 Saver does so with `save_relative_paths=True`",
              path.substr(path.find_last_of("/\\:") + 1));
  };
  const auto& paths = state->all_model_checkpoint_paths();
  if (IsMachinePath(state->model_checkpoint_path())) {
    report(At(*state).Field("model_checkpoint_path"), state->model_checkpoint_path());
  } else if (const auto found = std::ranges::find_if(paths, IsMachinePath); found != paths.end()) {
    report(At(*state).Field("all_model_checkpoint_paths", found - paths.begin()), *found);
  }
}

void StateHistoryIsTrue(const Model& model, Reporter& out) {
  const auto* state = model.As<CheckpointState>();
  if (state == nullptr || StateFault(model, *state)) return;
  const auto& paths = state->all_model_checkpoint_paths();
  std::vector<std::string_view> gone;
  int first = 0;
  for (int i = 0; i < paths.size(); ++i) {
    if (!IsGoneFromFolder(model, paths[i])) {
      if (const auto corrected = CorrectedStatePath(model, paths[i])) {
        out.Add(At(*state).Field("all_model_checkpoint_paths", i), paths[i],
                "'{}' names one file of a checkpoint, but a restore needs the prefix '{}'", paths[i], *corrected)
            .Help("write the prefix in its place");
      }
      continue;
    }
    if (gone.empty()) first = i;
    gone.emplace_back(paths[i]);
  }
  if (!gone.empty()) {
    out.Add(At(*state).Field("all_model_checkpoint_paths", first), "all_model_checkpoint_paths",
            "the older {} {} no longer {}", gone.size() == 1 ? "checkpoint" : "checkpoints", QuotedList(gone, 3),
            gone.size() == 1 ? "exists" : "exist");
  }
  const int timestamps = state->all_model_checkpoint_timestamps_size();
  if (timestamps > 0 && timestamps != paths.size()) {
    out.Add(At(*state).Field("all_model_checkpoint_timestamps", 0), "all_model_checkpoint_timestamps",
            "the state file has {} for {}", Counted(timestamps, "timestamp"), Counted(paths.size(), "path"))
        .Help("give each path one timestamp: CheckpointManager forgets a path without one, and never deletes it");
  }
}

constexpr Rule kCheckpointStateRules[] = {
    {
        .id = "checkpoint/state-broken",
        .severity = Severity::kError,
        .summary = "The `checkpoint` state file does not lead to a checkpoint.",
        .details =
            "The file does not parse (a byte order mark is enough), has no `model_checkpoint_path`, or that path "
            "is relative and matches no index or V1 file, or names a shard, an index or a `.meta` in the place of the "
            "prefix. `tf.train.latest_checkpoint` then mostly returns "
            "`None`, just as for a new run, so training starts over without an error.",
        .help = "make it say `model_checkpoint_path: \"PREFIX\"`, with the prefix of a checkpoint that exists",
        .check = StateLeadsToCheckpoint,
    },
    {
        .id = "checkpoint/state-absolute-path",
        .severity = Severity::kWarning,
        .summary = "The state file holds a path of the machine that wrote it.",
        .details = "A path starts with `/`, a drive letter or `scheme://`, or holds a backslash. Once the folder has "
                   "moved, `tf.train.latest_checkpoint` returns `None`. modellint never opens such a path.",
        .help = "write paths relative to the state file",
        .check = StatePathsAreRelative,
    },
    {
        .id = "checkpoint/state-history",
        .severity = Severity::kWarning,
        .summary = "The state file's list of older checkpoints is out of date.",
        .details = "An older relative path matches no file or is no prefix, or there are timestamps but not one for "
                   "each path. TensorFlow accepts both. Going back to a listed checkpoint fails, and "
                   "`CheckpointManager` forgets the paths that have no timestamp.",
        .help = "remove the lines of checkpoints that were deleted or not copied, with their timestamps",
        .check = StateHistoryIsTrue,
    },
};

}  // namespace

RuleTable CheckpointStateRules() { return kCheckpointStateRules; }

}  // namespace modellint
