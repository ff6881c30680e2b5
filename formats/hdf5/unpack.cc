#include "formats/hdf5/unpack.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <string>
#include <utility>

#include "base/child_process.h"
#include "base/text.h"
#include "formats/hdf5/describe.h"
#include "formats/hdf5/libhdf5.h"

namespace modellint {
namespace {

using Hdf5Dims = std::vector<hsize_t>;

constexpr uint64_t kHdf5BlockBytes = uint64_t{4} << 20U;
// libhdf5 keeps some kilobytes for each chunk of a read.
constexpr uint64_t kMostChunksInBlock = 1024;
// It holds a compressed chunk in memory, more than once.
constexpr uint64_t kMaxHdf5ChunkBytes = uint64_t{128} << 20U;

uint64_t ProductOf(std::span<const hsize_t> dims) {
  return std::accumulate(dims.begin(), dims.end(), uint64_t{1}, std::multiplies());
}

// Counts through the first `rank` dimensions like an odometer. False after the last position.
bool StepThrough(Hdf5Dims& at, const Hdf5Dims& step, const Hdf5Dims& end, size_t rank) {
  while (rank-- > 0) {
    at[rank] += step[rank];
    if (at[rank] < end[rank]) return true;
    at[rank] = 0;
  }
  return false;
}

std::string WhyFiltersAreNotRead(hid_t creation) {
  for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
    std::array<char, 32> name{};
    const H5Z_filter_t filter = H5Pget_filter2(creation, static_cast<unsigned>(i), nullptr, nullptr, nullptr,
                                               name.size(), name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    if (name.front() == '\0') return fmt::format("it is compressed with HDF5 filter {}", filter);
    return fmt::format("it is compressed with the filter '{}'", name.data());
  }
  return "";
}

// Copies a dataset in blocks of whole chunks, so that each chunk is unpacked once.
class DatasetCopy {
 public:
  DatasetCopy(hid_t dataset, Hdf5Node& node, const Spool& spool)
      : dataset_(dataset), node_(node), spool_(spool), dims_(node.shape.dims().begin(), node.shape.dims().end()) {
    if (dims_.empty()) dims_ = {1};
  }

  Hdf5Failure Run() {
    const Hdf5Id creation(H5Dget_create_plist(dataset_));
    const Hdf5Id stored(H5Dget_type(dataset_));
    const Hdf5Id plain(PlainTypeOf(*stored));
    if (!creation.ok() || !plain.ok()) return LastHdf5Failure(node_.path);
    node_.why_unread = WhyFiltersAreNotRead(*creation);
    if (node_.why_unread.empty()) ChooseBlock(*creation);
    if (!node_.why_unread.empty()) return {};

    std::string values(ProductOf(block_) * node_.element_bytes, '\0');
    const Hdf5Id space(H5Dget_space(dataset_));
    Hdf5Dims start(dims_.size());
    Hdf5Dims count(dims_.size());
    do {
      ReportChildProgress();
      for (size_t i = 0; i < dims_.size(); ++i) count[i] = std::min(block_[i], dims_[i] - start[i]);
      const Hdf5Id memory(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
      if (!node_.shape.IsScalar())
        H5Sselect_hyperslab(*space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr);
      std::ranges::fill(values, '\0');  // What was never written may be left alone.
      if (H5Dread(dataset_, *plain, *memory, *space, H5P_DEFAULT, values.data()) < 0)
        return LastHdf5Failure(node_.path);
      if (const Status written = Write(values, start, count); !written) {
        return {Hdf5Failure::Kind::kUnreadable, written.error().message};
      }
    } while (StepThrough(start, block_, dims_, dims_.size()));
    return {};
  }

 private:
  void ChooseBlock(hid_t creation) {
    block_.assign(dims_.size(), 1);
    const bool is_chunked = H5Pget_layout(creation) == H5D_CHUNKED;
    if (is_chunked) H5Pget_chunk(creation, static_cast<int>(block_.size()), block_.data());
    const uint64_t chunk_bytes = ProductOf(block_) * node_.element_bytes;
    if (chunk_bytes == 0 || chunk_bytes > kMaxHdf5ChunkBytes) {
      node_.why_unread = fmt::format("its chunks are over the limit of {}", HumanBytes(kMaxHdf5ChunkBytes));
      return;
    }
    uint64_t room = std::max<uint64_t>(1, kHdf5BlockBytes / chunk_bytes);
    if (is_chunked) room = std::min(room, kMostChunksInBlock);
    for (size_t i = dims_.size(); i-- > 0;) {
      const uint64_t chunks = std::min<uint64_t>(room, (dims_[i] - 1) / block_[i] + 1);
      block_[i] = std::min<hsize_t>(block_[i] * chunks, dims_[i]);
      room /= chunks;
    }
  }

  // Puts each row of the block where it lies in the whole.
  Status Write(std::string_view values, const Hdf5Dims& start, const Hdf5Dims& count) const {
    size_t split = dims_.size() - 1;
    while (split > 0 && count[split] == dims_[split]) --split;
    const uint64_t row_bytes = ProductOf(std::span(count).subspan(split)) * node_.element_bytes;
    const Hdf5Dims ones(dims_.size(), 1);
    Hdf5Dims row(dims_.size());
    do {
      uint64_t index = 0;
      for (size_t i = 0; i < dims_.size(); ++i) index = index * dims_[i] + start[i] + row[i];
      Status written = spool_.WriteAt(node_.content.offset + index * node_.element_bytes, values.substr(0, row_bytes));
      if (!written) return written;
      values.remove_prefix(row_bytes);
    } while (StepThrough(row, ones, count, split));
    return {};
  }

  hid_t dataset_;
  Hdf5Node& node_;
  const Spool& spool_;
  Hdf5Dims dims_;
  Hdf5Dims block_;
};

}  // namespace

Hdf5Report UnpackHdf5(const File& file, std::vector<Hdf5Node> datasets, const Spool& spool) {
  const hid_t opened = OpenWithLibhdf5(file, file.size());
  if (opened < 0) return {.failure = LastHdf5Failure("")};
  for (Hdf5Node& node : datasets) {
    const Hdf5Id dataset(H5Dopen2(opened, node.path.c_str(), H5P_DEFAULT));
    Hdf5Failure failure = dataset.ok() ? DatasetCopy(*dataset, node, spool).Run() : LastHdf5Failure(node.path);
    if (failure.kind != Hdf5Failure::Kind::kNone) return {.failure = std::move(failure)};
  }
  return {.nodes = std::move(datasets)};
}

}  // namespace modellint
