#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/graph_summary.h"
#include "model/model.h"
#include "model/weights/statistics.h"

namespace modellint {

struct InventoryTensor {
  std::string name;
  DataType dtype = tensorflow::DT_INVALID;
  Shape shape{};
  int64_t bytes = 0;
  std::vector<std::string> slices{};
  std::string variable{};  // The name that a person gave it, if that is not `name`.
  TensorRole role = TensorRole::kParameter;
  bool is_in_graph = false;
  bool shares_bytes = false;                        // With an earlier one, so that it takes no room.
  std::shared_ptr<const ValueStatistics> values{};  // If they were asked for, and are numbers that can be read.

  const std::string& Label() const { return variable.empty() ? name : variable; }
  uint64_t BytesTaken() const { return shares_bytes ? 0 : static_cast<uint64_t>(bytes); }
};

// What a model holds, as `inspect` shows it. It outlives the model, so its places are of no use.
struct Inventory {
  std::string path;
  std::string_view kind = kMessageKind;
  std::string message_type{};  // Of its protobuf file.
  bool takes_requests = false;
  std::vector<ModelFile> files{};
  std::vector<GraphSummary> graphs{};  // With signatures and ports sorted by name, unless they are positional.
  std::deque<InventoryTensor> tensors{};
  bool has_values = false;
  std::vector<std::string> problems{};  // What keeps the inventory from being complete.

  // The elements of the tensors that are parameters.
  uint64_t Parameters() const;
  uint64_t BytesOf(TensorRole role) const;
};

// With each tensor's statistics if the model was loaded with ModelOptions::opens_values.
Inventory InventoryOf(const Model& model);

}  // namespace modellint
