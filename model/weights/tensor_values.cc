#include "model/weights/tensor_values.h"

#include <memory>
#include <utility>

#include "base/memory_file.h"

namespace modellint {
namespace {

class FilledSource final : public ByteSource {
 public:
  FilledSource(File start, std::string filler) : start_(std::move(start)), filler_(std::move(filler)) {}

  Status ReadAt(uint64_t offset, std::span<char> buffer) const override {
    const uint64_t held = std::min<uint64_t>(buffer.size(), start_.size() - std::min(offset, start_.size()));
    for (uint64_t i = held; i < buffer.size(); ++i) buffer[i] = filler_[(offset + i) % filler_.size()];
    return start_.ReadAt(offset, buffer.first(held));
  }

 private:
  File start_;
  std::string filler_;
};

Result<File> OpenStoredBytes(const TensorEntry& tensor) {
  if (tensor.coding.open) return tensor.coding.open();
  const TensorContent& content = tensor.content;
  if (content.size == 0 && tensor.shape.Elements() != 0) return Fail("its data is missing or of an unknown kind");
  if (content.file == nullptr) return FileInMemory(std::string(content.bytes));
  return content.file->Part(content.file->path(), {content.offset, content.size});
}

}  // namespace

Result<TensorValues> TensorValues::Open(const TensorEntry& tensor) {
  Result<File> file = OpenStoredBytes(tensor);
  if (!file) return file.error();
  TensorValues values{std::move(*file), {tensor.dtype, tensor.coding.packed_bits}, tensor.coding.quantization};
  if (!values.are_numbers()) return values;

  const uint64_t parts = IsComplexType(tensor.dtype) ? 2 : 1;
  const uint64_t bits = parts * static_cast<uint64_t>(values.decoder.bits());
  const auto elements = static_cast<uint64_t>(tensor.shape.Elements().value_or(0));
  const uint64_t held = std::min(elements, values.file.size() * 8 / bits);
  values.file = values.file.Part(values.file.path(), {0, (held * bits + 7) / 8});
  values.stored = held * parts;
  values.repeats = elements - held;
  if (values.repeats == 0) return values;
  if (!tensor.coding.open && !tensor.coding.is_sparse) return Fail("its data is shorter than its shape needs");
  values.filler.resize((bits + 7) / 8);
  if (tensor.coding.is_sparse || held == 0) return values;
  const Status read = values.file.ReadAt(values.file.size() - values.filler.size(), values.filler);
  if (!read) return read.error();
  return values;
}

size_t TensorValues::NumbersIn(uint64_t offset, std::string_view bytes) const {
  const auto bits = static_cast<uint64_t>(decoder.bits());
  return std::min(bytes.size() * 8 / bits, stored - offset * 8 / bits);
}

void TensorValues::Decode(uint64_t first, std::string_view bytes, std::span<double> numbers, bool is_real) const {
  decoder.Decode(bytes, numbers);
  if (!is_real || !quantization) return;
  for (size_t i = 0; i < numbers.size(); ++i) {
    const size_t turn = (first + i) / quantization->stride % quantization->scales.size();
    numbers[i] = numbers[i] * quantization->scales[turn] + quantization->offsets[turn];
  }
}

std::vector<double> TensorValues::FillerNumbers(bool is_real) const {
  std::vector<double> numbers(filler.size() * 8 / static_cast<size_t>(std::max(decoder.bits(), 8)));
  Decode(0, filler, numbers, is_real);
  return numbers;
}

void TensorValues::ExtendTo(uint64_t size) {
  if (repeats == 0 || size <= file.size()) return;
  repeats -= (size - file.size()) / filler.size();
  stored = size * 8 / static_cast<uint64_t>(decoder.bits());
  file = File(file.path(), std::make_shared<FilledSource>(file, filler), {0, size});
}

Result<bool> HaveSameBytes(const File& one, const File& other) {
  if (one.size() != other.size()) return false;
  FileWindow left(one, one.size());
  FileWindow right(other, other.size());
  for (uint64_t at = 0; at < one.size(); at += FileWindow::kBytes) {
    const bool are_same = left.At(at, one.size() - at) == right.At(at, one.size() - at);
    if (left.error() || right.error()) return *(left.error() ? left : right).error();
    if (!are_same) return false;
  }
  return true;
}

void ForEachTensorBatch(const Model& model, TensorChoice choice,
                        const std::function<void(std::span<const TensorEntry>)>& visit) {
  constexpr size_t kTensorsPerBatch = 1024;
  std::vector<TensorEntry> batch;
  model.ForEachTensor(choice, [&](const TensorEntry& tensor) {
    batch.push_back(tensor);
    if (batch.size() == kTensorsPerBatch) visit(std::exchange(batch, {}));
  });
  visit(batch);
}

}  // namespace modellint
