#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/inventory.h"

// Ways to divide a model's bytes.
namespace modellint {

struct ByteShare {
  std::string name;
  uint64_t bytes = 0;
};

// Parameters, optimizer state, copies, other tensors and the rest of the files, always these five and in this order.
// Compressed files may take less than their sum.
std::vector<ByteShare> SharesByUse(const Inventory& model);

// These give the largest few, and then one share for all others.
std::vector<ByteShare> SharesByLayer(const Inventory& model);  // Of the parameters.
std::vector<ByteShare> SharesByType(const Inventory& model);
std::vector<ByteShare> SharesByFile(const Inventory& model);

uint64_t SumOfShares(const std::vector<ByteShare>& shares);

}  // namespace modellint
