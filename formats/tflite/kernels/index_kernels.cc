// Operators that pick elements from a tensor, or put them into one.
#include <algorithm>
#include <functional>

#include "base/limits.h"
#include "formats/tflite/kernels/kernel_table.h"

namespace modellint::kernels {
namespace {

// The sizes from `first` up to `end`, as far as there are any.
Dims SizesBetween(const Dims& dims, int64_t first, int64_t end = kAnyRank) {
  end = std::clamp<int64_t>(end, 0, RankOf(dims));
  return {dims.begin() + std::clamp<int64_t>(first, 0, end), dims.begin() + end};
}

// Each index is held against the next of `limits`, in turn.
void NeedsIndicesBelow(Call& op, size_t input, const Dims& limits) {
  op.Running();
  const std::optional<Values> indices = limits.empty() ? std::nullopt : op.Integers(input);
  for (size_t i = 0; indices && i < indices->size(); ++i) {
    const int64_t limit = limits[i % limits.size()];
    if ((*indices)[i] >= 0 && (*indices)[i] < limit) continue;
    return op.Refuse(Defect::kShape, "finds the index {} in {}, for a dimension of {}", (*indices)[i],
                     op.In(input).Name(), limit);
  }
}

// Kernels check only that the flat position lies in the tensor, so an index that is too large may pick from the next row.
void NeedsFlatIndices(Call& op, size_t input, const Dims& limits) {
  op.Running();
  const std::optional<Values> indices = limits.empty() ? std::nullopt : op.Integers(input);
  if (!indices || Product(limits) < 0) return;
  double position = 0;
  for (size_t i = 0; i < indices->size(); ++i) {
    const size_t axis = i % limits.size();
    position = (axis == 0 ? 0 : position * static_cast<double>(limits[axis])) + static_cast<double>((*indices)[i]);
    const bool outside = axis + 1 == limits.size() && position >= static_cast<double>(Product(limits));
    if (outside || (*indices)[i] < 0) return NeedsIndicesBelow(op, input, limits);
  }
}

void Gather(Call& op) {
  op.NeedsType(op.In(1), kIndices | kInt16);
  if (op.In(0).type == kString) op.NeedsRank(0, 1);
  const std::optional<size_t> position = op.shaped() ? op.Axis(op.options().axis, op.Rank(0)) : std::nullopt;
  if (!position) return;
  const auto axis = static_cast<int64_t>(*position);
  const int64_t batch = op.options().batch_dims + (op.options().batch_dims < 0 ? op.Rank(1) : 0);
  if (batch < 0 || batch > axis || batch > op.Rank(1)) {
    return op.Refuse(Defect::kOption, "has the batch_dims {}, which do not fit axis {} and the indices {}",
                     op.options().batch_dims, axis, op.Shown(1));
  }
  for (int64_t i = 0; i < batch; ++i) op.NeedsSameSize(0, i, 1, i);
  op.Set(0, shapes::Joined(shapes::Joined(SizesBetween(op.DimsOf(0), 0, axis), SizesBetween(op.DimsOf(1), batch)),
                           SizesBetween(op.DimsOf(0), axis + 1)));
  if (op.Elements(0) == 0 || batch > 0) return;
  NeedsIndicesBelow(op, 1, {op.Size(0, axis)});
  const std::optional<Values> source = op.Rank(0) == 1 && op.ok() ? op.Integers(0) : std::nullopt;
  std::optional<Values> picked = source ? op.Integers(1) : std::nullopt;
  if (!source || !picked) return;
  for (int64_t& value : *picked) value = (*source)[static_cast<size_t>(value)];
  op.SetValues(0, picked);
}

void GatherNd(Call& op) {
  op.NeedsType(op.In(1), kIndices | kInt16);
  if (!op.NeedsRank(0, 1, kAnyRank) || !op.NeedsRank(1, 1, kAnyRank) || !op.shaped()) return;
  const int64_t depth = op.Size(1, -1);
  if (depth > op.Rank(0)) return op.Refuse(Defect::kShape, "has the indices {}, too deep for {}", op.Shown(1), op.Shown(0));
  op.Set(0, shapes::Joined(SizesBetween(op.DimsOf(1), 0, op.Rank(1) - 1), SizesBetween(op.DimsOf(0), depth)));
  NeedsFlatIndices(op, 1, SizesBetween(op.DimsOf(0), 0, depth));
}

void ScatterNd(Call& op) {
  const std::optional<Values> dims = op.Sizes(2);
  if (!op.NeedsRank(0, 1, kAnyRank) || !op.NeedsRank(1, 1, kAnyRank) || !op.NeedsRank(2, 1)) return;
  if (!op.shaped() || !dims) return;
  const int64_t depth = op.Size(0, -1);
  if (depth > RankOf(*dims)) {
    return op.Refuse(Defect::kShape, "has the indices {}, too deep for {}", op.Shown(0), ValuesText(*dims));
  }
  op.NeedsShape(1, shapes::Joined(SizesBetween(op.DimsOf(0), 0, op.Rank(0) - 1), SizesBetween(*dims, depth)));
  op.Set(0, *dims);
  if (depth == 1) NeedsIndicesBelow(op, 0, {dims->front()});
}

void SparseToDense(Call& op) {
  op.NeedsRank(0, 0, 2);
  op.NeedsRank(1, 1);
  op.NeedsRank(2, 0, 1);
  op.NeedsElements(3, 1);
  const std::optional<Values> dims = op.Sizes(1);
  if (!op.shaped()) return;
  op.NeedsElements(1, op.Rank(0) == 2 ? op.Size(0, 1) : 1);
  if (op.Rank(2) == 0 && op.Rank(0) > 0 && op.Size(0, 0) != 1) op.NeedsRank(2, 1);
  if (dims) op.Set(0, *dims);
}

void EmbeddingLookup(Call& op) {
  const Operand& table = op.In(1);
  const bool hybrid = table.type != kFloat32 && op.Out().type == kFloat32;
  if (table.is_quantized() && hybrid && table.tensor->zero_points[0] != 0) {
    op.Refuse(Defect::kQuantization, "needs the zero point 0 for {}", table.Name());
  }
  if (table.scale_count() > 1 && (!hybrid || table.tensor->quantized_dimension != 0)) {
    op.Refuse(Defect::kQuantization, "takes several scales for {} only by row, and with a float32 output", table.Name());
  }
  if (!hybrid && op.Out().type != table.type) {
    op.Doubt(Defect::kType, "treats {} as {}, but it is {}", op.Out().Name(), TypeText(table.type), TypeText(op.Out().type));
  }
  if (!op.NeedsRank(0, 1) || !op.NeedsRank(1, 2, kAnyRank) || !op.shaped()) return;
  op.Set(0, shapes::Joined(op.DimsOf(0), SizesBetween(op.DimsOf(1), 1)));
  if (op.Elements(1) != 0) NeedsIndicesBelow(op, 0, {op.Size(1, 0)});
}

void SparseEmbeddingLookup(Call& op) {
  op.SizeAtRunTime();
  for (const size_t input : {0U, 2U, 3U}) op.NeedsRank(input, 1);
  op.NeedsRank(1, 2);
  op.NeedsRank(4, 2, kAnyRank);
  op.NeedsSameSize(1, 0, 0, 0);
  op.NeedsSameSize(1, 0, 3, 0);
  op.NeedsSameSize(1, 1, 2, 0);
}

void HashtableLookup(Call& op) {
  op.NeedsType(op.Out(1), kUint8);
  op.NeedsRank(0, 1);
  op.NeedsRank(1, 1);
  op.NeedsRank(2, 1, op.In(2).type == kString ? 1 : kAnyRank);
  if (!op.NeedsSameSize(1, 0, 2, 0) || !op.shaped()) return;
  op.Set(0, shapes::Joined(op.DimsOf(0), SizesBetween(op.DimsOf(2), 1)));
  op.Set(1, op.DimsOf(0));
}

void OneHot(Call& op) {
  for (size_t i = 1; i < 4; ++i) op.NeedsElements(i, 1);
  const std::optional<int64_t> depth = op.FirstSize(1, kInt32);
  if (!op.shaped()) return;
  const int64_t axis = op.options().axis == -1 ? op.Rank(0) : op.options().axis;
  if (axis < 0 || axis > op.Rank(0)) {
    return op.Refuse(Defect::kOption, "has the axis {}, which must be from -1 to {}", axis, op.Rank(0));
  }
  if (!depth) return;
  Dims dims = op.DimsOf(0);
  dims.insert(dims.begin() + axis, *depth);
  op.Set(0, dims);
}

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
 op_.Set(0, dims_); if (has_bounds) FoldVector();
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
  const std::optional<Values> begin = op.Sizes(1); const std::optional<Values> end = op.Sizes(2); const std::optional<Values> strides = op.Sizes(3);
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

void Reverse(Call& op) {
  op.NeedsRank(1, 1);
  if (op.shaped()) op.NeedsRank(0, op.Elements(1), 8);
  SameShape(op);
  op.Running();
  std::optional<Values> axes = op.shaped() ? op.Integers(1) : std::nullopt;
  if (!axes || axes->empty()) return;
  for (int64_t& axis : *axes) axis = static_cast<int64_t>(op.Axis(axis, op.Rank(0)).value_or(0));
  std::ranges::sort(*axes);
  if (std::ranges::adjacent_find(*axes, [](int64_t a, int64_t b) { return a + 1 != b; }) == axes->end()) return;
  op.Refuse(Defect::kShape, "can only reverse neighbouring axes, which {} are not", ValuesText(*axes));
}

void ReverseSequence(Call& op) {
  op.NeedsRank(1, 1);
  SameShape(op);
  op.Running();
  const int64_t steps = op.options().axis;
  const int64_t batch = op.options().batch_dims;
  if (steps < 0 || batch < 0 || steps == batch) {
    return op.Refuse(Defect::kOption, "needs two axes that differ and are not negative, but has {} and {}", steps, batch);
  }
  if (!op.shaped() || !op.Axis(std::max(steps, batch), op.Rank(0)) || !op.NeedsSameSize(1, 0, 0, batch)) return;
  const std::optional<Values> lengths = op.Integers(1);
  if (!lengths || lengths->empty() || lengths->front() <= op.Size(0, steps)) return;
  op.Refuse(Defect::kShape, "cannot reverse {} steps along axis {} of {}", lengths->front(), steps, op.Shown(0));
}

void TopK(Call& op) {
  op.NeedsType(op.In(1), kInt32 | kInt16);
  op.NeedsElements(1, 1);
  op.NeedsRank(0, 1, kAnyRank);
  if (const std::optional<int64_t> count = op.FirstSize(1); count && op.shaped()) {
    if (*count > op.Size(0, -1)) op.Refuse(Defect::kShape, "cannot take the top {} from {}", *count, op.Shown(0));
    Dims dims = op.DimsOf(0);
    dims.back() = *count;
    op.Set(0, dims);
    op.Set(1, dims);
  }
  op.Running();
  op.NeedsType(op.Out(1), kInt32 | kInt16);
}

void Where(Call& op) {
  op.SizeAtRunTime();
  op.NeedsRank(0, 1, kAnyRank); op.SetRank(0, 2); }

