#include "model/weights/copies.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>

#include "model/weights/tensor_values.h"

namespace modellint {
namespace {

constexpr int64_t kLeastCopyBytes = 64;
constexpr uint64_t kWidestElement = 16;

// From the middle, since an embedding may start with a row of zeros. Empty if it repeats one value or cannot be read.
std::string SampleOfTensor(const TensorEntry& tensor) {
  constexpr uint64_t kSampleBytes = 1024;
  const Result<TensorValues> values = TensorValues::Open(tensor);
  if (!values) return "";
  const uint64_t size = values->file.size();
  const Result<std::string> sample = values->file.Read(size / 2 - std::min(size, kSampleBytes) / 2, kSampleBytes);
  if (!sample || sample->size() <= kWidestElement) return "";
  return std::equal(sample->begin() + kWidestElement, sample->end(), sample->begin()) ? "" : *sample;
}

// Equal for copies. 0 for a tensor that is not taken for one.
size_t CopyFingerprint(const TensorEntry& tensor) {
  if (tensor.role != TensorRole::kParameter || tensor.bytes < kLeastCopyBytes) return 0;
  std::string mark;
  if (tensor.coding.masked_crc) {
    mark = std::to_string(*tensor.coding.masked_crc);
  } else if (tensor.content.size > 0) {
    mark = SampleOfTensor(tensor);
  }
  return mark.empty() ? 0 : std::hash<std::string>()(mark + TypeName(tensor.dtype) + tensor.shape.ToString());
}

bool ShareBytes(const TensorContent& one, const TensorContent& other) {
  return one.file != nullptr && one.file == other.file && one.offset == other.offset;
}

bool IsCopyOf(const TensorEntry& original, const TensorEntry& tensor) {
  if (SampleOfTensor(tensor).empty()) return false;
  const Result<TensorValues> one = TensorValues::Open(original);
  const Result<TensorValues> other = TensorValues::Open(tensor);
  const Result<bool> are_same = one && other ? HaveSameBytes(one->file, other->file) : false;
  return are_same && *are_same;
}

}  // namespace

std::map<size_t, TensorCopy> FindCopies(const Model& model) {
  // Two visits, so that nothing but a number is held for each of many different tensors.
  std::vector<size_t> marks;
  model.ForEachTensor(TensorChoice::kWeights,
                      [&](const TensorEntry& tensor) { marks.push_back(CopyFingerprint(tensor)); });
  std::vector<size_t> sorted = marks;
  std::erase(sorted, 0);
  std::ranges::sort(sorted);
  std::map<size_t, TensorCopy> copies;
  if (std::ranges::adjacent_find(sorted) == sorted.end()) return copies;

  std::unordered_map<size_t, TensorEntry> originals;
  size_t next = 0;
  model.ForEachTensor(TensorChoice::kWeights, [&](const TensorEntry& tensor) {
    const size_t position = next++;
    const auto alike = std::equal_range(sorted.begin(), sorted.end(), marks[position]);
    if (alike.second - alike.first < 2) return;
    const auto [first, is_new] = originals.try_emplace(marks[position], tensor);
    if (is_new) return;
    if (ShareBytes(first->second.content, tensor.content)) {
      copies[position] = TensorCopy::kSharesBytes;
    } else if (IsCopyOf(first->second, tensor)) {
      copies[position] = TensorCopy::kStoredAgain;
    }
  });
  return copies;
}

}  // namespace modellint
