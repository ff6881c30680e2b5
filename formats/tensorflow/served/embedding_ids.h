#pragma once

#include <cstdint>
#include <vector>

#include "formats/tensorflow/graph/program.h"

namespace modellint {

// A lookup of rows by the ids of a table, where the table can give an id that has no row.
struct EmbeddingOverrun {
  const Node* gather;
  const Node* table;
  const Node* embedding;  // A variable or constant.
  int64_t largest_id;
  int64_t rows;
};

// Each pair of a table and an embedding once. Where there are signatures, only what they run.
std::vector<EmbeddingOverrun> FindEmbeddingOverruns(const Program& program);

}  // namespace modellint
