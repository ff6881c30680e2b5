// Element-wise ops, reductions and matrix products.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "formats/tensorflow/shapes/op_table.h"

namespace modellint::shapes {
namespace {

int64_t FoldKnown(Fold fold, int64_t a, int64_t b) { return a == kAnyValue || b == kAnyValue ? kAnyValue : fold(a, b); }

void Binary(OpContext& op) { op.Set(0, Broadcast(op, op.DimsOf(0), op.DimsOf(1))); }

template <Fold kFold>
void FoldedBinary(OpContext& op) {
  Binary(op);
  const Values* a = op.In(0).values;
  const Values* b = op.In(1).values;
  if (a == nullptr || b == nullptr || a->empty() || b->empty()) return;
  if (a->size() != 1 && b->size() != 1 && op.DimsOf(0) != op.DimsOf(1)) return;
  Values values(std::max(a->size(), b->size()));
  for (size_t i = 0; i < values.size(); ++i) values[i] = FoldKnown(kFold, (*a)[i % a->size()], (*b)[i % b->size()]);
  op.SetValues(0, std::move(values));
}

template <Fold kFold>
void IntegerDivision(OpContext& op) {
  FoldedBinary<kFold>(op);
  const Values* divisors = op.In(1).values;
  const bool has_work = op.DimsOf(0) == nullptr || Product(*op.DimsOf(0)) != 0;
  if (op.certain() && has_work && divisors != nullptr && std::ranges::find(*divisors, 0) != divisors->end()) {
    op.Misfit("it divides integers by zero");
  }
}

template <typename Compare>
void Equality(OpContext& op) {
  // Without the error, shapes that do not broadcast give a scalar.
  const auto is_scalar = [&op](size_t input) { return op.DimsOf(input) != nullptr && op.DimsOf(input)->empty(); };
  if (op.Bool("incompatible_shape_error") || is_scalar(0) || is_scalar(1)) FoldedBinary<FoldCompare<Compare>>(op);
}

void Cast(OpContext& op) {
  op.Set(0, op.DimsOf(0));
  if (const Values* values = op.In(0).values) op.SetValues(0, *values);
}

// Each element becomes `kFrom` less the element.
template <int64_t kFrom>
void Negation(OpContext& op) {
  op.Set(0, op.DimsOf(0));
  if (op.In(0).values == nullptr) return;
  Values values = *op.In(0).values;
  for (int64_t& value : values) value = FoldKnown(FoldSubtract, kFrom, value);
  op.SetValues(0, std::move(values));
}

void Select(OpContext& op) {
  const Dims* dims = op.Same(op.DimsOf(1), op.DimsOf(2), "the shapes of the two choices");
  const Dims* condition = op.DimsOf(0);
  if (dims != nullptr && condition != nullptr && !condition->empty()) {
    if (condition->size() == 1 && !dims->empty()) {
      op.Same(condition->front(), dims->front(), "the length of the condition and the number of rows");
    } else {
      dims = op.Same(condition, dims, "the shapes of the condition and the choices");
    }
  }
  op.Set(0, dims);
}

void BroadcastSelect(OpContext& op) {
  op.Set(0, Broadcast(op, op.DimsOf(0), Broadcast(op, op.DimsOf(1), op.DimsOf(2))));
}

void Reduce(OpContext& op) {
  // Graphs up to this version may give their axes in a tensor of any rank.
  constexpr int kLastWithFreeAxes = 20;
  if (op.importing() && op.producer() > kLastWithFreeAxes && op.DimsOf(1) != nullptr && op.DimsOf(1)->size() > 1) {
    return op.Misfit("the axes must be a scalar or a vector, but have shape {}", ShapeText(op.DimsOf(1)));
  }
  const Dims* input = op.DimsOf(0);
  const Values* axes = op.Constant(1);
  const bool keep = op.Bool("keep_dims");
  if (input == nullptr) return;
  if (axes == nullptr) return op.Set(0, keep ? op.Intern(AnyOfRank(RankOf(*input))) : nullptr);
  constexpr int64_t kReduced = -2;
  Dims dims = *input;
  for (const int64_t axis : *axes) {
    if (const auto position = op.Axis(axis, RankOf(dims))) dims[*position] = keep ? 1 : kReduced;
  }
  std::erase(dims, kReduced);
  op.Set(0, dims);
}

// Only a reduction to one element is folded: SetValues drops any other.
template <Fold kFold>
void FoldedReduce(OpContext& op) {
  Reduce(op);
  const Values* values = op.In(0).values;
  if (values == nullptr || values->empty()) return;
  int64_t result = values->front();
  for (size_t i = 1; i < values->size(); ++i) result = FoldKnown(kFold, result, (*values)[i]);
  op.SetValues(0, {result});
}

void ArgReduce(OpContext& op) {
  const Dims* input = op.DimsOf(0);
  if (input == nullptr) return;
  const std::optional<int64_t> axis = op.Number(1);
  // The importer does not look at the axis of a vector.
  if (!axis || (input->size() <= 1 && !op.certain())) return op.Set(0, AnyOfRank(RankOf(*input) - 1));
  Dims dims = *input;
  if (const auto position = op.Axis(*axis, RankOf(dims))) dims.erase(dims.begin() + static_cast<ptrdiff_t>(*position));
  op.Set(0, dims);
}

void Scan(OpContext& op) {
  if (!op.certain()) return;
  op.WithRank(1, 0);
  if (const auto axis = op.Number(1); axis && op.DimsOf(0) != nullptr) op.Axis(*axis, RankOf(*op.DimsOf(0)));
}

void MatMul(OpContext& op) {
  const Dims a = op.WithRank(0, 2);
  const Dims b = op.WithRank(1, 2);
  const bool flip_a = op.Bool("transpose_a");
  op.Set(0, MatrixProduct(op, a, flip_a, b, op.Bool("transpose_b")));
}

template <bool kBroadcasts>
void BatchMatMul(OpContext& op) {
  const Dims* a = op.WithRankAtLeast(0, 2);
  const Dims* b = op.WithRankAtLeast(1, 2);
  const bool flip_a = op.Bool("adj_x");
  const bool flip_b = op.Bool("adj_y");
  if (a == nullptr || b == nullptr) return;
  const Dims matrix = MatrixProduct(op, *a, flip_a, *b, flip_b);
  const Dims* batch_a = op.Intern(Dims(a->begin(), a->end() - 2));
  const Dims* batch_b = op.Intern(Dims(b->begin(), b->end() - 2));
  const Dims* batch = kBroadcasts ? Broadcast(op, batch_a, batch_b) : op.Same(batch_a, batch_b, "the batch dimensions");
  if (batch != nullptr) op.Set(0, Joined(*batch, matrix));
}

// The sizes that the letters of an Einsum equation stand for.
class EinsumLabels {
 public:
  explicit EinsumLabels(OpContext& op) : op_(op), batch_(op.Intern({})) { sizes_.fill(kAnySize); }

