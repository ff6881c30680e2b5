#include "formats/tensorflow/checkpoint/v1_checkpoint.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/path.h"
#include "base/text.h"
#include "formats/tensorflow/checkpoint/checkpoint_table.h"
#include "formats/tensorflow/checkpoint/v1_record.h"
#include "model/file_fault.h"
#include "model/protobuf/protobuf_compat.h"
#include "proto/checkpoint.pb.h"

namespace modellint {
namespace {

class V1Reader {
 public:
  V1Reader(bool read_data, StoredCheckpoint& stored) : read_data_(read_data), stored_(stored) {}

  void Read() {
    for (const std::string& path : stored_.files) ReadFile(path);
    if (stored_.sound()) stored_.faults = std::move(conflicts_);
    for (auto& [name, listed] : tensors_) AddTensor(listed);
  }

 private:
  struct Listed {
    StoredTensor tensor;
    std::vector<StoredSlice> slices{};
    bool conflicting = false;
  };

  // The pieces that the current file lists and has not yet shown, by the two parts of their key.
  using Awaited = std::map<std::string, std::map<std::string, StoredTensor*, std::less<>>, std::less<>>;

  void AddBadEntry(const std::string& path, std::string_view subject, std::string message) {
    stored_.AddFault(CheckpointFault::Kind::kBadEntry, path, subject, std::move(message));
  }

  void ReadFile(const std::string& path) {
    awaited_.clear();
    bool has_list = false;
    const auto visit = [&](std::string_view key, std::string_view value) {
      if (key.empty()) {
        has_list = true;
        ReadList(path, value);
      } else if (StoredTensor* piece = read_data_ ? TakeAwaited(key) : nullptr) {
        JudgeRecord(path, *piece, ReadV1Record(piece->dtype, value));
      }
      return read_data_;
    };
    std::optional<Error> unreadable;
    const auto visit_large = [&](std::string_view key, const File& value) {
      if (key.empty()) {
        const Result<std::string> list = value.Read(0, value.size());
        if (list) return visit(key, *list);
        unreadable = list.error();
      } else if (StoredTensor* piece = TakeAwaited(key)) {
        const Result<V1Record> record = ReadV1Record(piece->dtype, value);
        if (record) JudgeRecord(path, *piece, *record);
        if (!record) unreadable = record.error();
      }
      return !unreadable;
    };
    const bool whole = VisitCheckpointTable(path, stored_, visit, visit_large);
    if (unreadable) return stored_.file_faults.push_back(Unreadable(path, *unreadable));
    if (whole && !has_list) AddBadEntry(path, NameOf(path), fmt::format("'{}' has no list of tensors", NameOf(path)));
    if (!whole || !read_data_) return;
    for (const auto& [prefix, pieces] : awaited_) {
      if (pieces.empty()) continue;
      const std::string name = TensorNameInKey(prefix);
      AddBadEntry(path, name,
                  fmt::format("'{}' lists tensor '{}' but lacks a record of its values", NameOf(path), name));
    }
  }

  void ReadList(const std::string& path, std::string_view bytes) {
    tensorflow::SavedTensorSlices list;
    const std::optional<std::string> problem = ParseBinary(bytes, list)
                                                   ? CheckpointVersionProblem(list.meta().versions())
                                                   : "has a list of tensors that does not parse";
    if (problem) return AddBadEntry(path, NameOf(path), fmt::format("'{}' {}", NameOf(path), *problem));
    for (const auto& meta : list.meta().tensor()) ListTensor(path, meta);
  }

