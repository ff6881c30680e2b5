// Fused recurrent layers, which keep their state in variable tensors.
#include <algorithm>

#include "formats/tflite/kernels/kernel_table.h"
#include "formats/tflite/kernels/quantization.h"

namespace modellint::kernels {
namespace {

constexpr Types kRecurrentWeights = kFloat32 | kBytes;

void NeedsState(Call& op, size_t input) {
  if (!op.NeedsInput(input) || op.In(input).tensor->is_variable) return;
  op.Refuse(Defect::kDataFlow, "keeps its state in {}, which is not marked as a variable", op.In(input).Name());
}

struct Sequence {
  int64_t batch;
  int64_t depth;
};

// Nothing unless the input is a step, or else a sequence, of known shape.
std::optional<Sequence> InputSequence(Call& op, bool is_step) {
  if (!op.NeedsRank(0, is_step ? 2 : 3, kAnyRank) || !op.shaped()) return std::nullopt;
  return Sequence{op.Size(0, !is_step && op.options().time_major ? 1 : 0), op.Size(0, is_step ? 1 : 2)};
}

void SetSequence(Call& op, size_t output, bool is_step, int64_t units) {
  op.Set(output, is_step ? Dims{op.Size(0, 0), units} : Dims{op.Size(0, 0), op.Size(0, 1), units});
}

// Both directions share an output, or have one each.
void SetBothDirections(Call& op, int64_t forward, int64_t backward) {
  SetSequence(op, 0, false, op.options().merge_outputs ? forward + backward : forward);
  SetSequence(op, 1, false, backward);
}

bool NeedsOutputForEachDirection(Call& op) {
  const size_t outputs = op.options().merge_outputs ? 1 : 2;
  return op.NeedsCounts(0, kAnyCount, outputs, outputs);
}

// The weights, recurrent weights, bias and state, from position `first`. Gives the number of units.
int64_t CheckRnnCell(Call& op, size_t first, const std::optional<Sequence>& input) {
  op.NeedsType(op.In(1), kRecurrentWeights);
  NeedsState(op, first + 3);
  const int64_t units = op.Size(first, 0);
  if (!input) return units;
  op.NeedsSameSize(0, -1, first, 1);
  op.NeedsSameSize(first, 0, first + 2, 0);
  op.NeedsSameSize(first, 0, first + 1, first == 1 ? 0 : 1);
  op.NeedsShape(first + 3, {input->batch, units});
  return units;
}

template <bool kIsStep>
void Rnn(Call& op) {
  op.NeedsSameType(op.In(1), op.In(2));
  const std::optional<Sequence> input = InputSequence(op, kIsStep);
  const int64_t units = CheckRnnCell(op, 1, input);
  if (input && op.NeedsSameSize(1, 0, 2, 1)) SetSequence(op, 0, kIsStep, units);
}

void BidirectionalRnn(Call& op) {
  if (!NeedsOutputForEachDirection(op) || !op.NeedsRank(0, 3)) return;
  if (op.Has(10) || op.Has(11)) {
    for (size_t i = 9; i < 12; ++i) op.NeedsInput(i);
  }
  const std::optional<Sequence> input = InputSequence(op, false);
  const int64_t forward = CheckRnnCell(op, 1, input);
  const int64_t backward = CheckRnnCell(op, 5, input);
  if (input) SetBothDirections(op, forward, backward);
}

// Each group has the input gate first, which a cell may lack, and then the other gates.
struct LstmPositions {
  size_t weights;  // Then the recurrent weights, peepholes, biases, and the projection with its bias.
  size_t states;
  size_t norms;  // 0 for a kernel without them.