  void Bind(std::string_view labels, size_t input) {
    const size_t dots = labels.find(kDots);
    const bool has_dots = dots != std::string_view::npos;
    const auto named = static_cast<int64_t>(labels.size() - (has_dots ? kDots.size() : 0));
    if (named > kMaxRank) return op_.GiveUp();
    const Dims* dims = has_dots ? op_.WithRankAtLeast(input, named) : op_.Intern(op_.WithRank(input, named));
    if (dims == nullptr) {
      batch_ = nullptr;
      return;
    }
    auto next = dims->begin();
    for (size_t i = 0; i < labels.size(); ++i) {
      if (i == dots) {
        const auto end = next + (RankOf(*dims) - named);
        batch_ = Broadcast(op_, batch_, op_.Intern(Dims(next, end)));
        next = end;
        i += kDots.size() - 1;
      } else {
        int64_t& size = sizes_[static_cast<uint8_t>(labels[i])];
        size = op_.Same(size, *next++, fmt::format("the sizes of label '{}'", labels[i]));
      }
    }
  }

  const Dims* Expand(std::string_view labels) const {
    Dims dims;
    for (size_t i = 0; i < labels.size() && RankOf(dims) <= kMaxRank; ++i) {
      if (labels[i] != '.') {
        dims.push_back(sizes_[static_cast<uint8_t>(labels[i])]);
        continue;
      }
      if (batch_ == nullptr) return nullptr;
      dims = Joined(dims, *batch_);
      i += kDots.size() - 1;
    }
    return op_.Intern(dims);
  }

 private:
  static constexpr std::string_view kDots = "...";

