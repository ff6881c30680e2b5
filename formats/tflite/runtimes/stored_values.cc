#include "formats/tflite/runtimes/stored_values.h"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/core.h>

#include "model/content_scan.h"

namespace modellint {
namespace {

// What the operators of one subgraph do with each tensor's values.
class ValueUses {
 public:
  ValueUses(const TfliteModel& model, size_t subgraph) : uses_(model.subgraphs[subgraph].tensors.size()) {
    for (const int32_t output : model.subgraphs[subgraph].outputs) {
      if (output >= 0) uses_[static_cast<size_t>(output)].needs_finite = true;
    }
    // Backwards, so that what becomes of an operator's result is known.
    for (size_t i = model.subgraphs[subgraph].operators.size(); i-- > 0;) Note({model, subgraph, i});
  }

  bool IsWeight(size_t tensor) const { return uses_[tensor].is_weight; }
  bool MayBeInfinite(size_t tensor) const { return !uses_[tensor].needs_finite; }

 private:
  struct Use {
    bool is_weight = false;
    bool needs_finite = false;
  };

  Use UseBy(const DeclaredOperator& op) const {
    if (WeightedOperands(op).weights || op.IsOneOf({"BATCH_MATMUL", "MUL", "PRELU"})) return {true, true};
    const Use result = op.Output(0) ? uses_[op.Output(0).index] : Use{.needs_finite = true};
    if (op.IsOneOf({"DEQUANTIZE", "DENSIFY", "CAST", "RESHAPE", "TRANSPOSE"})) return result;
    if (op.IsOneOf({"ADD", "SLICE", "STRIDED_SLICE", "GATHER", "TILE", "BROADCAST_TO", "EXPAND_DIMS"})) {
      return {.needs_finite = result.needs_finite};
    }
    return {.needs_finite = !op.IsOneOf({"SOFTMAX", "SELECT", "SELECT_V2", "MAXIMUM", "MINIMUM", "LESS", "LESS_EQUAL",
                                         "GREATER", "GREATER_EQUAL", "EQUAL", "NOT_EQUAL"})};
  }

  void Note(const DeclaredOperator& op) {
    const Use use = UseBy(op);
    for (const int32_t input : op.def().inputs) {
      if (input < 0) continue;
      uses_[static_cast<size_t>(input)].is_weight |= use.is_weight;
      uses_[static_cast<size_t>(input)].needs_finite |= use.needs_finite;
    }
  }

  std::vector<Use> uses_;
};

NonFiniteTensor NonFiniteConstant(const DeclaredTensor& tensor, const ValueScan& scan, bool is_weight) {
  const Shape shape(tensor->shape);
  return {.place = tensor.place(),
          .subject = tensor->name,
          .description = fmt::format("{} ({} {})", tensor.Describe(), TypeName(tensor.dtype()), shape.ToString()),
          .shape = tensor->sparse ? Shape() : shape,
          .scan = scan,
          .trainable = is_weight,
          .infinity_cause = tensor.dtype() == tensorflow::DT_HALF ? "float16 ends at 65504" : ""};
}

}  // namespace

TensorContent StoredContentOf(const DeclaredTensor& tensor) {
  const auto width = static_cast<uint64_t>(ByteWidth(tensor.dtype()));
  uint64_t size = tensor.model->StoredBytes(tensor.def());
  if (size == 0) return {};
  if (width > 0) size = width * std::min<uint64_t>(size / width, ElementCount(tensor->shape).value_or(0));
  return {.size = size, .file = tensor.model->file.get(), .offset = tensor.model->buffers[tensor->buffer].offset};
}

TfliteValueScan::TfliteValueScan(const Model& source) {
  const TfliteModel* model = TfliteOf(source);
  if (model == nullptr || source.options().depth < ReadDepth::kValues || model->IsCompressed()) return;
  std::vector<ContentScan> scans;
  std::map<std::tuple<uint64_t, uint64_t, DataType>, size_t> scan_of_content;
  std::vector<std::pair<DeclaredTensor, size_t>> constants;
  for (size_t subgraph = 0; subgraph < model->subgraphs.size(); ++subgraph) {
    for (size_t i = 0; i < model->subgraphs[subgraph].tensors.size(); ++i) {
      const DeclaredTensor tensor{model, subgraph, i};
      const TensorContent content = CanBeNonFinite(tensor.dtype()) ? StoredContentOf(tensor) : TensorContent();
      if (content.size == 0) continue;
      const auto [entry, is_new] =
          scan_of_content.try_emplace({content.offset, content.size, tensor.dtype()}, scans.size());
      if (is_new) scans.push_back({tensor.dtype(), content});
      constants.emplace_back(tensor, entry->second);
    }
  }
  fault = ScanContents(scans);

  std::map<size_t, ValueUses> uses_by_subgraph;
  for (const auto& [tensor, scan] : constants) {
    const ValueScan& result = scans[scan].result;
    if (result.all_finite()) continue;
    const ValueUses& uses = uses_by_subgraph.try_emplace(tensor.subgraph, *model, tensor.subgraph).first->second;
    if (result.nans == 0 && uses.MayBeInfinite(tensor.index)) continue;
    non_finite.push_back(NonFiniteConstant(tensor, result, uses.IsWeight(tensor.index)));
  }
}

}  // namespace modellint
