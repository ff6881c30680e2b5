#include <algorithm>
#include <optional>
#include <string>

#include "base/path.h"
#include "engine/rule.h"
#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/checkpoint/checkpoint_names.h"
#include "formats/tensorflow/model_kind.h"
#include "formats/tensorflow/restore/restore_source.h"
#include "formats/tensorflow/saved_model/layout.h"
#include "proto/meta_graph.pb.h"
#include "rules/common/checkpoint_faults.h"

namespace modellint {
namespace {

bool NeedsVariablesFolder(const Model& model) {
  const auto* saved_model = model.As<tensorflow::SavedModel>();
  return model.kind() == ModelKind::kSavedModel && saved_model != nullptr &&
         std::ranges::any_of(saved_model->meta_graphs(), [](const tensorflow::MetaGraphDef& meta_graph) {
           return meta_graph.has_saver_def() || meta_graph.has_object_graph_def();
         });
}

void CheckpointFilesExist(const Model& model, Reporter& out) {
  const Checkpoint& own = Checkpoint::Of(model);
  if (!own.exists() && NeedsVariablesFolder(model)) {
    out.Add(InFile(model.source().file), NameOf(SavedModelLayout::kVariablesIndex),
            "'{}' is missing, so the model has no weights to restore", SavedModelLayout::kVariablesIndex)
        .Help("copy the variables folder along with {}", NameOf(model.source().file));
  } else if (!own.exists() && model.kind() == ModelKind::kCheckpoint) {
    out.Add(InFile(model.source().file), NameOf(own.prefix()), "the files of checkpoint '{}' are gone", own.prefix());
  }
  ReportCheckpointFaults(model, CheckpointFault::Kind::kMissingFile, out);
  for (const RestoreSource& source : RestoreSource::AllIn(model)) {
    if (source.warm_start == nullptr || source.checkpoint.exists()) continue;
    const std::string& prefix = source.checkpoint.prefix();
    out.Add(InFile(model.source().file), prefix,
            "the checkpoint to restore from is missing: there is neither '{0}.index' nor a V1 file '{0}'", prefix)
        .Help("give the checkpoint's prefix, such as 'pretrained/model.ckpt-1000'");
  }
}

void RestoresNamePrefixes(const Model& model, Reporter& out) {
  for (const RestoreSource& source : RestoreSource::AllIn(model)) {
    if (source.warm_start == nullptr || !source.checkpoint.exists()) continue;
    const std::string& given = source.warm_start->checkpoint;
    const std::optional<std::string> prefix = PrefixInsteadOfMember(model.tree(), given);
    if (!prefix) continue;
    out.Add(InFile(model.source().file), given,
            "'{}' names one file of a checkpoint, but a restore needs the prefix '{}'", given, *prefix);
  }
}

constexpr Rule kCheckpointFileRules[] = {
    {
        .id = "checkpoint/missing-file",
        .severity = Severity::kError,
        .summary = "A file of a checkpoint is missing.",
        .details =
            "A shard is absent, even an empty one; data shards have no index; a SavedModel with a saver or an "
            "object graph has no `variables/variables.index`; or the checkpoint of `restores` or `--checkpoint` "
            "does not exist. Python fails with `NotFoundError`. The C++ loader reports success without "
            "`variables/`, and requests then fail. It also fires on a shard that a safetensors index, a Keras map or "
            "a `model.json` names; shards that have lost their safetensors index or `model.json` are a warning.",
        .help = "copy every file that starts with the checkpoint's prefix",
        .check = CheckpointFilesExist,
        .reports_unreadable = true,
    },
    {
        .id = "checkpoint/not-a-prefix",
        .severity = Severity::kWarning,
        .summary = "The checkpoint to restore from is named by one of its files.",
        .details = "`restores` or `--checkpoint` names a shard, an index or a `.meta`. modellint checks the checkpoint "
                   "that the file belongs to. TensorFlow, given the same name, takes the file for a V1 checkpoint, and "
                   "raises `DataLossError` or finds no tensor in it.",
        .help = "give the prefix, here and in the code that restores",
        .check = RestoresNamePrefixes,
    },
    {
        .id = "checkpoint/corrupt-table",
        .severity = Severity::kError,
        .summary = "An index or V1 checkpoint file is damaged.",
        .details =
            "The file is too short or lacks the magic number; a block is out of range, fails its checksum, has an "
            "unknown compression or cannot be decoded; or the keys are out of order. TensorFlow refuses damage to "
            "the footer or the first block, but skips a later block, whose tensors vanish from the listing.",
        .help = "copy the file again from where it was written, or go back to an earlier checkpoint",
        .check = ReportCheckpointFaults<CheckpointFault::Kind::kCorruptTable>,
        .reports_unreadable = true,
    },
    {
        .id = "checkpoint/bad-entry",
        .severity = Severity::kError,
        .summary = "A checkpoint's header, or its description of a tensor, is invalid.",
        .details =
            "The header is absent, does not parse, has no shards or bars TensorFlow's reader. An entry does not "
            "parse, or has an impossible dtype, shape, shard, offset or size. A big-endian checkpoint holds a "
            "variant. A V1 record is absent or has the wrong number of values. TensorFlow refuses all of these, "
            "and some abort the process. An entry of a safetensors header or a TensorFlow.js manifest has an unknown "
            "dtype or quantization, or a shape that is impossible or does not fit its offsets.",
        .help = "the checksums hold, so the writer is at fault: save the checkpoint again with TensorFlow",
        .check = ReportCheckpointFaults<CheckpointFault::Kind::kBadEntry>,
        .reports_unreadable = true,
    },
    {
        .id = "checkpoint/truncated-shard",
        .severity = Severity::kError,
        .summary = "A data shard ends before its tensors do.",
        .details =
            "The index places a tensor past the end of the file. The checkpoint opens and lists the tensor, and "
            "reading it fails with `OutOfRangeError`. The shards of a TensorFlow.js model hold fewer bytes than its "
            "weights need, for which its loader blames a tensor's shape.",
        .help = "a copy or save was probably cut short; copy the shard again",
        .check = ReportCheckpointFaults<CheckpointFault::Kind::kTruncatedShard>,
        .reports_unreadable = true,
    },
    {
        .id = "checkpoint/checksum-mismatch",
        .severity = Severity::kError,
        .summary = "A tensor's bytes do not match their checksum.",
        .details = "Every tensor's CRC32C is verified, as are the lengths and inner checksums of strings and variants. "
                   "TensorFlow raises `DataLossError`, but only when it reads that tensor. With `--no-weights`, only "
                   "the object graph is verified. It also fires on the CRC-32 of a zip member or a gzip stream.",
        .help = "copy the index and its shards again, all from the same save",
        .check = ReportCheckpointFaults<CheckpointFault::Kind::kChecksumMismatch>,
        .reports_unreadable = true,
    },
    {
        .id = "checkpoint/leftover-data",
        .severity = Severity::kWarning,
        .summary = "Data that TensorFlow ignores lies beside or inside a checkpoint.",
        .details =
            "Beside the prefix `P` there is a `P_temp` folder, a `.tempstate` file, or shards with another "
            "`-of-N`; or a shard has bytes other than zero after its last tensor. A later save may have been "
            "interrupted, so that the checkpoint is older than it seems. It also fires on a safetensors shard that the "
            "index does not name, an index whose shards were merged, and TensorFlow.js shards that are too long.",
        .help = "make sure that this is the save you meant to keep, then delete the leftovers",
        .check = ReportCheckpointFaults<CheckpointFault::Kind::kLeftoverData>,
    },
    {
        .id = "checkpoint/bad-object-graph",
        .severity = Severity::kError,
        .summary = "The object graph of a TF2 checkpoint is broken.",
        .details = "`_CHECKPOINTABLE_OBJECT_GRAPH` does not parse or is empty, has a child or slot id that is out of "
                   "range, or names a key that the index lacks. Most of these make a restore fail. A negative id "
                   "leaves the variable unrestored, and `assert_existing_objects_matched` still passes.",
        .help = "save the checkpoint again; a tool that renames or drops tensors must update the object graph too",
        .check = ReportCheckpointFaults<CheckpointFault::Kind::kBadObjectGraph>,
        .reports_unreadable = true,
    },
};

}  // namespace

void ReportCheckpointFaults(const Model& model, CheckpointFault::Kind kind, Reporter& out) {
  for (const Checkpoint* checkpoint : CheckpointsOf(model)) {
    const bool own = checkpoint == &Checkpoint::Of(model);
    for (const CheckpointFault& fault : checkpoint->faults()) {
      if (fault.kind == kind && (own || !fault.harmless())) out.Add(fault.fault);
    }
  }
}

RuleTable CheckpointFileRules() { return kCheckpointFileRules; }

}  // namespace modellint
