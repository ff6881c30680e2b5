// Slices, gathers and scatters.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "formats/tensorflow/shapes/op_table.h"

namespace modellint::shapes {
namespace {

void Slice(OpContext& op) {
  std::optional<Values> begins = op.Vector(1);
  std::optional<Values> sizes = op.Vector(2);
  if (!op.ok() || (!begins && !sizes))
    return op.Set(0, op.DimsOf(0) != nullptr ? op.Intern(AnyOfRank(RankOf(*op.DimsOf(0)))) : nullptr);
  if (!begins) begins = Values(sizes->size(), kAnyValue);
  if (!sizes) sizes = Values(begins->size(), kAnyValue);
  Dims dims = op.WithRank(0, RankOf(*sizes));
  for (size_t i = 0; i < dims.size(); ++i) {
    const int64_t begin = (*begins)[i];
    const int64_t size = (*sizes)[i];
    if (size != kAnyValue && size < -1) return op.Misfit("the size {} must not be below -1", ValuesText(*sizes));
    const int64_t end = AddSizes(std::max<int64_t>(begin, 0), std::max<int64_t>(size, 0));
    if (op.certain() && ((begin != kAnyValue && begin < 0) || (dims[i] != kAnySize && end > dims[i]))) {
      return op.Misfit("a slice at {} of size {} leaves the input", ValuesText(*begins), ValuesText(*sizes));
    }
    const bool rest_is_known = size == -1 && begin >= 0 && dims[i] >= begin;
    dims[i] = rest_is_known ? dims[i] - begin : std::max(size, kAnySize);
  }
  op.Set(0, dims);
  if (const Values* values = op.In(0).values; values != nullptr && dims.size() == 1 && op.ok()) {
    const int64_t begin = begins->front();
    if (begin < 0 || dims[0] < 0 || begin > RankOf(*values) - dims[0]) return;
    op.SetValues(0, Values(values->begin() + begin, values->begin() + begin + dims[0]));
  }
}

// Python's `x[a:b:c, i, None, ...]`, as three vectors and five masks.
class StridedSlicer {
 public:
  explicit StridedSlicer(OpContext& op)
      : op_(op),
        begin_mask_(Mask("begin_mask")),
        end_mask_(Mask("end_mask")),
        ellipsis_mask_(Mask("ellipsis_mask")),
        new_axis_mask_(Mask("new_axis_mask")),
        shrink_mask_(Mask("shrink_axis_mask")) {}

  void Apply() {
    if (std::popcount(ellipsis_mask_) > 1)
      return op_.BadAttr("ellipsis_mask", "is {}, which marks more than one ellipsis", op_.Int("ellipsis_mask"));
    const Dims* input = op_.DimsOf(0);
    if (!ReadVectors() || input == nullptr) return;
    size_t indexed = 0;
    for (size_t i = 0; i < strides_.size(); ++i) indexed += Has(ellipsis_mask_ | new_axis_mask_, i) ? 0 : 1;
    if (indexed > input->size())
      return op_.Misfit("it indexes {} dimensions of a tensor of rank {}", indexed, input->size());
    auto next = input->begin();
    for (size_t i = 0; i < strides_.size(); ++i) {
      if (Has(ellipsis_mask_, i)) {
        const auto end = next + static_cast<ptrdiff_t>(input->size() - indexed);
        dims_.insert(dims_.end(), next, end);
        next = end;
      } else if (Has(new_axis_mask_, i)) {
        dims_.push_back(1);
      } else {
        Index(i, *next++);
      }
    }
    dims_.insert(dims_.end(), next, input->end());
    op_.Set(0, dims_);
    if (input->size() == 1 && indexed == 1) FoldValues();
  }

 private:
  static constexpr size_t kMaskBits = 32;

  static bool Has(uint32_t mask, size_t bit) { return ((mask >> bit) & 1U) != 0; }
  uint32_t Mask(std::string_view attr) { return static_cast<uint32_t>(op_.Int(attr)); }

