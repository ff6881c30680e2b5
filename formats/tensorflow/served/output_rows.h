#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/tensorflow/graph/signatures.h"

namespace modellint {

// The size of the batch that is tried. No usual size of a layer is a multiple of it.
inline constexpr int64_t kTriedBatch = 13;

// An output that does not have one row for each row of the request.
struct RowChange {
  std::string_view output;
  const Node* node;             // The last that sets the number of rows; null if that cannot be told.
  std::optional<int64_t> rows;  // For a batch of kTriedBatch. Nothing if the values decide.
};

// The first by key, for a signature whose tensors are all dense and have a free first dimension.
std::optional<RowChange> FindRowChange(const Signature& signature);

}  // namespace modellint
