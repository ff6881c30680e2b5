#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/result.h"

// The sorted key-value file behind a V2 index and a V1 checkpoint.
namespace modellint {

// Keys share prefixes, so a small block can stand for huge keys. TensorFlow's come to at most 16 times their block.
inline constexpr size_t kMaxKeyExpansion = 64;

struct TableError {
  std::string message;      // The cause alone: "the block at byte 0 fails its checksum".
  bool unreadable = false;  // The file could not be read, so nothing is known of its content.
};

using TableStatus = Result<std::monostate, TableError>;
// Returns whether to go on. The views last until it returns.
using RowVisitor = std::function<bool(std::string_view key, std::string_view value)>;

// For a value that is left in the file.
using LargeRowVisitor = std::function<bool(std::string_view key, const File& value)>;

// With a LargeRowVisitor, no more than this is held of a block that ends in one long row, as TensorFlow's writer has
// it.
inline constexpr size_t kLargestHeldBlock = size_t{1} << 20U;

// Visits the rows in order, holding one block at a time. Rows before a fault have been visited when it is returned.
// Blocks whose keys are all less than `from` are passed over.
TableStatus ReadTable(const File& file, const RowVisitor& visit, std::string_view from = {},
                      const LargeRowVisitor& visit_large = nullptr);

}  // namespace modellint
