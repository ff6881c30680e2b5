#include "formats/tflite/runtimes/device_needs.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/tflite/runtimes/operator_view.h"

namespace modellint {
namespace {

// 0 for a constant, and where the size is not known. The cap keeps sums from overflowing.
int64_t ArenaBytesOf(const DeclaredTensor& tensor) {
  constexpr int64_t kAlignment = 16;
  constexpr int64_t kMostElements = int64_t{1} << 32U;
  const TfliteType* type = FindTfliteType(tensor->type);
  if (type == nullptr || tensor.is_constant()) return 0;
  const int64_t bytes = std::min(ElementCount(tensor->shape).value_or(0), kMostElements) * type->bits / 8;
  return (bytes + kAlignment - 1) / kAlignment * kAlignment;
}

// The most bytes that are alive while one operator runs.
int64_t PeakOfLiveBytes(const TfliteModel& model, size_t index) {
  const TfliteSubgraph& subgraph = model.subgraphs[index];
  const size_t last_step = std::max<size_t>(subgraph.operators.size(), 1) - 1;
  struct Lifetime {
    size_t first = SIZE_MAX;
    size_t last = 0;
  };
  std::vector<Lifetime> lives(subgraph.tensors.size());
  const auto touch = [&](const std::vector<int32_t>& tensors, size_t step) {
    for (const int32_t tensor : tensors) {
      if (tensor < 0) continue;
      Lifetime& life = lives[static_cast<size_t>(tensor)];
      life = {std::min(life.first, step), std::max(life.last, step)};
    }
  };
  touch(subgraph.inputs, 0);
  touch(subgraph.outputs, last_step);
  for (size_t step = 0; step < subgraph.operators.size(); ++step) {
    touch(subgraph.operators[step].inputs, step);
    touch(subgraph.operators[step].outputs, step);
  }
  std::vector<int64_t> change(last_step + 2);
  for (size_t i = 0; i < lives.size(); ++i) {
    const Lifetime life = subgraph.tensors[i].is_variable ? Lifetime{0, last_step} : lives[i];
    if (life.first > life.last) continue;
    const int64_t bytes = ArenaBytesOf({&model, index, i});
    change[life.first] += bytes;
    change[life.last + 1] -= bytes;
  }
  int64_t live = 0;
  int64_t peak = 0;
  for (const int64_t bytes : change) peak = std::max(peak, live += bytes);
  return peak;
}

int64_t ArenaBoundOf(const TfliteModel& model) {
  // A plan that was made ahead, as by the compiler for Ethos-U, may let live tensors overlap.
  const bool is_planned = std::ranges::count(model.metadata, "OfflineMemoryAllocation", &TfliteLabel::name) > 0;
  int64_t bound = 0;
  for (size_t subgraph = 0; subgraph < model.subgraphs.size(); ++subgraph) {
    if (!is_planned) bound = std::max(bound, PeakOfLiveBytes(model, subgraph));
    for (size_t i = 0; is_planned && i < model.subgraphs[subgraph].tensors.size(); ++i) {
      bound = std::max(bound, ArenaBytesOf({&model, subgraph, i}));
    }
  }
  return bound;
}

// Plain integers are shapes and indices, and wider constants are biases. An LSTM's cell state has 16 bits by design.
std::optional<DataType> WideTypeOf(const DeclaredOperator& op) {
  const auto is_wide = [](const DeclaredTensor& tensor) {
    if (IsFloatType(tensor.dtype()) || IsComplexType(tensor.dtype())) return true;
    return tensor.dtype() == tensorflow::DT_INT16 && !tensor.is_constant() && !tensor->is_variable;
  };
  for (size_t i = 0; i < op.def().inputs.size(); ++i) {
    if (is_wide(op.Input(i))) return op.Input(i).dtype();
  }
  for (size_t i = 0; i < op.def().outputs.size(); ++i) {
    if (is_wide(op.Output(i))) return op.Output(i).dtype();
  }
  return std::nullopt;
}

}  // namespace

DeviceNeeds DeviceNeedsOf(const TfliteModel& model) {
  std::map<std::string, WideOpUse> wide;
  std::vector<WideOpUse*> by_opcode(model.opcodes.size());
  for (const DeclaredOperator& op : DeclaredOperator::AllOf(model)) {
    const std::optional<DataType> dtype = WideTypeOf(op);
    if (!dtype) continue;
    WideOpUse*& known = by_opcode[op.def().opcode];
    if (known == nullptr) known = &wide[op.opcode().Name()];
    if (known->use.count++ == 0) *known = {{op.opcode().Name(), 1, op.Number(), op.place()}, *dtype};
  }
  DeviceNeeds needs{.arena_bytes = ArenaBoundOf(model)};
  for (auto& entry : wide) needs.wide_ops.push_back(std::move(entry.second));
  return needs;
}

}  // namespace modellint