  void ListTensor(const std::string& path, const tensorflow::SavedSliceMeta& meta) {
    std::vector<int64_t> dims;
    for (const auto& dim : meta.shape().dim()) dims.push_back(dim.size());
    if (const auto problem = StoredTypeProblem(meta.type(), dims, meta.shape().unknown_rank())) {
      return AddBadEntry(path, meta.name(), fmt::format("tensor '{}' {}", meta.name(), *problem));
    }
    const StoredTensor tensor{
        .name = stored_.Keep(meta.name()), .dims = stored_.Keep<int64_t>(dims), .dtype = meta.type()};
    Listed& listed = tensors_.try_emplace(tensor.name, Listed{tensor}).first->second;
    if (!listed.conflicting && (listed.tensor.dtype != tensor.dtype || !std::ranges::equal(listed.tensor.dims, dims))) {
      listed.conflicting = true;
      conflicts_.push_back(
          {CheckpointFault::Kind::kSliceInconsistent,
           {InFile(path), meta.name(),
            fmt::format("'{}' is {} {} here, but {} {} in an earlier listing", meta.name(), TypeName(tensor.dtype),
                        tensor.shape().ToString(), TypeName(listed.tensor.dtype), listed.tensor.shape().ToString())}});
    }
    auto& awaited = awaited_[SliceKeyPrefix(meta.name())];
    for (const auto& slice : meta.slice()) {
      const auto extents = stored_.Keep<Extent>(ExtentsOf(slice));
      listed.slices.push_back({extents});
      const auto piece_dims = SliceDims(dims, extents);
      if (!piece_dims) continue;  // A fault of the slice, whose record is then of no interest.
      stored_.pieces.push_back(
          {.name = tensor.name, .dims = stored_.Keep<int64_t>(*piece_dims), .dtype = tensor.dtype});
      listed.slices.back().piece = awaited[SliceKeySuffix(extents)] = &stored_.pieces.back();
    }
  }

  StoredTensor* TakeAwaited(std::string_view key) {
    const std::string prefix = SliceKeyPrefix(TensorNameInKey(key));
    const auto tensor = awaited_.find(prefix);
    if (tensor == awaited_.end() || !key.starts_with(prefix)) return nullptr;
    const auto piece = tensor->second.find(key.substr(prefix.size()));
    return piece == tensor->second.end() ? nullptr : tensor->second.extract(piece).mapped();
  }

  void JudgeRecord(const std::string& path, StoredTensor& piece, const V1Record& record) {
    if (!record.parses) {
      return AddBadEntry(path, piece.name, fmt::format("the record of tensor '{}' does not parse", piece.name));
    }
    const int64_t parts = IsComplexType(piece.dtype) ? 2 : 1;
    const bool is_whole = record.numbers % parts == 0;
    if (!is_whole || record.numbers / parts != ElementCount(piece.dims)) {
      return AddBadEntry(path, piece.name,
                         fmt::format("the record of tensor '{}' holds {}, but its shape {} needs {}", piece.name,
                                     is_whole ? Counted(record.numbers / parts, "value") : "half a complex number",
                                     piece.shape().ToString(), ElementCount(piece.dims).value_or(0)));
    }
    piece.size += record.string_bytes;
    if (CanBeNonFinite(piece.dtype)) stored_.scans[&piece] = record.scan;
  }

  // V1 stores even a whole tensor as a slice.
  void AddTensor(Listed& listed) {
    constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
    StoredTensor& tensor = stored_.tensors.emplace_back(listed.tensor);
    const int64_t width = ByteWidth(tensor.dtype);
    if (width > 0) tensor.size = std::min(ElementCount(tensor.dims).value_or(0), kMost / width) * width;
    for (const StoredSlice& slice : listed.slices) {
      if (width == 0 && slice.piece != nullptr) tensor.size += slice.piece->size;
    }
    const StoredTensor* only = listed.slices.size() == 1 ? listed.slices.front().piece : nullptr;
    if (only == nullptr || !std::ranges::equal(only->dims, tensor.dims)) {
      tensor.slices = stored_.Keep<StoredSlice>(listed.slices);
    } else if (const auto scan = stored_.scans.extract(only); scan && !scan.mapped().all_finite()) {
      stored_.scans[&tensor] = scan.mapped();
    }
    if (listed.slices.empty() && stored_.sound()) {
      AddBadEntry(stored_.files.front(), tensor.name, fmt::format("tensor '{}' is listed without data", tensor.name));
    }
  }

  bool read_data_;
  StoredCheckpoint& stored_;
  std::map<std::string_view, Listed> tensors_;
  Awaited awaited_;
  std::vector<CheckpointFault> conflicts_;  // Of a higher layer, so they wait until all files are known to be whole.
};

}  // namespace

void ReadV1Tables(bool read_data, StoredCheckpoint& stored) { V1Reader(read_data, stored).Read(); }

}  // namespace modellint
