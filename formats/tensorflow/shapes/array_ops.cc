// Ops that make tensors, or change their layout.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/text.h"
#include "formats/tensorflow/graph/constant.h"
#include "formats/tensorflow/graph/other_runtimes.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/shapes/op_table.h"
#include "model/dtype.h"

namespace modellint::shapes {
namespace {

// The same elements in another shape.
void SetReshaped(OpContext& op, const Dims& dims) {
  op.Set(0, dims);
  if (const Values* values = op.In(0).values) op.SetValues(0, *values);
}

void Const(OpContext& op) {
  const tensorflow::TensorProto* tensor = ConstantOf(&op.node());
  if (tensor == nullptr) return;
  const Dims* dims = op.pool().Intern(tensor->tensor_shape());
  if (dims == nullptr || std::ranges::find(*dims, kAnySize) != dims->end()) return op.GiveUp();
  op.Set(0, dims);
  const Program& program = op.node().graph().program();
  if (program.is_for_tfjs() && StoresNoValues(program.document(), *tensor)) return;
  if (tensor->dtype() == tensorflow::DT_BOOL && tensor->bool_val_size() == 1) {
    op.SetValues(0, {tensor->bool_val(0) ? 1 : 0});
  } else if (std::optional<Values> values = IntegersOf(*tensor, kMaxValues)) {
    op.SetValues(0, std::move(*values));
  }
}

void Placeholder(OpContext& op) {
  // Up to this version, an unknown shape was written like a scalar's.
  constexpr int kLastWithoutScalars = 21;
  const Dims* dims = op.ShapeAttr("shape");
  if (dims != nullptr && (!dims->empty() || op.producer() > kLastWithoutScalars)) op.Set(0, dims);
}

template <Objection::Kind kKind>
void DeclaredShape(OpContext& op) {
  const Dims* declared = op.ShapeAttr("shape");
  if (!Compatible(op.DimsOf(0), declared)) {
    return op.Object({kKind, fmt::format("the input must have shape {}", ShapeText(declared))});
  }
  // Another tensor may be fed in the place of a default.
  op.Set(0, kKind == Objection::Kind::kDeclared ? declared : op.pool().Merge(op.DimsOf(0), declared));
}

void ShapeOf(OpContext& op) {
  for (size_t i = 0; i < op.output_count(); ++i) {
    const Dims* dims = op.DimsOf(i);
    op.Set(i, Dims{dims != nullptr ? RankOf(*dims) : kAnySize});
    if (dims == nullptr) continue;
    Values values = *dims;
    std::ranges::replace(values, kAnySize, kAnyValue);
    op.SetValues(i, std::move(values));
  }
}

void Rank(OpContext& op) {
  if (const Dims* dims = op.DimsOf(0)) op.SetValues(0, {RankOf(*dims)});
}

void Size(OpContext& op) {
  if (const Dims* dims = op.DimsOf(0); dims != nullptr && Product(*dims) != kAnySize) op.SetValues(0, {Product(*dims)});
}

void Fill(OpContext& op) {
  const Values* sizes = op.In(0).values;
  if (sizes == nullptr) return;
  if (op.certain() && std::ranges::find(*sizes, -1) != sizes->end()) {
    return op.Misfit("input 'dims' is {}, and a size cannot be negative", ValuesText(*sizes));
  }
  const int64_t count = Product(*sizes);
  if (const auto value = op.Number(1); value && count >= 0 && count <= kMaxValues)
    op.SetValues(0, Values(count, *value));
}

// Whatever the unknown sizes of `partial` are, it has a multiple of the known ones as elements.
void CheckMultiple(OpContext& op, Dims partial, const Dims& whole) {
  std::erase(partial, kAnySize);
  const int64_t factor = Product(partial);
  if (factor > 0 && Product(whole) != kAnySize && Product(whole) % factor != 0) {
    op.Misfit("a multiple of {} elements cannot be arranged as {}", factor, ShapeText(&whole));
  }
}

void Reshape(OpContext& op) {
  const Dims* target = op.AsShape(1);
  if (target == nullptr) return;
  Dims dims = *target;
  const Values* given = op.In(1).values;
  if (op.certain() && given != nullptr && std::ranges::count(*given, -1) > 1) {
    return op.Misfit("the new shape {} leaves more than one size open", ValuesText(*given));
  }
  const int64_t elements = op.DimsOf(0) != nullptr ? Product(*op.DimsOf(0)) : kAnySize;
  Dims known = dims;
  const size_t open = std::erase(known, kAnySize);
  const int64_t product = Product(known);
  if (elements != kAnySize && product != kAnySize) {
    if (open == 0 || product == 0 ? elements != product : elements % product != 0) {
      return op.Misfit("{} cannot be arranged as {}", Counted(elements, "element"), ShapeText(target));
    }
    if (open == 1 && product != 0) *std::ranges::find(dims, kAnySize) = elements / product;
  }
  if (open == 0 && elements == kAnySize && op.DimsOf(0) != nullptr) CheckMultiple(op, *op.DimsOf(0), dims);
  SetReshaped(op, dims);
}

void ExpandDims(OpContext& op) {
  if (op.DimsOf(1) != nullptr && !Compatible(Product(*op.DimsOf(1)), 1)) {
    return op.Misfit("the axis must be one number, but has shape {}", ShapeText(op.DimsOf(1)));
  }
  const std::optional<int64_t> axis = op.Number(1);
  if (!axis || op.DimsOf(0) == nullptr) return;
  Dims dims = *op.DimsOf(0);
  if (const auto position = op.Axis(*axis, RankOf(dims) + 1))
    dims.insert(dims.begin() + static_cast<ptrdiff_t>(*position), 1);
  SetReshaped(op, dims);
}

void Squeeze(OpContext& op) {
  if (op.DimsOf(0) == nullptr) return;
  Dims dims = *op.DimsOf(0);
  const std::span<const int64_t> axes = op.Ints("squeeze_dims");
  if (axes.empty() && std::ranges::find(dims, kAnySize) != dims.end()) return;
  constexpr int64_t kRemoved = -2;
  for (const int64_t axis : axes) {
    const auto position = op.Axis(axis, RankOf(dims));
    if (!position) return;
    if (dims[*position] >= 0 && dims[*position] != 1)
      return op.Misfit("axis {} has size {}, not 1", axis, dims[*position]);
    dims[*position] = kRemoved;
  }
  std::erase(dims, axes.empty() ? 1 : kRemoved);
  SetReshaped(op, dims);
}

void Transpose(OpContext& op) {
  const Dims* input = op.DimsOf(0);
  const Values* order = op.Constant(1);
  if (order == nullptr) return op.Set(0, input != nullptr ? op.Intern(AnyOfRank(RankOf(*input))) : nullptr);
  // The importer lets any order pass for a scalar.
  if (input != nullptr && input->empty()) return op.Set(0, input);
  const Dims sizes = op.WithRank(0, RankOf(*order));
  Dims dims;
  std::vector<bool> taken(sizes.size());
  for (const int64_t axis : *order) {
    const auto position = op.Axis(axis, RankOf(sizes));
    if (!position) return;
    if (taken[*position] && op.certain()) return op.Misfit("the order {} names an axis twice", ValuesText(*order));
    taken[*position] = true;
    dims.push_back(sizes[*position]);
  }
  op.Set(0, dims);
}

// The values of some inputs, one after the other; nothing if their number is unknown or large.
std::optional<Values> JoinedValues(const OpContext& op, size_t first, size_t count) {
  Values values;
  bool any_known = false;
  for (size_t i = first; i < first + count; ++i) {
    const Fact fact = op.In(i);
    const int64_t size = fact.dims != nullptr ? Product(*fact.dims) : kAnySize;
    if (size == kAnySize || size > kMaxValues - RankOf(values)) return std::nullopt;
    values = Joined(values, fact.values != nullptr ? *fact.values : Values(size, kAnyValue));
    any_known = any_known || fact.values != nullptr;
  }
  return any_known ? std::optional(values) : std::nullopt;
}

void Pack(OpContext& op) {
  const Dims* item = nullptr;
  for (size_t i = 0; i < op.input_count(); ++i) item = op.Same(item, op.DimsOf(i), "the shapes of all inputs");
  if (item == nullptr) return;
  const auto position = op.Axis(op.Int("axis"), RankOf(*item) + 1);
  if (!position) return;
  Dims dims = *item;
  dims.insert(dims.begin() + static_cast<ptrdiff_t>(*position), static_cast<int64_t>(op.input_count()));
  op.Set(0, dims);
  if (*position != 0) return;
  if (std::optional<Values> values = JoinedValues(op, 0, op.input_count())) op.SetValues(0, std::move(*values));
}

void Unpack(OpContext& op) {
  if (op.DimsOf(0) == nullptr) return;
  Dims dims = *op.DimsOf(0);
  const auto position = op.Axis(op.Int("axis"), RankOf(dims));
  if (!position) return;
  op.Same(dims[*position], op.Int("num"), "the size of the axis and the number of outputs");
  dims.erase(dims.begin() + static_cast<ptrdiff_t>(*position));
  const Dims* item = op.Intern(dims);
  const Values* values = dims.empty() && op.ok() ? op.In(0).values : nullptr;
  for (size_t i = 0; i < op.output_count(); ++i) {
    op.Set(i, item);
    if (values != nullptr && i < values->size()) op.SetValues(i, {(*values)[i]});
  }
}

template <bool kAxisFirst>
void Concat(OpContext& op) {
  if (op.input_count() < 2) return;
  const size_t first = kAxisFirst ? 1 : 0;
  const size_t count = op.input_count() - 1;
  const Dims* ranked = nullptr;
  for (size_t i = first; i < first + count && ranked == nullptr; ++i) ranked = op.WithRankAtLeast(i, 1);
  if (ranked == nullptr) return;
  const std::optional<int64_t> axis = op.Number(kAxisFirst ? 0 : count);
  Dims dims = AnyOfRank(RankOf(*ranked));
  const size_t position = axis ? op.Axis(*axis, RankOf(dims)).value_or(0) : 0;
  if (axis) dims[position] = 0;
  for (size_t i = first; i < first + count && op.ok(); ++i) {
    const Dims part = op.WithRank(i, RankOf(dims));
    for (size_t d = 0; axis && d < dims.size(); ++d) {
      dims[d] = d == position ? AddSizes(dims[d], part[d]) : op.Same(dims[d], part[d], "the sizes off the joined axis");
    }
  }
  op.Set(0, dims);
  if (!axis || position != 0 || !op.ok()) return;
  if (std::optional<Values> values = JoinedValues(op, first, count)) op.SetValues(0, std::move(*values));
}

void SplitEvenly(OpContext& op) {
  if (op.DimsOf(1) == nullptr) return;
  const std::optional<int64_t> axis = op.Number(0);
  Dims dims = axis ? *op.DimsOf(1) : AnyOfRank(RankOf(*op.DimsOf(1)));
  const int64_t parts = op.Int("num_split");
  if (const auto position = axis ? op.Axis(*axis, RankOf(dims)) : std::nullopt; position && parts > 0) {
    int64_t& size = dims[*position];
    if (size != kAnySize && size % parts != 0)
      return op.Misfit("size {} does not split into {} equal parts", size, parts);
    if (size != kAnySize) size /= parts;
  }
  const Dims* part = op.Intern(dims);
  for (size_t i = 0; i < op.output_count(); ++i) op.Set(i, part);
}

void SplitBySizes(OpContext& op) {
  const Dims* input = op.WithRankAtLeast(0, 1);
  const std::optional<int64_t> axis = op.Number(2);
  const auto position = input != nullptr && axis ? op.Axis(*axis, RankOf(*input)) : std::nullopt;
  if (!position) return;
  Values sizes = op.Constant(1) != nullptr ? *op.Constant(1) : Values(op.output_count(), kAnySize);
  if (op.Constant(1) != nullptr) {
    op.Same(RankOf(sizes), op.Int("num_split"), "the number of sizes and of outputs");
    int64_t sum = 0;
    for (const int64_t size : sizes) sum = size == -1 ? sum : AddSizes(sum, size);
    const int64_t whole = (*input)[*position];
    const auto open = std::ranges::count(sizes, -1);
    if (sum == kAnySize || open > 1 || (whole != kAnySize && (open == 0 ? sum != whole : sum > whole))) {
      return op.Misfit("axis {} does not split into the sizes {}", *axis, ValuesText(sizes));
    }
    if (whole != kAnySize) std::ranges::replace(sizes, -1, whole - sum);
  }
  Dims dims = *input;
  for (size_t i = 0; i < sizes.size(); ++i) {
    dims[*position] = sizes[i];
    op.Set(i, dims);
  }
}

void Tile(OpContext& op) {
  const Dims* multiples = op.AsShape(1);
  if (multiples == nullptr) return;
  if (const Values* given = op.In(1).values; op.certain() && given != nullptr && std::ranges::count(*given, -1) > 0) {
    return op.Misfit("the multiples {} must not be negative", ValuesText(*given));
  }
  Dims dims = op.WithRank(0, RankOf(*multiples));
  for (size_t i = 0; i < dims.size(); ++i) dims[i] = MultiplySizes(dims[i], (*multiples)[i]);
  op.Set(0, dims);
}

void Pad(OpContext& op) {
  const int64_t rows = op.WithRank(1, 2)[0];
  const int64_t rank = rows == kAnySize && op.DimsOf(0) != nullptr ? RankOf(*op.DimsOf(0)) : rows;
  if (rank == kAnySize || rank > kMaxRank) return;
  Dims dims = op.WithRank(0, rank);
  const Values* paddings = op.Constant(1);
  if (paddings == nullptr || !op.ok()) return op.Set(0, AnyOfRank(rank));
  if (std::ranges::any_of(*paddings, [](int64_t padding) { return padding < 0; })) {
    return op.Misfit("the paddings {} must not be negative", ValuesText(*paddings));
  }
  for (size_t i = 0; i < dims.size(); ++i)
    dims[i] = AddSizes(dims[i], AddSizes((*paddings)[2 * i], (*paddings)[2 * i + 1]));
  op.Set(0, dims);
}

void BroadcastTo(OpContext& op) {
  const Dims* target = op.AsShape(1);
  const Dims* input = op.DimsOf(0);
  op.Set(0, target);
  if (target == nullptr || input == nullptr) return;
  Dims dims = *target;
  bool fits = input->size() <= dims.size();
  for (size_t i = 0; fits && i < input->size(); ++i) {
    int64_t& size = dims[dims.size() - input->size() + i];
    if ((*input)[i] <= 1) continue;
    fits = Compatible(size, (*input)[i]);
    size = (*input)[i];
  }
  if (!fits) return op.Misfit("{} does not broadcast to {}", ShapeText(input), ShapeText(target));
  op.Set(0, dims);
}

void BroadcastShapes(OpContext& op) {
  const int64_t first = op.WithRank(0, 1)[0];
  const int64_t second = op.WithRank(1, 1)[0];
  if (first != kAnySize && second != kAnySize) op.Set(0, Dims{std::max(first, second)});
}

void Reverse(OpContext& op) {
  if (op.DimsOf(0) == nullptr || op.Constant(1) == nullptr) return;
  for (const int64_t axis : *op.Constant(1)) op.Axis(axis, RankOf(*op.DimsOf(0)));
}

void ReverseSequence(OpContext& op) {
  const Dims* input = op.DimsOf(0);
  if (input == nullptr) return;
  op.Axis(op.Int("seq_dim"), RankOf(*input));
  if (const auto batch = op.Axis(op.Int("batch_dim"), RankOf(*input))) {
    op.Same((*input)[*batch], op.WithRank(1, 1)[0], "the size of the batch and the number of lengths");
  }
}

void OneHot(OpContext& op) {
  const int64_t axis = op.Int("axis");
  if (axis < -1) return op.BadAttr("axis", "is {}, but must be -1 or more", axis);
  const std::optional<int64_t> depth = op.Number(1);
  if (depth && *depth < 0) return op.Misfit("the depth is {}", *depth);
  if (op.DimsOf(0) == nullptr) return;
  Dims dims = *op.DimsOf(0);
  if (axis > RankOf(dims) && !op.certain()) return;
  const auto position = op.Axis(axis, RankOf(dims) + 1);
  if (position) dims.insert(dims.begin() + static_cast<ptrdiff_t>(*position), depth.value_or(kAnySize));
  op.Set(0, dims);
}

void Bitcast(OpContext& op) {
  const int from = ByteWidth(op.node().TypeAttr("T"));
  const int to = ByteWidth(op.node().TypeAttr("type"));
  if (op.DimsOf(0) == nullptr || from == 0 || to == 0) return;
  Dims dims = *op.DimsOf(0);
  if (from > to) dims.push_back(from / to);
  if (from < to) {
    if (op.WithRankAtLeast(0, 1) == nullptr) return;
    op.Same(dims.back(), to / from, "the last dimension and the ratio of the types' widths");
    dims.pop_back();
  }
  op.Set(0, dims);
}

void Where(OpContext& op) { op.Set(0, Dims{kAnySize, op.DimsOf(0) != nullptr ? RankOf(*op.DimsOf(0)) : kAnySize}); }

constexpr OpRow kArrayOps[] = {
    {"Const", "", Const},
    {"Placeholder", "", Placeholder},
    {"PlaceholderV2", "-> <shape>"},
    {"PlaceholderWithDefault", "", DeclaredShape<Objection::Kind::kDeclared>},
    {"EnsureShape", "", DeclaredShape<Objection::Kind::kOperands>},
    {"Identity IdentityN PreventGradient Snapshot StopGradient", "", Forward},
    {"DeepCopy GuaranteeConst OnesLike Print ZerosLike", "S -> S"},
    {"Shape ShapeN", "", ShapeOf},
    {"Rank", "-> []", Rank},
    {"Size", "-> []", Size},
    {"Fill", "$S [] -> S", Fill},
    {"Empty", "$S -> S"},
    {"Reshape", "", Reshape},
    {"ExpandDims", "", ExpandDims},
    {"Squeeze", "", Squeeze},
    {"ConjugateTranspose Transpose", "_ [?]", Transpose},
    {"InvertPermutation", "[n] -> [n]"},
    {"Pack", "", Pack},
    {"Unpack", "", Unpack},
    {"Concat", "[]", Concat<true>},
    {"ConcatV2", "_ []", Concat<false>},
    {"ConcatOffset", "_ S -> S"},
    {"Split", "[]", SplitEvenly},
    {"SplitV", "_ _ []", SplitBySizes},
    {"Tile", "", Tile},
    {"MirrorPad Pad PadV2", "_ [?,2]", Pad},
    {"BroadcastTo", "", BroadcastTo},
    {"BroadcastArgs", "[?] [?] -> [?]", BroadcastShapes},
    {"BroadcastGradientArgs", "[?] [?] -> [?] [?]"},
    {"ReverseV2", "S [?] -> S", Reverse},
    {"ReverseSequence", "S [?] -> S", ReverseSequence},
    {"Roll", "[S,n] T T -> [S,n]"},
    {"OneHot", "_ []", OneHot},
    {"Bitcast", "", Bitcast},
    {"Where", "", Where},
    {"Unique UniqueWithCounts", "[n] -> [?] [n] [?]"},
    {"ListDiff", "[?] [?] -> [?] [?]"},
};

}  // namespace

std::span<const OpRow> ArrayOps() { return kArrayOps; }

}  // namespace modellint::shapes
