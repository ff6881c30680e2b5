// Operators that make, join, split, pad or rearrange tensors.
#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "formats/tflite/kernels/kernel_table.h"
#include "formats/tflite/kernels/quantization.h"
#include "formats/tflite/tflite_names.h"

namespace modellint::kernels {
namespace {

// RESHAPE's and SQUEEZE's options have room for this many numbers.
constexpr size_t kLongestOption = 8;

Values ListOption(Call& op) {
  Values list = op.options().lists.empty() ? Values() : op.options().lists[0];
  if (list.size() > kLongestOption) op.Refuse(Defect::kOption, "lists {} dimensions, but the limit is 8", list.size());
  return list;
}

std::optional<Values> JoinedValues(const Call& op) {
  Values joined;
  for (size_t i = 0; i < op.input_count(); ++i) {
    const std::optional<Values> values = op.Rank(i) <= 1 ? op.Integers(i) : std::nullopt;
    if (!values || std::ssize(joined) > shapes::kMaxValues) return std::nullopt;
    joined = shapes::Joined(joined, *values);
  }
  return joined;
}

void ShapeOfInput(Call& op) {
  const Type type = TypeWithCode(op.options().output_type);
  if (!kIndices.Has(type)) {
    return op.Refuse(Defect::kOption, "has the out_type {}, which must be int32 or int64",
                     TfliteTypeName(op.options().output_type));
  }
  op.SetType(0, type);
  op.SizeAtRunTime();
  if (!op.shaped()) return;
  op.Set(0, {op.Rank(0)});
  op.SetValues(0, op.DimsOf(0));
}

void RankOfInput(Call& op) {
  op.SizeAtRunTime();
  op.Set(0, {});
  if (op.shaped()) op.SetValues(0, Values{op.Rank(0)});
}

// A second input that is no vector of int32 is ignored in favour of the option.
std::optional<Values> WantedShape(Call& op) {
  const Values option = ListOption(op);
  if (op.Has(1) && !op.In(1).dims) return op.Sizes(1);
  if (op.Has(1) && op.Rank(1) == 1 && op.In(1).type == kInt32) return op.Sizes(1);

  if (op.Has(1) && op.In(1).type != kInt32) op.SetDelegated(false);
  return option == Values{0} ? Values() : option;
}

// It reads a second input of any rank, and takes 0 for the size that is left over.
bool XnnpackReshapes(const Call& op, const Values& wanted) {
  if (op.Has(1) && op.Rank(1) == 0) return false;
  Dims dims = op.Has(1) ? op.Integers(1).value_or(wanted) : wanted;
  const size_t free = std::erase_if(dims, [](int64_t size) { return size == 0 || size == -1; });
  return Product(dims) > 0 &&
         (free == 0 ? op.Elements(0) == Product(dims) : free == 1 && op.Elements(0) % Product(dims) == 0);
}

void Reshape(Call& op) {
  const std::optional<Values> wanted = WantedShape(op);
  if (op.shaped() && !wanted) return op.SetRankFromLength(0, 1);
  if (!op.shaped() || !wanted) return;
  Dims dims = *wanted;
  const int64_t elements = op.Elements(0);
  if (std::ranges::count(dims, -1) > 1 || std::ranges::any_of(dims, [](int64_t size) { return size < -1; })) {
    return op.Refuse(Defect::kShape, "asks for the shape {}, in which only one size may be -1", ValuesText(dims));
  }
  if (const auto free = std::ranges::find(dims, -1); free != dims.end()) {
    *free = 1;
    if (elements == 0 && Product(dims) == 0) return;
    *free = Product(dims) > 0 ? elements / Product(dims) : 0;
  }
  if (elements < 0) return;
  if (Product(dims) != elements) {
    const std::string room = dims == *wanted ? fmt::format(", which has {}", Product(dims)) : "";
    const std::string reason = fmt::format("cannot put the {} of {} into the shape {}{}", Counted(elements, "element"),
                                           op.Shown(0), ValuesText(*wanted), room);
    return XnnpackReshapes(op, *wanted) ? op.PlainRefuses(Defect::kShape, "{}", reason)
                                        : op.Refuse(Defect::kShape, "{}", reason);
  }
  op.Set(0, dims);
  op.SetValues(0, op.Integers(0));
}

void ExpandDims(Call& op) {
  op.NeedsElements(1, 1);
  const std::optional<int64_t> axis = op.FirstSize(1);
  if (!op.shaped() || !axis) return;
  Dims dims = op.DimsOf(0);
  if (const auto at = op.Axis(*axis, RankOf(dims) + 1)) dims.insert(dims.begin() + static_cast<ptrdiff_t>(*at), 1);
  op.Set(0, dims);
  op.SetValues(0, op.Integers(0));
}

void Squeeze(Call& op) {
  const Values axes = ListOption(op);
  if (!op.NeedsRank(0, 0, kLongestOption) || !op.shaped()) return;
  const Operand& input = op.In(0);
  // The rank would follow from sizes that may be others.
  if (axes.empty() && (input.has_made_up_size || input.has_free_size)) return;
  constexpr int64_t kDropped = -2;
  Dims dims = op.DimsOf(0);
  for (const int64_t axis : axes) {
    const std::optional<size_t> position = op.Axis(axis, RankOf(dims));
    if (!position) return;
    if (op.Size(0, axis) != 1) op.Refuse(Defect::kShape, "cannot drop dimension {} of {}", axis, op.Shown(0));
    dims[*position] = kDropped;
  }
  std::erase(dims, axes.empty() ? 1 : kDropped);
  op.Set(0, dims);
  op.SetValues(0, op.Integers(0));
  op.Running();
  if (BytesOf(op.In(0).type) != BytesOf(op.Out().type) && op.Elements(0) != 0) op.NeedsSameType(op.In(0), op.Out());
}

void Transpose(Call& op) {
  op.NeedsRank(0, 0, 6);
  const std::optional<Values> order = op.Sizes(1, kInt32);
  if (!op.shaped()) return;
  if (op.DimsOf(1) != Dims{op.Rank(0)}) {
    return op.Refuse(Defect::kShape, "needs a position for each dimension of {}, but has {}", op.Shown(0), op.Shown(1));
  }
  if (!order) return;
  Dims dims;
  Values positions;
  for (const int64_t axis : *order) {
    positions.push_back(static_cast<int64_t>(op.Axis(axis, op.Rank(0)).value_or(0)));
    dims.push_back(op.Size(0, axis));
  }
  std::ranges::sort(positions);
  if (std::ranges::adjacent_find(positions) != positions.end()) {
    op.Doubt(Defect::kShape, "has the order {}, which repeats a dimension", ValuesText(*order));
    op.DefaultRefuses(Defect::kShape, "has the order {}, which repeats a dimension", ValuesText(*order));
  }
  op.Set(0, dims);
}

void Concatenate(Call& op) {
  if (op.options().activation != 0) op.PlainRefuses(Defect::kOption, "cannot have a fused activation");
  for (size_t i = 0; i < op.input_count() && op.In(0).type == kInt8; ++i) NeedsSameScale(op, op.In(i), op.Out());
  if (!op.shaped()) return;
  if (op.Rank(0) == 0 && op.options().axis == 0) return;
  const std::optional<size_t> axis = op.Axis(op.options().axis, op.Rank(0));
  if (!axis) return;
  Dims dims = op.DimsOf(0);
  for (size_t i = 1; i < op.input_count(); ++i) {
    Dims other = op.DimsOf(i);
    if (*axis < other.size()) other[*axis] = dims[*axis] += other[*axis];
    if (other == dims) continue;
    op.PlainRefuses(Defect::kShape, "cannot join {} and {} along axis {}, as they differ in another", op.Shown(0),
                    op.Shown(i), op.options().axis);
  }
  op.Set(0, dims);
  op.SetValues(0, JoinedValues(op));
}

void Pack(Call& op) {
  if (op.options().count != std::ssize(op.op().inputs)) {
    return op.Refuse(Defect::kArity, "has the values_count {}, but {}", op.options().count,
                     Counted(std::ssize(op.op().inputs), "input"));
  }
  if (!op.shaped()) return;
  for (size_t i = 1; i < op.input_count(); ++i) op.NeedsShape(i, op.DimsOf(0));
  Dims dims = op.DimsOf(0);
  if (const auto axis = op.Axis(op.options().axis, RankOf(dims) + 1)) {
    dims.insert(dims.begin() + static_cast<ptrdiff_t>(*axis), op.options().count);
  }
  op.Set(0, dims);
  if (op.Rank(0) == 0) op.SetValues(0, JoinedValues(op));
}

bool NeedsCountedOutputs(Call& op, std::string_view option) {
  if (op.options().count == std::ssize(op.op().outputs)) return true;
  op.Refuse(Defect::kArity, "has the {} {}, but {}", option, op.options().count,
            Counted(std::ssize(op.op().outputs), "output"));
  return false;
}

void Unpack(Call& op) {
  if (!NeedsCountedOutputs(op, "num") || !op.shaped()) return;
  const std::optional<size_t> axis = op.Axis(op.options().axis, op.Rank(0));
  if (!axis) return;
  Dims dims = op.DimsOf(0);
  if (dims[*axis] != op.options().count || op.Elements(0) == 0) {
    return op.Refuse(Defect::kShape, "cannot take {} apart into {} along axis {}", op.Shown(0),
                     Counted(op.options().count, "tensor"), op.options().axis);
  }
  dims.erase(dims.begin() + static_cast<ptrdiff_t>(*axis));
  const std::optional<Values> values = dims.empty() ? op.Integers(0) : std::nullopt;
  for (size_t i = 0; i < op.output_count(); ++i) {
    op.Set(i, dims);
    if (values) op.SetValues(i, Values{(*values)[i]});
  }
}

void SplitEvenly(Call& op) {
  if (!NeedsCountedOutputs(op, "num_splits")) return;
  const std::optional<int64_t> number = op.FirstSize(0, kInt32);
  const std::optional<size_t> axis = number && op.shaped() ? op.Axis(*number, op.Rank(1)) : std::nullopt;
  if (!axis) return;
  Dims dims = op.DimsOf(1);
  if (dims[*axis] % op.options().count != 0) {
    op.Refuse(Defect::kShape, "cannot split dimension {} of {} into {} equal parts", *axis, op.Shown(1),
              op.options().count);
  }
  dims[*axis] /= op.options().count;
  for (size_t i = 0; i < op.output_count(); ++i) op.Set(i, dims);
}

void SplitBySizes(Call& op) {
  if (!NeedsCountedOutputs(op, "num_splits") || !op.NeedsShape(1, {op.options().count})) return;
  const std::optional<Values> sizes = op.Sizes(1);
  const std::optional<int64_t> number = op.FirstSize(2, kInt32);
  const std::optional<size_t> axis = number && op.shaped() ? op.Axis(*number, op.Rank(0)) : std::nullopt;
  if (!axis || !sizes) return;
  Dims dims = op.DimsOf(0);
  const int64_t free = std::ranges::count(*sizes, -1);
  const int64_t rest = dims[*axis] - std::accumulate(sizes->begin(), sizes->end(), free);
  if (free > 1 || rest < 0 || (free == 0 && rest != 0)) {
    return op.Refuse(Defect::kShape, "cannot split dimension {} of {} into the sizes {}", *axis, op.Shown(0),
                     ValuesText(*sizes));
  }
  for (size_t i = 0; i < op.output_count(); ++i) {
    dims[*axis] = (*sizes)[i] == -1 ? rest : (*sizes)[i];
    op.Set(i, dims);
  }
}

void SetPadded(Call& op, const Values& amounts) {
  Dims dims = op.DimsOf(0);
  if (amounts.size() < 2 * dims.size()) return;
  for (size_t i = 0; i < dims.size(); ++i) dims[i] += amounts[2 * i] + amounts[2 * i + 1];
  op.Set(0, dims);
}

void Pad(Call& op) {
  if (op.Has(2)) {
    op.SetDelegated(false);
    op.NeedsSameType(op.In(0), op.In(2));
  }
  op.NeedsRank(0, 0, 5);
  const std::optional<Values> amounts = op.Sizes(1);
  if (!op.shaped()) return;
  if (op.Size(1, 0) != op.Rank(0) || op.Size(1, 1) != 2) op.NeedsShape(1, {op.Rank(0), 2});
  if (amounts && std::ranges::any_of(*amounts, [](int64_t amount) { return amount < 0; })) {
    op.Refuse(Defect::kShape, "has the paddings {}, which must not be negative", ValuesText(*amounts));
  }
  amounts ? SetPadded(op, *amounts) : op.SetRank(0, op.Rank(0));
  op.Running();
  op.NeedsElements(2, 1);
}

void MirrorPad(Call& op) {
  if (!kIndices.Has(op.In(1).type)) {
    op.Doubt(Defect::kType, "ignores its paddings {}, which are {}", op.In(1).Name(), TypeText(op.In(1).type));
  }
  op.NeedsRank(1, 2);
  const std::optional<Values> amounts = op.Sizes(1);
  if (!op.shaped()) return;
  if (op.Size(1, 0) != op.Rank(0)) op.NeedsShape(1, {op.Rank(0), 2});
  if (amounts) SetPadded(op, *amounts);
  if (!kIndices.Has(op.In(1).type)) SameShape(op);
  op.Running();
  op.NeedsType(op.Out(), kNumbers);
}

void Tile(Call& op) {
  const std::optional<Values> repeats = op.Sizes(1);
  if (!op.shaped() || !op.NeedsElements(1, op.Rank(0))) return;
  if (!repeats) return op.SetRank(0, op.Rank(0));
  Dims dims = op.DimsOf(0);
  for (size_t i = 0; i < dims.size(); ++i) dims[i] *= (*repeats)[i];
  op.Set(0, dims);
}

// The first input spells out the output's shape.
void FromShape(Call& op) {
  op.NeedsRank(0, 1);
  if (const std::optional<Values> dims = op.Sizes(0)) return op.Set(0, *dims);
  op.SetRankFromLength(0, 0);
}

void Fill(Call& op) {
  op.NeedsRank(1, 0);
  FromShape(op);
}

void BroadcastTo(Call& op) {
  op.NeedsRank(1, 1);
  const std::optional<Values> dims = op.Sizes(1);
  if (!op.shaped()) return;
  if (!dims) return op.SetRankFromLength(0, 1);
  std::string misfit;
  if (dims->size() > kLongestOption || shapes::BroadcastDims(op.DimsOf(0), *dims, misfit) != dims) {
    op.Refuse(Defect::kShape, "cannot broadcast {} to {}", op.Shown(0), ValuesText(*dims));
  }
  op.Set(0, *dims);
}

void BroadcastArguments(Call& op) {
  if (!op.NeedsRank(0, 1) || !op.NeedsRank(1, 1) || !op.shaped()) return;
  op.Set(0, {std::max(op.Size(0, 0), op.Size(1, 0))});
  const std::optional<Values> a = op.Sizes(0);
  const std::optional<Values> b = op.Sizes(1);
  if (!a || !b) return;
  std::string misfit;
  op.SetValues(0, shapes::BroadcastDims(*a, *b, misfit));
  if (!misfit.empty()) op.Refuse(Defect::kShape, "cannot combine its inputs: {}", misfit);
}

void Range(Call& op) {
  for (size_t i = 0; i < 3; ++i) op.NeedsRank(i, 0);
  const std::optional<int64_t> start = op.FirstSize(0);
  const std::optional<int64_t> limit = op.FirstSize(1);
  const std::optional<int64_t> step = op.FirstSize(2);
  if (step == 0) return op.Refuse(Defect::kShape, "has the step 0");
  if (!start || !limit || !step) return op.SetRank(0, 1);
  if ((*limit - *start) * (*step > 0 ? 1 : -1) < 0) {
    return op.Refuse(Defect::kShape, "cannot get from {} to {} in steps of {}", *start, *limit, *step);
  }
  const int64_t count = (std::abs(*limit - *start) + std::abs(*step) - 1) / std::abs(*step);
  op.Set(0, {count});
  Values values;
  for (int64_t i = 0; i < std::min(count, shapes::kMaxValues); ++i) values.push_back(*start + i * *step);
  op.SetValues(0, values);
}

void MatrixDiagonal(Call& op) {
  if (op.NeedsRank(0, 1, kAnyRank) && op.shaped()) op.Set(0, shapes::Joined(op.DimsOf(0), Dims{op.Size(0, -1)}));
}

void SetMatrixDiagonal(Call& op) {
  op.NeedsRank(0, 2, kAnyRank);
  SameShape(op);
}

constexpr Types kMovable = kNumbers | kBool;
constexpr Types kSized = kMovable | kUint16 | kUint32 | kUint64 | kFloat16 | kBfloat16 | kFloat64 | kComplex64;

constexpr Kernel kArrayKernels[] = {
    {"BROADCAST_ARGS", "TT", "T", kIndices, BroadcastArguments, kEarlyTypes},
    {"BROADCAST_TO", "Tx", "T", kSized | kComplex128 | kInt4 | kResource | kVariant, BroadcastTo, kEarlyTypes},
    {"CONCATENATION", "T*", "T|.*", kMovable | kUint32, Concatenate, kSymmetric16 | kFastSameScale | kEarlyTypes},
    {"EXPAND_DIMS", "Tx", "=", kAnyType, ExpandDims, kSymmetric16 | kAlwaysSameScale},
    {"FILL", "xT", "=", kFloat32 | kFloat16 | kInt8 | kInt16 | kIndices | kBool | kString, Fill,
     kSymmetric16 | kAlwaysSameScale},
    {"MATRIX_DIAG", "T", "=", kAnyType, MatrixDiagonal},
    {"MATRIX_SET_DIAG", "Tt", "=", kAnyType, SetMatrixDiagonal},
    {"MIRROR_PAD", "T.|o*", "t|.*", kAnyType, MirrorPad, kSymmetric16 | kSameScale},
    {"PACK", "T*", "T", kNumbers | kUint32, Pack, kAlwaysSameScale | kEarlyTypes},
    {"PAD", "Tx|o", "T", kNumbers, Pad, kFastSameScale},
    {"PADV2", "Tx|o", "T", kNumbers, Pad},
    {"RANDOM_STANDARD_NORMAL", "i", "f", kAnyType, FromShape},
    {"RANDOM_UNIFORM", "i", "f", kAnyType, FromShape},
    {"RANGE", "TTT", "=", kFloat32 | kIndices, Range, kEarlyTypes},
    {"RANK", ".", "I", kAnyType, RankOfInput},
    {"RESHAPE", "T|.", "t", kAnyType, Reshape, kFast},
    {"SHAPE", ".", ".", kAnyType, ShapeOfInput},
    {"SPLIT", "uT", "=*", kNumbers, SplitEvenly, kFastSameScale | kEarlyTypes},
    {"SPLIT_V", "Txu", "=*", kNumbers, SplitBySizes, kEarlyTypes},
    {"SQUEEZE", "T", "t", kAnyType, Squeeze},
    {"TILE", "Tx", "T", kFloat32 | kBytes | kIndices | kBool | kString, Tile},
    {"TRANSPOSE", "Tu", "T", kMovable, Transpose, kFast},
    {"UNPACK", "T", "T*", kFloat32 | kQuantized | kInt32 | kBool, Unpack, kAlwaysSameScale | kEarlyTypes},
};

}  // namespace

KernelTable ArrayKernels() { return kArrayKernels; }

}  // namespace modellint::kernels
