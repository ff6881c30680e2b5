#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "formats/tensorflow/checkpoint/sorted_table.h"
#include "formats/tensorflow/checkpoint/stored_checkpoint.h"
#include "proto/graph.pb.h"

// What the readers of the two checkpoint formats share.
namespace modellint {

// Visits the rows of one of the checkpoint's tables. If the table is at fault, that replaces whatever faults the
// visitor added, and the result is false.
bool VisitCheckpointTable(const std::string& path, StoredCheckpoint& stored, const RowVisitor& visit,
                          const LargeRowVisitor& visit_large = nullptr);

// Each gives the end of a sentence about the file or the tensor, or nothing if all is well.
std::optional<std::string> CheckpointVersionProblem(const tensorflow::VersionDef& version);
std::optional<std::string> StoredTypeProblem(DataType dtype, std::span<const int64_t> dims, bool unknown_rank);

// "tensor 'a'", or for a slice key "a slice of 'a'".
std::string DescribeStoredKey(std::string_view key);

}  // namespace modellint