  OpContext& op_;
  const Dims* batch_;
  std::array<int64_t, 256> sizes_{};
};

void Einsum(OpContext& op) {
  const std::string_view equation = op.String("equation");
  const size_t arrow = equation.find("->");
  if (arrow == std::string_view::npos) return op.BadAttr("equation", "is '{}', which has no '->'", equation);
  const std::string_view left = equation.substr(0, arrow);
  const std::string_view right = equation.substr(arrow + 2);
  const std::vector<std::string_view> operands = Split(left, ',');
  if (operands.size() != op.input_count()) {
    return op.BadAttr("equation", "is '{}', but the node has {}", equation,
                      Counted(static_cast<int64_t>(op.input_count()), "input"));
  }
  for (const char label : right) {
    if (label != '.' && left.find(label) == std::string_view::npos) {
      return op.BadAttr("equation", "is '{}', whose output label '{}' is in no input", equation, label);
    }
  }
  EinsumLabels labels(op);
  for (size_t i = 0; i < operands.size(); ++i) labels.Bind(operands[i], i);
  op.Set(0, labels.Expand(right));
}

void Range(OpContext& op) {
  const std::optional<int64_t> start = op.Number(0);
  const std::optional<int64_t> limit = op.Number(1);
  const std::optional<int64_t> delta = op.Number(2);
  if (delta == 0 && (op.certain() || (start && limit))) return op.Misfit("the step is 0");
  if (!start || !limit || !delta) return;
  if (*delta > 0 ? *start > *limit : *start < *limit) {
    return op.Misfit("steps of {} do not lead from {} to {}", *delta, *start, *limit);
  }
  const int64_t distance = FoldSubtract(*limit, *start);
  if (distance == kAnyValue) return;
  const int64_t count = distance / *delta + (distance % *delta != 0 ? 1 : 0);
  op.Set(0, Dims{count});
  if (count > kMaxValues) return;
  Values values;
  for (int64_t i = 0; i < count; ++i) values.push_back(*start + i * *delta);
  op.SetValues(0, std::move(values));
}

void TopK(OpContext& op) {
  const Dims* input = op.WithRankAtLeast(0, 1);
  const std::optional<int64_t> k = op.input_count() > 1 ? op.Number(1) : op.Int("k");
  if (k && *k < 0) return op.Misfit("k is {}", *k);
  if (input == nullptr) return;
  if (k && input->back() != kAnySize && input->back() < *k) {
    return op.Misfit("k is {}, but the last dimension has size {}", *k, input->back());
  }
  Dims dims = *input;
  dims.back() = k.value_or(kAnySize);
  op.Set(0, dims);
  op.Set(1, dims);
}

void RealFourier(OpContext& op) {
  if (op.DimsOf(0) == nullptr) return;
  Dims dims = *op.DimsOf(0);
  const int64_t length = op.Number(1).value_or(kAnySize);
  dims.back() = length > 0 ? length / 2 + 1 : length;
  op.Set(0, dims);
}

void Bucketize(OpContext& op) {
  const tensorflow::AttrValue* boundaries = op.node().Attr("boundaries");
  if (boundaries != nullptr && !std::is_sorted(boundaries->list().f().begin(), boundaries->list().f().end())) {
    op.BadAttr("boundaries", "is not in ascending order");
  }
}

constexpr OpRow kMathOps[] = {
    {"Abs Acos Acosh Angle Asin Asinh Atan Atanh BesselI0e BesselI1e Ceil CheckNumerics CheckNumericsV2 ComplexAbs "
     "Conj "
     "Cos Cosh Digamma Erf Erfc Erfinv Exp Expm1 Floor Imag Inv Invert IsFinite IsInf IsNan Lgamma Log Log1p Ndtri "
     "PopulationCount Real Reciprocal Rint Round Rsqrt Sigmoid Sign Sin Sinh Sqrt Square Tan Tanh ClipByValue "
     "InvGrad ReciprocalGrad RsqrtGrad SigmoidGrad SqrtGrad TanhGrad",
     "S -> S"},
    {"Bucketize", "S -> S", Bucketize},
    {"Cast", "", Cast},
    {"Neg", "", Negation<0>},
    {"LogicalNot", "", Negation<1>},
    {"AddN", "S -> S"},
    {"Atan2 BitwiseAnd BitwiseOr BitwiseXor Complex Div DivNoNan Igamma Igammac LeftShift Mod MulNoNan NextAfter "
     "Polygamma Pow RealDiv RightShift SquaredDifference TruncateDiv TruncateMod Xdivy Xlog1py Xlogy Zeta",
     "", Binary},
    {"Add AddV2", "", FoldedBinary<FoldAdd>},
    {"Sub", "", FoldedBinary<FoldSubtract>},
    {"Mul", "", FoldedBinary<FoldMultiply>},
    {"FloorDiv", "", IntegerDivision<FoldDivide>},
    {"FloorMod", "", IntegerDivision<FoldModulo>},
    {"Maximum LogicalOr", "", FoldedBinary<FoldMax>},
    {"Minimum LogicalAnd", "", FoldedBinary<FoldMin>},
    {"Less", "", FoldedBinary<FoldCompare<std::less<>>>},
    {"LessEqual", "", FoldedBinary<FoldCompare<std::less_equal<>>>},
    {"Greater", "", FoldedBinary<FoldCompare<std::greater<>>>},
    {"GreaterEqual", "", FoldedBinary<FoldCompare<std::greater_equal<>>>},
    {"Equal", "", Equality<std::equal_to<>>},
    {"NotEqual", "", Equality<std::not_equal_to<>>},
    {"Select", "", Select},
    {"SelectV2", "", BroadcastSelect},

    {"Mean EuclideanNorm ReduceJoin", "", Reduce},
    {"Sum", "", FoldedReduce<FoldAdd>},
    {"Prod", "", FoldedReduce<FoldMultiply>},
    {"Max Any", "", FoldedReduce<FoldMax>},
    {"Min All", "", FoldedReduce<FoldMin>},
    {"ArgMax ArgMin", "_ []", ArgReduce},
    {"Cumsum Cumprod CumulativeLogsumexp", "S -> S", Scan},
    {"L2Loss", "-> []"},
    {"TopK TopKV2", "_ []", TopK},
    {"InTopK InTopKV2", "[b,?] [b] -> [b]"},
    {"SegmentMax SegmentMean SegmentMin SegmentProd SegmentSum", "[?,S] [?] -> [?,S]"},
    {"SparseSegmentMean SparseSegmentSqrtN SparseSegmentSum", "[?,S] [n] [n] -> [?,S]"},

    {"Bincount", "_ #n -> [n]"},
    {"LowerBound UpperBound", "[?,?] [b,n] -> [b,n]"},
    {"Range", "[] [] [] -> [?]", Range},
    {"LinSpace", "[] [] #n -> [n]"},

    {"MatMul SparseMatMul", "", MatMul},
    {"BatchMatMul", "", BatchMatMul<false>},
    {"BatchMatMulV2 BatchMatMulV3", "", BatchMatMul<true>},
    {"Einsum", "", Einsum},
    {"Cholesky MatrixInverse MatrixSquareRoot", "[S,n,n] -> [S,n,n]"},
    {"MatrixDeterminant", "[S,n,n] -> S"},
    {"MatrixBandPart", "S -> S"},
    {"MatrixDiag", "[S,n] -> [S,n,n]"},
    {"Cross", "[S,3] [S,3] -> [S,3]"},
    {"FFT IFFT", "[S,n] -> [S,n]"},
    {"FFT2D IFFT2D", "[S,m,n] -> [S,m,n]"},
    {"RFFT", "[*,?] $[n]", RealFourier},
    {"IRFFT", "[S,?] $[n] -> [S,n]"},

    {"RandomStandardNormal RandomUniform TruncatedNormal", "$S -> S"},
    {"RandomUniformInt", "$S [] [] -> S"},
    {"StatelessRandomNormal StatelessRandomUniform StatelessTruncatedNormal", "$S [2] -> S"},
    {"StatelessRandomNormalV2 StatelessRandomUniformV2 StatelessTruncatedNormalV2", "$S [1] [?] [] -> S"},
    {"StatelessRandomGetKeyCounter", "[2] -> [1] [2]"},
    {"RandomShuffle", "S -> S"},
    {"Multinomial", "[b,?] #n -> [b,n]"},
    {"StatelessMultinomial", "[b,?] #n [2] -> [b,n]"},
    {"RngReadAndSkip", "_ [] [] -> [3]"},
    {"LogUniformCandidateSampler UniformCandidateSampler", "[b,?] -> [{num_sampled}] [b,{num_true}] [{num_sampled}]"},
};

}  // namespace

std::span<const OpRow> MathOps() { return kMathOps; }

}  // namespace modellint::shapes
