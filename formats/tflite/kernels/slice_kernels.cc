// Operators that cut a block out of a tensor, or put one in.
#include <algorithm>
#include <functional>

#include "base/limits.h"
#include "formats/tflite/kernels/kernel_table.h"

namespace modellint::kernels {
namespace {

void Slice(Call& op) {
  op.NeedsRank(0, 0, 5);
  if (!op.NeedsRank(1, 1) || !op.NeedsRank(2, 1) || !op.NeedsSameSize(1, 0, 2, 0)) return;
  // The kernel keeps a declared shape that has no free size, and then checks no bound.
  const TfliteTensor& declared = *op.Out().tensor;
  const bool keeps = !declared.shape.empty() && std::ranges::count(declared.shape_signature, -1) == 0;
  const std::optional<Values> begin = op.Sizes(1);
  const std::optional<Values> sizes = op.Sizes(2);
  if (keeps) op.Set(0, declared.shape);
  if (!keeps && (!begin || !sizes) && op.shaped()) op.SetRank(0, op.Rank(0));
  if (!op.shaped() || !begin || !sizes || RankOf(*sizes) < op.Rank(0)) return;
  Dims dims = op.DimsOf(0);
  for (size_t i = 0; i < dims.size(); ++i) {
    const int64_t room = dims[i] - (*begin)[i];
    dims[i] = (*sizes)[i] == -1 ? room : (*sizes)[i];
    if (dims[i] >= 0 && dims[i] <= room) continue;
    const std::string reason =
        fmt::format("cannot take {} at {} from {}", ValuesText(*sizes), ValuesText(*begin), op.Shown(0));
    return keeps ? op.Doubt(Defect::kShape, "{}", reason) : op.Refuse(Defect::kShape, "{}", reason);
  }
  if (!keeps) op.Set(0, dims);
  const std::optional<Values> values = op.Rank(0) == 1 && begin->front() >= 0 ? op.Integers(0) : std::nullopt;
  if (values) op.SetValues(0, SizesBetween(*values, begin->front(), begin->front() + dims[0]));
}

class StridedSlicer {
 public:
  StridedSlicer(Call& op, Values begin, Values end, Values strides)
      : op_(op), begin_(std::move(begin)), end_(std::move(end)), strides_(std::move(strides)) {}

  void Run(bool has_bounds) {
    const TfliteOptions& options = op_.options();
    const int64_t count = RankOf(begin_);
    int64_t rank = op_.Rank(0);
    for (int64_t i = 0; i < count; ++i) rank += Bit(options.new_axis_mask & ~options.ellipsis_mask, i) ? 1 : 0;
    if (rank > 5) return op_.Refuse(Defect::kOption, "adds axes up to rank {}, but the limit is 5", rank);
    // An ellipsis stands for the dimensions that the entries leave over, and here for at least one.
    int64_t spread = 0;
    for (int64_t position = 0; position < rank && op_.ok();) {
      if (Bit(options.ellipsis_mask, position)) {
        const int64_t width = std::clamp<int64_t>(1 + rank - count, 1, rank - position);
        for (int64_t i = 0; i < width; ++i) dims_.push_back(op_.Size(0, axis_++));
        spread = width - 1;
        position += width;
      } else if (!TakeEntry(position++ - spread)) {
        return;
      }
    }
    if (!has_bounds && !dims_.empty()) return op_.SetRank(0, RankOf(dims_));
    op_.Set(0, dims_);
    if (has_bounds) FoldVector();
  }

 private:
  static bool Bit(int32_t mask, int64_t position) {
    return position >= 0 && position < 32 && ((static_cast<uint32_t>(mask) >> position) & 1U) != 0;
  }

