#include "formats/tflite/kernels/data_flow.h"

#include <algorithm>
#include <utility>

#include "formats/tflite/tflite_decoder.h"

namespace modellint::kernels {

DataFlow::DataFlow(const TfliteModel& model, size_t subgraph)
    : subgraph_(model.subgraphs[subgraph]), uses_(subgraph_.tensors.size()) {
  const auto each = [&](const std::vector<int32_t>& indices, auto change) {
    for (const int32_t index : indices) {
      if (static_cast<size_t>(index) < uses_.size()) change(uses_[static_cast<size_t>(index)]);
    }
  };
  for (size_t t = 0; t < uses_.size(); ++t) {
    const TfliteTensor& tensor = subgraph_.tensors[t];
    uses_[t].is_given = tensor.is_variable || tensor.is_external || model.StoredBytes(tensor) > 0;
  }
  each(subgraph_.inputs, [](Use& use) { use.is_given = true; });
  each(subgraph_.outputs, [](Use& use) { use.is_read = true; });
  for (size_t i = 0; i < subgraph_.operators.size(); ++i) {
    each(subgraph_.operators[i].inputs, [](Use& use) { use.is_read = true; });
    each(subgraph_.operators[i].outputs, [i](Use& use) { use.writer = std::min(use.writer, i); });
  }
}

bool DataFlow::LacksData(size_t tensor) const {
  const TfliteTensor& declared = subgraph_.tensors[tensor];
  const bool is_empty = Product(declared.shape) == 0 || (kString | kVariant).Has(TypeWithCode(declared.type));
  return !uses_[tensor].is_given && uses_[tensor].writer == kNobody && !is_empty;
}

bool DataFlow::DependsOn(size_t later, size_t earlier) const {
  if (later != earlier && std::exchange(searched_cycle_, true)) return false;
  std::vector<bool> seen(subgraph_.operators.size());
  std::vector<size_t> pending = {later};
  while (!pending.empty()) {
    const size_t op = pending.back();
    pending.pop_back();
    if (op == earlier) return true;
    for (const int32_t input : subgraph_.operators[op].inputs) {
      const size_t writer = input < 0 ? kNobody : uses_[static_cast<size_t>(input)].writer;
      if (writer == kNobody || seen[writer]) continue;
      seen[writer] = true;
      pending.push_back(writer);
    }
  }
  return false;
}

void DataFlow::CheckReads(size_t position, std::string_view name, Call& op) const {
  op.Running();
  for (size_t i = 0; i < op.input_count(); ++i) {
    if (!op.Has(i)) continue;
    const auto tensor = static_cast<size_t>(op.In(i).index);
    const Use& use = uses_[tensor];
    // Old converters give RESHAPE a second input that it does not read.
    if (name == "RESHAPE" && i == 1 && op.In(i).tensor->shape.size() != 1) continue;
    // The loader looks for this only in operators that have options.
    if (use.writer == position && FindTfliteOptionsReader(name) != nullptr) {
      op.Refuse(Defect::kDataFlow, "reads its own output {}", op.In(i).Name());
    } else if (LacksData(tensor)) {
      op.Refuse(Defect::kDataFlow, "reads {}, which has no data, is no input, and is written by no operator",
                op.In(i).Name());
    } else if (use.is_given || use.writer == kNobody || use.writer < position) {
      continue;
    } else if (DependsOn(use.writer, position)) {
      op.Object({Defect::kDataFlow, Refuser::kDefault,
                 fmt::format("reads {}, which depends on its own result", op.In(i).Name()), true});
    } else {
      op.Doubt(Defect::kDataFlow, "reads {} before operator {} writes it", op.In(i).Name(), use.writer);
    }
  }
  op.Running(false);
}

void DataFlow::CheckWrites(size_t position, std::string_view name, Call& op) const {
  // A kernel that works out its result, or its size, by itself moves the tensor to new memory first.
  bool relocates = op.sized_at_run_time() || !op.shaped() || op.input_count() == 0;
  bool all_fixed = true;
  for (size_t i = 0; i < op.input_count(); ++i) all_fixed &= op.In(i).is_constant() || op.In(i).values.has_value();
  relocates |= all_fixed;
  bool is_used = op.output_count() == 0;
  for (size_t i = 0; i < op.output_count(); ++i) {
    const Operand& output = op.Out(i);
    if (output.tensor == nullptr) continue;
    const Use& use = uses_[static_cast<size_t>(output.index)];
    is_used |= use.is_read;
    if (output.is_constant()) {
      op.Object({Defect::kDataFlow, relocates ? Refuser::kNeither : Refuser::kBoth,
                 fmt::format("writes to the constant {}", output.Name()), true});
    } else if (use.writer != position) {
      op.Doubt(Defect::kDataFlow, "writes to {}, as operator {} does", output.Name(), use.writer);
    } else if (use.is_given && !name.ends_with("LSTM")) {
      op.Doubt(Defect::kDataFlow, "writes to {}, which is {}", output.Name(),
               output.tensor->is_variable ? "marked as a variable" : "an input of the subgraph");
    }
  }
  if (!is_used && op.delegated()) {
    op.Doubt(Defect::kUnusedResult, "computes {}, which nothing reads", op.Out().Name());
  }
}

}  // namespace modellint::kernels
