// Operators that pick elements from a tensor, or put them into one.
#include <algorithm>

#include "formats/tflite/kernels/kernel_table.h"

namespace modellint::kernels {
namespace {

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

// Kernels check only that the flat position lies in the tensor, so an index that is too large may pick from the next
// row.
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
  if (depth > op.Rank(0))
    return op.Refuse(Defect::kShape, "has the indices {}, too deep for {}", op.Shown(1), op.Shown(0));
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
    op.Refuse(Defect::kQuantization, "takes several scales for {} only by row, and with a float32 output",
              table.Name());
  }
  if (!hybrid && op.Out().type != table.type) {
    op.Doubt(Defect::kType, "treats {} as {}, but it is {}", op.Out().Name(), TypeText(table.type),
             TypeText(op.Out().type));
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
    return op.Refuse(Defect::kOption, "needs two axes that differ and are not negative, but has {} and {}", steps,
                     batch);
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
  op.NeedsRank(0, 1, kAnyRank);
  op.SetRank(0, 2);
}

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
    {"SPARSE_TO_DENSE", "xxTT", "=", kWithoutInt16, SparseToDense, kEarlyTypes},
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
