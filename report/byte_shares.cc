#include "report/byte_shares.h"

#include <algorithm>
#include <map>
#include <string_view>

#include "base/path.h"
#include "base/text.h"

namespace modellint {
namespace {

std::vector<ByteShare> LargestShares(const std::map<std::string, uint64_t>& bytes_by_name, std::string_view noun) {
  constexpr size_t kMostShares = 12;
  std::vector<ByteShare> shares;
  for (const auto& [name, bytes] : bytes_by_name) {
    if (bytes > 0) shares.push_back({name, bytes});
  }
  std::ranges::stable_sort(shares, std::greater(), &ByteShare::bytes);
  if (shares.size() <= kMostShares) return shares;
  const std::vector<ByteShare> others(shares.begin() + kMostShares - 1, shares.end());
  shares.resize(kMostShares - 1);
  shares.push_back({Counted(std::ssize(others), "other " + std::string(noun)), SumOfShares(others)});
  return shares;
}

// "block/conv" for `block/conv/kernel` and "block.conv" for `block.conv.weight`.
std::string_view LayerOfTensor(std::string_view label) {
  label = label.substr(0, label.find("/.ATTRIBUTES/"));
  for (const std::string_view ending : {".weight", ".bias"}) {
    if (label.ends_with(ending)) return label.substr(0, label.size() - ending.size());
  }
  return label.substr(0, label.rfind('/'));
}

}  // namespace

std::vector<ByteShare> SharesByUse(const Inventory& model) {
  std::vector<ByteShare> shares = {{"parameters", model.BytesOf(TensorRole::kParameter)},
                                   {"optimizer state", model.BytesOf(TensorRole::kOptimizer)},
                                   {"stored twice", model.BytesOf(TensorRole::kCopy)},
                                   {"other tensors", model.BytesOf(TensorRole::kOther)}};
  const uint64_t all = TotalBytes(model.files);
  shares.push_back({"graph and other data", all - std::min(all, SumOfShares(shares))});
  return shares;
}

std::vector<ByteShare> SharesByLayer(const Inventory& model) {
  std::map<std::string, uint64_t> bytes;
  for (const InventoryTensor& tensor : model.tensors) {
    if (tensor.role == TensorRole::kParameter) bytes[std::string(LayerOfTensor(tensor.Label()))] += tensor.BytesTaken();
  }
  return LargestShares(bytes, "layer");
}

std::vector<ByteShare> SharesByType(const Inventory& model) {
  std::map<std::string, uint64_t> bytes;
  for (const InventoryTensor& tensor : model.tensors) bytes[TypeName(tensor.dtype)] += tensor.BytesTaken();
  return LargestShares(bytes, "type");
}

std::vector<ByteShare> SharesByFile(const Inventory& model) {
  std::map<std::string, uint64_t> bytes;
  for (const ModelFile& file : model.files) {
    const bool is_inside = file.path.starts_with(model.path + "/");
    bytes[is_inside ? file.path.substr(model.path.size() + 1) : std::string(NameOf(file.path))] += file.bytes;
  }
  return LargestShares(bytes, "file");
}

uint64_t SumOfShares(const std::vector<ByteShare>& shares) {
  uint64_t sum = 0;
  for (const ByteShare& share : shares) sum += share.bytes;
  return sum;
}

}  // namespace modellint
