#include "formats/tensorflow/checkpoint/checkpoint_table.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "base/huge_pages.h"
#include "base/limits.h"
#include "base/path.h"
#include "formats/tensorflow/checkpoint/checkpoint_files.h"
#include "model/file_evidence.h"
#include "model/protobuf/protobuf_compat.h"
#include "proto/checkpoint.pb.h"

namespace modellint {
namespace {

// A state file that was given in the place of a prefix is healthy, though it is no table.
std::optional<Fault> ExplainStateFile(const File& file) {
  const Result<std::string> text = file.ReadAll(uint64_t{1} << 20U);
  tensorflow::CheckpointState state;
  TextParseError error;
  if (!text || !ParseText(*text, state, error) || state.model_checkpoint_path().empty()) return std::nullopt;
  const std::string& newest = state.model_checkpoint_path();
  return Fault{InFile(file.path()), std::string(NameOf(file.path())),
               fmt::format("'{}' is the state file, which lists checkpoints and holds no tensors", NameOf(file.path())),
               fmt::format("give the prefix that it names, '{}'",
                           IsMachinePath(newest) ? newest : JoinPath(FolderOf(file.path()), newest))};
}

}  // namespace

bool VisitCheckpointTable(const std::string& path, StoredCheckpoint& stored, const RowVisitor& visit,
                          const LargeRowVisitor& visit_large) {
  const auto file = stored.tree->Open(path);
  const auto earlier_faults = static_cast<ptrdiff_t>(stored.faults.size());
  constexpr uint64_t kGrowthOfIndex = 8;
  if (file && stored.format == StoredCheckpoint::Format::kV2) ExpectHeapFor(file->size(), kGrowthOfIndex);
  const TableStatus status = file ? ReadTable(*file, visit, {}, visit_large) : TableError{file.error().message, true};
  if (status) return true;

  stored.faults.erase(stored.faults.begin() + earlier_faults, stored.faults.end());
  if (status.error().unreadable) {
    stored.file_faults.push_back(Unreadable(path, {status.error().message}));
  } else if (auto state = ExplainStateFile(*file)) {
    stored.faults.push_back({CheckpointFault::Kind::kCorruptTable, std::move(*state)});
  } else if (auto damage = ExplainDamage(*file)) {
    stored.file_faults.push_back(std::move(*damage));
  } else {
    stored.AddFault(CheckpointFault::Kind::kCorruptTable, path, NameOf(path),
                    fmt::format("'{}' is damaged: {}", NameOf(path), status.error().message));
    BlameTextDecoding(*file, stored.faults.back().fault);
  }
  return false;
}

std::optional<std::string> CheckpointVersionProblem(const tensorflow::VersionDef& version) {
  constexpr int kReaderVersion = 1;
  if (version.min_consumer() > kReaderVersion) {
    return fmt::format("needs a reader of version {} or later, but TensorFlow's is version {}", version.min_consumer(),
                       kReaderVersion);
  }
  if (std::ranges::count(version.bad_consumers(), kReaderVersion) > 0) {
    return fmt::format("bars readers of version {}, which is TensorFlow's", kReaderVersion);
  }
  if (version.producer() < 0) return fmt::format("claims a writer of version {}", version.producer());
  return std::nullopt;
}

std::optional<std::string> StoredTypeProblem(DataType dtype, std::span<const int64_t> dims, bool unknown_rank) {
  if (dtype == tensorflow::DT_INVALID) return "has no dtype";
  if (IsRefType(dtype) ||
      (ByteWidth(dtype) == 0 && dtype != tensorflow::DT_STRING && dtype != tensorflow::DT_VARIANT)) {
    return fmt::format("has the {}{}, which a checkpoint cannot hold", IsDefinedType(dtype) ? "dtype " : "undefined ",
                       TypeName(dtype));
  }
  if (unknown_rank) return "has a shape of unknown rank";
  if (std::ssize(dims) > kMaxRank) {
    return fmt::format("has {} dimensions, but TensorFlow allows {}", dims.size(), kMaxRank);
  }
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] < 0) return fmt::format("has the size {} in dimension {}", dims[axis], axis);
  }
  if (!ElementCount(dims)) {
    return fmt::format("has the shape {}, which has too many elements to count",
                       Shape(std::vector(dims.begin(), dims.end())).ToString());
  }
  return std::nullopt;
}

std::string DescribeStoredKey(std::string_view key) {
  return fmt::format("{} '{}'", IsSliceKey(key) ? "a slice of" : "tensor", TensorNameInKey(key));
}

}  // namespace modellint
