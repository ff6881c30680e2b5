#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "formats/tensorflow/checkpoint/extent.h"
#include "model/dtype.h"
#include "tests/support/table_encoder.h"

// The text that describes a checkpoint in a case file. tests/README.md has its syntax.
namespace modellint {

struct TensorLine {
  std::string name;
  DataType dtype = tensorflow::DT_INVALID;
  std::vector<int64_t> dims;
  std::optional<std::vector<Extent>> slice;
  int shard = 0;
  bool absent = false;
  std::vector<std::string> values;
  std::string changes;  // Text format, merged into the entry or record.

  std::vector<int64_t> StoredDims() const;
  // One for each element, or two for a complex one.
  std::vector<std::string> PaddedValues() const;
};

struct CheckpointText {
  std::vector<TensorLine> tensors;
  std::optional<std::string> header = "";  // Text format, merged into the usual one.
  TableRows raw_rows;
  TableLayout layout;
  size_t alignment = 1;
  bool unsorted = false;

  int ShardCount() const;
  // Adds the raw rows, which replace those with the same key, and sorts.
  std::string EncodeRows(const TableRows& rows) const;
};

Result<CheckpointText> ParseCheckpointText(const std::string& text);

}  // namespace modellint