  bool ReadVectors() {
    if (op_.In(3).values == nullptr || (op_.DimsOf(0) == nullptr && !op_.certain())) return false;
    const std::optional<Values> begins = op_.Vector(1);
    const std::optional<Values> ends = op_.Vector(2);
    const std::optional<Values> strides = op_.Vector(3);
    if (!strides || strides->size() >= kMaskBits) return false;

    begins_ = begins.value_or(Values(strides->size(), kAnyValue));
    ends_ = ends.value_or(Values(strides->size(), kAnyValue));
    strides_ = *strides;
    return op_.ok();
  }

  // Applies entry `i` to a dimension of `size`.
  void Index(size_t i, int64_t size) {
    step_ = strides_[i];
    if (step_ == 0) return op_.Misfit("the strides {} must not be 0", ValuesText(strides_));
    if (Has(shrink_mask_, i)) return Shrink(begins_[i], size);
    const int64_t begin = Bound(begins_[i], Has(begin_mask_, i), step_ < 0, size);
    const int64_t end = Bound(ends_[i], Has(end_mask_, i), step_ > 0, size);
    if (step_ == kAnyValue || begin == kAnyValue || end == kAnyValue) return dims_.push_back(kAnySize);
    const int64_t distance = end - begin;
    first_ = begin;
    count_ = (distance < 0) != (step_ < 0) ? 0 : distance / step_ + (distance % step_ != 0 ? 1 : 0);
    dims_.push_back(count_);
  }

  void Shrink(int64_t index, int64_t size) {
    if (step_ != kAnyValue && step_ < 0) return op_.Misfit("a single index cannot have the stride {}", step_);
    if (index == kAnyValue || size == kAnySize) return;
    if (index < -size || index >= size) return op_.Misfit("index {} is outside a dimension of size {}", index, size);
    first_ = index < 0 ? index + size : index;
    count_ = 1;
  }

  // Where a range starts or stops, clamped to the dimension. A masked bound is one of its two edges.
  int64_t Bound(int64_t value, bool masked, bool upper_edge, int64_t size) const {
    if (size == kAnySize) return kAnyValue;
    const int64_t low = step_ > 0 ? 0 : -1;
    const int64_t high = low + size;
    if (masked) return upper_edge ? high : low;
    return value == kAnyValue ? kAnyValue : std::clamp(value < 0 ? value + size : value, low, high);
  }

  void FoldValues() {
    const Values* input = op_.In(0).values;
    if (input == nullptr || count_ == kAnySize || !op_.ok()) return;
    Values values;
    for (int64_t i = 0; i < count_; ++i) values.push_back((*input)[first_ + i * step_]);
    op_.SetValues(0, std::move(values));
  }

