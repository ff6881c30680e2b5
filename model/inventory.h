#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/graph_summary.h"
#include "model/model.h"

namespace modellint {

struct InventoryTensor {
  std::string name;
  DataType dtype = tensorflow::DT_INVALID;
  Shape shape{};
  int64_t bytes = 0;
  std::vector<std::string> slices{};
};

// What a model holds, as `inspect` shows it. It outlives the model, so its places are of no use.
struct Inventory {
  std::string path;
  std::string_view kind = kMessageKind;
  std::string message_type{};  // Of its protobuf file.
  bool takes_requests = false;
  std::vector<ModelFile> files{};
  std::vector<GraphSummary> graphs{};  // With signatures and ports sorted by name, unless they are positional.
  std::vector<InventoryTensor> tensors{};
  std::vector<std::string> problems{};  // What keeps the inventory from being complete.
};

Inventory InventoryOf(const Model& model);

}  // namespace modellint