  bool TakeEntry(int64_t entry) {
    const TfliteOptions& options = op_.options();
    if (Bit(options.new_axis_mask, entry)) {
      dims_.push_back(1);
      return true;
    }
    if (axis_ >= op_.Rank(0)) return false;
    const int64_t size = op_.Size(0, axis_++);
    if (entry >= RankOf(begin_)) {
      dims_.push_back(size);
      return true;
    }
    if (entry >= RankOf(strides_)) return false;
    const auto at = static_cast<size_t>(entry);
    stride_ = strides_[at];
    if (stride_ == 0) {
      op_.Refuse(Defect::kShape, "has the strides {}, none of which may be 0", ValuesText(strides_));
      return false;
    }
    const int64_t low = stride_ > 0 ? 0 : -1;
    const int64_t high = size + low;
    const auto bound = [&](int64_t index) { return std::clamp(index < 0 ? index + size : index, low, high); };
    const int64_t first = stride_ > 0 ? low : high;
    const int64_t last = stride_ > 0 ? high : low;
    start_ = Bit(options.begin_mask, entry) ? first : bound(begin_[at]);
    if (Bit(options.shrink_axis_mask, entry)) return true;
    int64_t stop = Bit(options.end_mask, entry) ? last : bound(end_[at]);
    if (op_.delegated() && stride_ == 1 && stop == 0 && end_[at] == 0 && size > 0 && !options.offset) {
      op_.Doubt(Defect::kShape, "ends dimension {} at 0: the plain kernel takes nothing of it, and XNNPACK all", entry);
      stop = size;
    }
    const int64_t length = (options.offset ? end_[at] : stop - start_) * (stride_ > 0 ? 1 : -1);
    dims_.push_back(std::max<int64_t>(0, (length + std::abs(stride_) - 1) / std::abs(stride_)));
    return true;
  }

  void FoldVector() {
    const std::optional<Values> source = op_.Rank(0) == 1 && dims_.size() <= 1 ? op_.Integers(0) : std::nullopt;
    if (!source) return;
    Values values;
    for (int64_t at = start_; RankOf(values) < Product(dims_) && at >= 0 && at < RankOf(*source); at += stride_) {
      values.push_back((*source)[static_cast<size_t>(at)]);
    }
    op_.SetValues(0, values);
  }

  Call& op_;
  Values begin_, end_, strides_;
  Dims dims_;
  int64_t axis_ = 0;  // Of the input.
  int64_t start_ = 0;
  int64_t stride_ = 1;
};

void StridedSlice(Call& op) {
  op.NeedsRank(0, 0, 5);
  for (size_t i = 1; i < 4; ++i) op.NeedsRank(i, 1);
  op.NeedsSameSize(1, 0, 2, 0);
  const std::optional<Values> begin = op.Sizes(1);
  const std::optional<Values> end = op.Sizes(2);
  const std::optional<Values> strides = op.Sizes(3);
  if (!op.shaped() || !strides) return;
  const bool is_known = begin && end;
  if (!is_known && op.In(1).has_made_up_size) return;
  const Values zeros(static_cast<size_t>(std::min<int64_t>(op.Size(1, 0), kMaxRank)));
  StridedSlicer(op, begin.value_or(zeros), end.value_or(zeros), *strides).Run(is_known);
}

void UpdateSlice(Call& op) {
  if (!op.shaped() || !op.NeedsShape(2, {op.Rank(0)}) || !op.NeedsRank(1, op.Rank(0))) return;
  if (!std::ranges::equal(op.DimsOf(1), op.DimsOf(0), std::less_equal())) {
    op.Refuse(Defect::kShape, "cannot put {} into {}", op.Shown(1), op.Shown(0));
  }
  SameShape(op);
}

constexpr Types kSliceable = kNumbers | kBool | kString | kUint32;

constexpr Kernel kSliceKernels[] = {
    {"DYNAMIC_UPDATE_SLICE", "TTx", "=", kFloat32 | kFloat16 | kInt8 | kIndices | kBool, UpdateSlice},
    {"SLICE", "Txx", "T", kSliceable, Slice, kFastSameScale},
    {"STRIDED_SLICE", "Tiii", "T", kSliceable, StridedSlice, kFastSameScale},
};

}  // namespace

KernelTable SliceKernels() { return kSliceKernels; }

}  // namespace modellint::kernels