  OpContext& op_;
  uint32_t begin_mask_;
  uint32_t end_mask_;
  uint32_t ellipsis_mask_;
  uint32_t new_axis_mask_;
  uint32_t shrink_mask_;
  Values begins_;
  Values ends_;
  Values strides_;
  Dims dims_;
  // The elements that the last entry took.
  int64_t first_ = 0;
  int64_t step_ = 1;
  int64_t count_ = kAnySize;
};

void StridedSlice(OpContext& op) { StridedSlicer(op).Apply(); }

void CheckIndices(OpContext& op, const Values* indices, int64_t size) {
  if (!op.certain() || indices == nullptr || size == kAnySize) return;
  for (const int64_t index : *indices) {
    // Negative ones are left alone: on a GPU they give zeros, which some models rely on.
    if (index >= size) return op.Misfit("index {} is outside a dimension of size {}", index, size);
  }
}

void GatherFrom(OpContext& op, const Dims* params, std::optional<int64_t> axis, int64_t batch_dims) {
  const Dims* indices = op.DimsOf(1);
  if (params == nullptr || !axis) return;
  const auto position = op.Axis(*axis, RankOf(*params));
  if (!position || indices == nullptr) return;
  const int64_t batch = batch_dims < 0 ? batch_dims + RankOf(*indices) : batch_dims;
  if (batch < 0 || batch > RankOf(*indices) || batch > static_cast<int64_t>(*position)) {
    return op.Misfit("'batch_dims' is {}, with axis {} and indices of rank {}", batch_dims, *axis, indices->size());
  }
  const std::span<const int64_t> sizes = *params;
  if (Product(sizes) != 0) CheckIndices(op, op.In(1).values, sizes[*position]);
  op.Set(0, Joined(Joined(sizes.first(*position), std::span(*indices).subspan(batch)), sizes.subspan(*position + 1)));

  const Values* source = op.In(0).values;
  if (source == nullptr || params->size() != 1 || op.In(1).values == nullptr) return;
  Values values = *op.In(1).values;
  for (int64_t& value : values) value = value >= 0 && value < RankOf(*source) ? (*source)[value] : kAnyValue;
  op.SetValues(0, std::move(values));
}

void Gather(OpContext& op) { GatherFrom(op, op.DimsOf(0), 0, 0); }
void GatherOnAxis(OpContext& op) { GatherFrom(op, op.DimsOf(0), op.Number(2), op.Int("batch_dims")); }

void GatherFromVariable(OpContext& op) {
  const int64_t batch_dims = op.Int("batch_dims");
  if (batch_dims >= 0) GatherFrom(op, op.In(0).content, batch_dims, batch_dims);
}

// The shape of what N-dimensional `indices` pick from `target`.
const Dims* PickedShape(OpContext& op, const Dims* target, size_t indices_input) {
  const Dims* indices = op.WithRankAtLeast(indices_input, 1);
  if (target == nullptr || indices == nullptr || indices->back() == kAnySize) return nullptr;
  if (indices->back() > RankOf(*target)) {
    op.Misfit("each index has {} parts, but the tensor has shape {}", indices->back(), ShapeText(target));
    return nullptr;
  }
  return op.Intern(Joined(std::span(*indices).first(indices->size() - 1), std::span(*target).subspan(indices->back())));
}

void GatherNd(OpContext& op) { op.Set(0, PickedShape(op, op.DimsOf(0), 1)); }

void ScatterInto(OpContext& op, const Dims* target, size_t indices_input) {
  op.Set(0, target);
  const Dims* indices = op.DimsOf(indices_input);
  const Dims* updates = op.DimsOf(indices_input + 1);
  // A vector of indices is read in two ways, and nothing is checked when there is nothing to do.
  if (indices == nullptr || indices->size() < 2 || updates == nullptr || Product(*updates) == 0) return;
  op.Same(PickedShape(op, target, indices_input), updates, "the shapes of the indexed part and the updates");
}

void ScatterNd(OpContext& op) { ScatterInto(op, op.AsShape(2), 0); }
void TensorScatter(OpContext& op) { ScatterInto(op, op.DimsOf(0), 1); }

// Rows of a variable get updates of their shape, or one scalar.
template <const Dims* Fact::*kVariable>
void ScatterRows(OpContext& op) {
  const Dims* variable = op.In(0).*kVariable;
  const Dims* updates = op.DimsOf(2);
  op.Set(0, variable);
  if (variable == nullptr || variable->empty() || op.DimsOf(1) == nullptr || updates == nullptr || updates->empty())
    return;
  op.Same(op.Intern(Joined(*op.DimsOf(1), std::span(*variable).subspan(1))), updates,
          "the shapes of the indexed rows and the updates");
}

// What follows in the shape of `data` after that of `indices`, with which it must begin.
const Dims* RowShape(OpContext& op, size_t data, size_t indices) {
  const Dims* lead = op.DimsOf(indices);
  const Dims* dims = lead != nullptr ? op.WithRankAtLeast(data, RankOf(*lead)) : nullptr;
  if (dims == nullptr) return nullptr;
  const auto rest = dims->begin() + RankOf(*lead);
  op.Same(op.Intern(Dims(dims->begin(), rest)), lead,
          "the leading dimensions of the data and the shape of its indices");
  return op.Intern(Dims(rest, dims->end()));
}

void UnsortedSegments(OpContext& op) {
  const int64_t segments = op.AsSize(2);
  if (const Dims* row = RowShape(op, 0, 1)) op.Set(0, Joined(Dims{segments}, *row));
}

void DynamicPartition(OpContext& op) {
  const Dims* row = RowShape(op, 0, 1);
  if (row == nullptr) return;
  const Dims* part = op.Intern(Joined(Dims{kAnySize}, *row));
  for (size_t i = 0; i < op.output_count(); ++i) op.Set(i, part);
}

void DynamicStitch(OpContext& op) {
  const size_t count = op.input_count() / 2;
  const Dims* row = nullptr;
  int64_t rows = 0;
  for (size_t i = 0; i < count; ++i) {
    const Values* indices = op.Constant(i);
    if (indices == nullptr) rows = kAnySize;
    for (size_t j = 0; rows != kAnySize && j < indices->size(); ++j) rows = std::max(rows, AddSizes((*indices)[j], 1));
    row = op.Same(row, RowShape(op, count + i, i), "the shapes of all rows");
  }
  if (row == nullptr || !op.ok()) return;
  op.Set(0, Joined(Dims{rows}, *row));
  if (!row->empty() || rows == kAnySize || rows > kMaxValues) return;
  Values values(rows, kAnyValue);
  for (size_t i = 0; i < count; ++i) {
    const Values& indices = *op.Constant(i);
    const Values* data = op.In(count + i).values;
    for (size_t j = 0; j < indices.size(); ++j) {
      if (indices[j] >= 0 && indices[j] < rows) values[indices[j]] = data != nullptr ? (*data)[j] : kAnyValue;
    }
  }
  op.SetValues(0, std::move(values));
}

void RaggedToSparse(OpContext& op) {
  const Dims* values = op.DimsOf(op.input_count() - 1);
  if (values == nullptr) return;
  const int64_t rank = RankOf(*values) + static_cast<int64_t>(op.input_count()) - 1;
  op.Set(0, Dims{Product(*values), rank});
  op.Set(1, Dims{Product(*values)});
  op.Set(2, Dims{rank});
}

void SparseMatMul(OpContext& op) {
  const Dims* sparse = op.AsShape(2);
  const Dims a = sparse != nullptr ? *sparse : AnyOfRank(2);
  const bool flip_a = op.Bool("adjoint_a");
  op.Set(0, MatrixProduct(op, a, flip_a, op.WithRank(3, 2), op.Bool("adjoint_b")));
}

constexpr OpRow kIndexOps[] = {
    {"Slice", "_ [n] [n]", Slice},
    {"StridedSlice", "_ [n] [n] [n]", StridedSlice},
    {"StridedSliceGrad", "$S -> S"},
    {"StridedSliceAssign TensorStridedSliceUpdate", "S -> S"},
    {"Gather", "", Gather},
    {"GatherV2", "_ _ []", GatherOnAxis},
    {"ResourceGather", "", GatherFromVariable},
    {"GatherNd", "", GatherNd},
    {"ScatterNd", "", ScatterNd},
    {"TensorScatterAdd TensorScatterMax TensorScatterMin TensorScatterSub TensorScatterUpdate", "", TensorScatter},
    {"ScatterAdd ScatterDiv ScatterMax ScatterMin ScatterMul ScatterSub ScatterUpdate", "", ScatterRows<&Fact::dims>},
    {"ResourceScatterAdd ResourceScatterDiv ResourceScatterMax ResourceScatterMin ResourceScatterMul "
     "ResourceScatterSub ResourceScatterUpdate",
     "", ScatterRows<&Fact::content>},
    {"UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd UnsortedSegmentSum", "", UnsortedSegments},
    {"DynamicPartition", "", DynamicPartition},
    {"DynamicStitch ParallelDynamicStitch", "", DynamicStitch},

    {"RaggedTensorToSparse", "[?] [?,*] -> [?,?] [?] [?]", RaggedToSparse},
    {"SparseToDense", "_ $S -> S"},
    {"SparseReshape", "[n,?] [?] [r] -> [n,r] [r]"},
    {"SparseReorder", "S T [?] -> S T"},
    {"SparseFillEmptyRows", "[n,r] [n] [r] [] -> [?,r] [?] [?] [n]"},
    {"SparseTensorDenseMatMul", "[?,?] [?] [2] [?,?] -> [?,?]", SparseMatMul},
};

}  // namespace

std::span<const OpRow> IndexOps() { return kIndexOps; }

}  // namespace modellint::shapes