 void Unique(Call& op) {
 if (!op.options().present) op.Refuse(Defect::kOption, "lacks its options");
  op.NeedsRank(0, 1);
  op.SizeAtRunTime();
  op.SetRank(0, 1);
 if (op.shaped()) op.Set(1, op.DimsOf(0));
}

void SortedSegments(Call& op) {
  op.SizeAtRunTime();
  const std::optional<Values> ids = op.Sizes(1);
  if (!op.NeedsSameSize(0, 0, 1, 0) || !op.shaped() || !ids || ids->empty() || op.Rank(1) != 1) return;
  const auto jump = std::ranges::adjacent_find(*ids, [](int64_t a, int64_t b) { return b != a && b != a + 1; });
  if (ids->front() != 0 || jump != ids->end()) {
    op.Refuse(Defect::kShape, "has the segments {}, which must count up from 0 without gaps", ValuesText(*ids));
  }
  op.Set(0, shapes::Joined(Dims{ids->back() + 1}, SizesBetween(op.DimsOf(0), 1)));
}

void UnsortedSegments(Call& op) {
  op.NeedsRank(2, 0, 1);
  op.NeedsElements(2, 1);
  const std::optional<Values> ids = op.Sizes(1);
  const std::optional<int64_t> count = op.FirstSize(2);
  if (!op.shaped() || !op.NeedsShape(1, SizesBetween(op.DimsOf(0), 0, op.Rank(1))) || !count) return;
  if (ids && !ids->empty() && std::ranges::max(*ids) >= *count) {
    op.Refuse(Defect::kShape, "names the segment {}, but has only {}", std::ranges::max(*ids), *count);
  }
  op.Set(0, shapes::Joined(Dims{*count}, SizesBetween(op.DimsOf(0), op.Rank(1))));
}

// Both versions have one kernel, which goes by the number of inputs.
void SuppressBoxes(Call& op) {
  const size_t outputs = op.input_count() - 3;
  if (!op.NeedsCounts(0, kAnyCount, outputs, outputs)) return;
  if (op.NeedsRank(0, 2) && op.In(0).dims) op.NeedsShape(0, {op.Size(0, 0), 4});
  if (op.NeedsRank(1, 1)) op.NeedsSameSize(0, 0, 1, 0);
  for (size_t i = 2; i < op.input_count(); ++i) op.NeedsRank(i, 0);
  const std::optional<int64_t> most = op.FirstSize(2);
  for (size_t i = 0; i < outputs; ++i) {
    op.SetType(i, i == 1 && outputs == 3 ? kFloat32 : kInt32);
    if (most && i + 1 < outputs) op.Set(i, {*most});
  }
  op.Set(outputs - 1, {});
}

void Multinomial(Call& op) {
  op.SizeAtRunTime();
  op.NeedsRank(0, 2);
  op.NeedsRank(1, 0);
  if (const std::optional<int64_t> count = op.FirstSize(1); count && op.shaped()) op.Set(0, {op.Size(0, 0), *count});
}

constexpr Types kPickable = kNumbers | kBool | kString;
constexpr Types kWithoutInt16 = kFloat32 | kBytes | kIndices;

constexpr Kernel kIndexKernels[] = {
    {"DYNAMIC_UPDATE_SLICE", "TTx", "=", kFloat32 | kFloat16 | kInt8 | kIndices | kBool, UpdateSlice},
    {"EMBEDDING_LOOKUP", "iT", ".", kFloat32 | kBytes | kInt4, EmbeddingLookup},
    {"EMBEDDING_LOOKUP_SPARSE", "iiif.", "f", kAnyType, SparseEmbeddingLookup},
    {"GATHER", "T.", "=", kPickable | kInt4, Gather, kEarlyTypes},
    {"GATHER_ND", "T.", "=", kPickable, GatherNd, kEarlyTypes},
    {"HASHTABLE_LOOKUP", "iiT", "T.", kAnyType, HashtableLookup},
    {"MULTINOMIAL", "fi", "x", kAnyType, Multinomial},
    {"NON_MAX_SUPPRESSION_V4", "ffif.|f", "..|.", kAnyType, SuppressBoxes},
    {"NON_MAX_SUPPRESSION_V5", "ffif.|f", "..|.", kAnyType, SuppressBoxes},
    {"ONE_HOT", "xuTT", "=", kWithoutInt16 | kBool, OneHot},
    {"REVERSE_SEQUENCE", "Tx", "T", kFloat32 | kUint8 | kInt16 | kIndices, ReverseSequence, kEarlyTypes},
    {"REVERSE_V2", "Ti", "T", kNumbers | kBool, Reverse, kEarlyTypes},
    {"SCATTER_ND", "iTi", "=", kWithoutInt16 | kBool, ScatterNd, kEarlyTypes},
    {"SEGMENT_SUM", "Ti", "t", kFloat32 | kInt32, SortedSegments, kEarlyTypes},
    {"SLICE", "Txx", "T", kPickable | kUint32, Slice, kFastSameScale},
    {"SPARSE_TO_DENSE", "xxTT", "=", kWithoutInt16, SparseToDense, kEarlyTypes},
    {"STRIDED_SLICE", "Tiii", "T", kPickable | kUint32, StridedSlice, kFastSameScale},
    {"TOPK_V2", "T.", "T.", kNumbers, TopK},
    {"UNIQUE", "T", "t.", kNumbers, Unique},
    {"UNSORTED_SEGMENT_MAX", "Tii", "t", kFloat32 | kInt32, UnsortedSegments, kEarlyTypes},
    {"UNSORTED_SEGMENT_MIN", "Tii", "t", kFloat32 | kInt32, UnsortedSegments, kEarlyTypes},
    {"UNSORTED_SEGMENT_PROD", "Tii", "t", kFloat32 | kInt32, UnsortedSegments, kEarlyTypes},
    {"UNSORTED_SEGMENT_SUM", "Tii", "t", kFloat32 | kInt32, UnsortedSegments, kEarlyTypes},
    {"WHERE", "T", "L", kWithoutInt16 | kBool | kUint32, Where, kEarlyTypes},
};

}  // namespace

KernelTable IndexKernels() { return kIndexKernels; }

}  // namespace modellint::kernels