  size_t recurrent() const { return weights + 4; }
  size_t peepholes() const { return weights + 8; }
  size_t biases() const { return weights + 11; }
  size_t projection() const { return weights + 15; }
};

void NeedsAllOrNone(Call& op, bool wanted, size_t first, size_t count) {
  for (size_t i = first; i < first + count; ++i) {
    if (wanted) op.NeedsInput(i);
    if (!wanted && op.Has(i)) op.Refuse(Defect::kArity, "has input {}, but lacks one that goes with it", i);
  }
}

void CheckLstmInputs(Call& op, const LstmPositions& at) {
  const bool input_gate = op.Has(at.weights);
  for (const size_t group : {at.weights, at.recurrent(), at.biases()}) {
    NeedsAllOrNone(op, input_gate, group, 1);
    NeedsAllOrNone(op, true, group + 1, 3);
  }
  const bool peepholes = op.Has(at.peepholes() + 1);
  NeedsAllOrNone(op, peepholes, at.peepholes() + 1, 2);
  if (input_gate || !peepholes) NeedsAllOrNone(op, peepholes, at.peepholes(), 1);
  if (op.Has(at.projection() + 1)) op.NeedsInput(at.projection());
  if (at.norms != 0 && op.Has(at.norms + 1)) {
    NeedsAllOrNone(op, input_gate, at.norms, 1);
    NeedsAllOrNone(op, true, at.norms + 1, 3);
  }
  NeedsState(op, at.states);
  NeedsState(op, at.states + 1);
}

void CheckLstmTypes(Call& op, const LstmPositions& at) {
  const bool integer = op.In(0).type == kInt8;
  const Operand& weights = op.In(at.weights + 3);
  op.NeedsType(weights, op.micro() ? kAnyType : kRecurrentWeights);
  op.NeedsSameType(weights, op.In(at.recurrent() + 3));
  for (size_t gate = 0; gate < 3; ++gate) {
    op.NeedsSameType(op.In(at.weights + 1), op.In(at.recurrent() + gate));
    op.NeedsType(op.In(at.peepholes() + gate), integer ? kInt16 : op.In(at.weights + 1).type);
  }
  if (!integer && op.In(0).type != kFloat32) return;
  for (size_t gate = 0; gate < 4; ++gate) {
    op.NeedsType(op.In(at.biases() + gate), integer ? kInt32 : kFloat32);
    if (at.norms != 0 && op.Has(at.norms + 1)) op.NeedsType(op.In(at.norms + gate), integer ? kInt16 : kFloat32);
  }
  op.NeedsType(op.In(at.projection() + 1), integer ? kInt32 : kFloat32);
}

// Gives the size of the output.
int64_t CheckLstmCell(Call& op, const LstmPositions& at, const std::optional<Sequence>& input) {
  if (op.options().cell_clip < 0 || op.options().projection_clip < 0) {
    op.Refuse(Defect::kOption, "has a negative cell_clip or proj_clip");
  }
  CheckLstmInputs(op, at);
  if (op.ok()) CheckLstmTypes(op, at);
  if (!input || !op.ok()) return 0;
  const int64_t cells = op.Size(at.weights + 3, 0);
  const int64_t outputs = op.Size(at.recurrent() + 3, -1);
  for (size_t gate = 0; gate < 4; ++gate) {
    op.NeedsShape(at.weights + gate, {cells, input->depth});
    // Recurrent weights may be a diagonal, and the number of rows is checked for two gates only.
    const size_t recurrent = at.recurrent() + gate;
    const int64_t rows = gate == 0 || gate == 3 ? cells : op.Size(recurrent, 0);
    op.NeedsShape(recurrent, op.Rank(recurrent) == 1 ? Dims{rows} : Dims{rows, outputs});
    op.NeedsShape(at.biases() + gate, {cells});
    if (gate < 3) op.NeedsShape(at.peepholes() + gate, {cells});
    if (at.norms != 0 && op.Has(at.norms + 1)) op.NeedsShape(at.norms + gate, {cells});
  }
  op.NeedsShape(at.projection(), {outputs, cells});
  op.NeedsShape(at.projection() + 1, {outputs});
  op.NeedsElements(at.states, input->batch * outputs);
  op.NeedsElements(at.states + 1, input->batch * cells);
  return outputs;
}

void FullLstm(Call& op, bool is_step) {
  const size_t inputs = op.input_count() == 20 ? 20 : 24;
  if (!op.NeedsCounts(inputs, inputs, 1, 1)) return;
  const std::optional<Sequence> input = InputSequence(op, is_step);
  const int64_t outputs = CheckLstmCell(op, {1, 18, 20}, input);
  if (input && (is_step || op.Rank(0) == 3)) SetSequence(op, 0, is_step, outputs);
  if (op.In(0).type != kInt8 || op.micro()) return;
  const size_t intermediates = op.op().intermediates.size();
  if (intermediates != 5 && (intermediates != 12 || !is_step)) {
    op.Refuse(Defect::kArity, "needs 5 intermediate tensors for int8, but has {}", intermediates);
  } else if (intermediates == 5) {
    NeedsScale(op, op.Intermediate(4));
  }
}

void BasicLstm(Call& op) {
  if (!op.NeedsCounts(5, 5, 4, 4)) return;
  constexpr Type kQuantizedInputs[] = {kUint8, kUint8, kUint8, kInt32, kInt16};
  constexpr Type kQuantizedOutputs[] = {kUint8, kInt16, kUint8, kInt16};
  const bool quantized = op.In(0).type == kUint8;
  op.Running();
  for (size_t i = 0; i < 5; ++i) {
    if (op.NeedsInput(i)) op.NeedsType(op.In(i), quantized ? kQuantizedInputs[i] : kFloat32);
    if (i < 4) op.NeedsType(op.Out(i), quantized ? kQuantizedOutputs[i] : kFloat32);
  }
  op.Running(false);
  if (!op.NeedsRank(0, 2) || !op.NeedsRank(1, 2) || !op.shaped()) return;
  const int64_t batch = op.Size(0, 0);
  const int64_t units = op.Size(1, 1);
  op.NeedsSameSize(0, 0, 1, 0);
  op.NeedsShape(2, {4 * units, op.Size(0, 1) + units});
  op.NeedsShape(3, {4 * units});
  op.NeedsShape(4, {batch, units});
  op.Set(0, {batch, units});
  op.Set(1, {batch, units});
  op.Set(2, {batch, op.Size(0, 1) + units});
  op.Set(3, {batch, 4 * units});
}

void Lstm(Call& op) {
  const int32_t kind = op.options().mode;
  if (!op.options().present) return op.Refuse(Defect::kOption, "lacks its options");
  if (kind != 0 && kind != 1) return op.Refuse(Defect::kOption, "has the unknown kernel_type {}", kind);
  kind == 1 ? BasicLstm(op) : FullLstm(op, true);
}

void SequenceLstm(Call& op) { FullLstm(op, false); }

void BidirectionalLstm(Call& op) {
  if (!op.NeedsCounts(48, 48, 1, 2) || !NeedsOutputForEachDirection(op) || !op.NeedsRank(0, 3)) return;
  const std::optional<Sequence> input = InputSequence(op, false);
  const int64_t forward = CheckLstmCell(op, {1, 35, 0}, input);
  const int64_t backward = CheckLstmCell(op, {18, 37, 0}, input);
  if (input) SetBothDirections(op, forward, backward);
}

void Svdf(Call& op) {
  const int64_t rank = op.options().count;
  if (!op.NeedsPositive("rank", rank)) return;
  op.NeedsType(op.In(1), kRecurrentWeights);
  NeedsState(op, 4);
  if (op.In(0).type == kInt8) {
    for (const Operand* operand : {&op.In(0), &op.In(1), &op.In(2), &op.In(4), &op.Out()}) NeedsScale(op, *operand);
    if (op.options().activation != 1 && !op.micro()) op.Refuse(Defect::kOption, "needs the activation RELU for int8");
  }
  if (!op.shaped()) return;
  const int64_t filters = op.Size(1, 0);
  if (filters % rank != 0) op.Refuse(Defect::kShape, "cannot divide the rows of {} by its rank {}", op.Shown(1), rank);
  op.NeedsSameSize(0, 1, 1, 1);
  op.NeedsSameSize(1, 0, 2, 0);
  if (op.Has(3) && op.Size(3, 0) != filters / rank) op.NeedsShape(3, {filters / rank});
  op.NeedsShape(4, {op.Size(0, 0), op.Size(2, 1) * filters});
  op.Set(0, {op.Size(0, 0), filters / rank});
}

constexpr Kernel kRecurrentKernels[] = {
    {"BIDIRECTIONAL_SEQUENCE_LSTM", "fo*", ".|.", kAnyType, BidirectionalLstm},
    {"BIDIRECTIONAL_SEQUENCE_RNN", "f........ooo", ".|.", kAnyType, BidirectionalRnn},
    {"LSTM", ".|o*", ".*", kAnyType, Lstm},
    {"RNN", "f....", ".", kAnyType, Rnn<true>},
    {"SVDF", "T..o.", ".", kFloat32 | kInt8, Svdf, kEarlyTypes},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", "T|o*", "t", kAnyType, SequenceLstm},
    {"UNIDIRECTIONAL_SEQUENCE_RNN", "f....", ".", kAnyType, Rnn<false>},
};

}  // namespace

KernelTable RecurrentKernels() { return kRecurrentKernels; }

}  // namespace modellint::kernels
