#include "formats/tflite/runtimes/operator_view.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace modellint {
namespace {

DeclaredTensor ListedTensor(const DeclaredOperator& op, const std::vector<int32_t>& list, size_t position) {
  if (position >= list.size() || list[position] < 0) return {};
  return {&op.model, op.subgraph, static_cast<size_t>(list[position])};
}

}  // namespace

DataType DeclaredTensor::dtype() const {
  return model != nullptr ? TfliteDataType(def().type) : tensorflow::DT_INVALID;
}

bool DeclaredTensor::has_sound_scales() const {
  if (model == nullptr || def().scales.empty() || def().scales.size() != def().zero_points.size()) return false;
  return std::ranges::all_of(def().scales, [](float scale) { return std::isfinite(scale) && scale > 0; });
}

Place DeclaredTensor::place() const {
  return InFile(model->path)
      .Field("subgraphs", static_cast<int64_t>(subgraph))
      .Field("tensors", static_cast<int64_t>(index));
}

std::string_view DeclaredOperator::builtin() const {
  const auto code = static_cast<size_t>(opcode().builtin);
  return code < TfliteBuiltinNames().size() && !opcode().is_custom() ? TfliteBuiltinNames()[code] : "";
}

bool DeclaredOperator::IsOneOf(std::initializer_list<std::string_view> builtins) const {
  return std::ranges::find(builtins, builtin()) != builtins.end();
}

DeclaredTensor DeclaredOperator::Input(size_t position) const { return ListedTensor(*this, def().inputs, position); }

DeclaredTensor DeclaredOperator::Output(size_t position) const { return ListedTensor(*this, def().outputs, position); }

std::string DeclaredOperator::Number() const {
  return subgraph == 0 ? fmt::format("operator {}", index) : fmt::format("operator {} of subgraph {}", index, subgraph);
}

std::string DeclaredOperator::Describe() const { return fmt::format("{} ({})", Number(), opcode().Name()); }

std::string DeclaredOperator::Subject() const {
  const DeclaredTensor output = Output(0);
  return output && !output->name.empty() ? output->name : opcode().Name();
}

Place DeclaredOperator::place() const {
  return InFile(model.path)
      .Field("subgraphs", static_cast<int64_t>(subgraph))
      .Field("operators", static_cast<int64_t>(index));
}

std::vector<DeclaredOperator> DeclaredOperator::AllOf(const TfliteModel& model, size_t subgraph) {
  std::vector<DeclaredOperator> all;
  for (size_t i = 0; i < model.subgraphs[subgraph].operators.size(); ++i) all.push_back({model, subgraph, i});
  return all;
}

std::vector<DeclaredOperator> DeclaredOperator::AllOf(const TfliteModel& model) {
  std::vector<DeclaredOperator> all;
  for (size_t subgraph = 0; subgraph < model.subgraphs.size(); ++subgraph) {
    for (const DeclaredOperator& op : AllOf(model, subgraph)) all.push_back(op);
  }
  return all;
}

std::vector<DeclaredOperator> DeclaredOperator::AllIn(const Model& model) {
  const TfliteModel* tflite = TfliteOf(model);
  return tflite != nullptr ? AllOf(*tflite) : std::vector<DeclaredOperator>();
}

WeightedOperands::WeightedOperands(const DeclaredOperator& op) {
  const bool is_transposed = op.IsOneOf({"TRANSPOSE_CONV", "CONV_3D_TRANSPOSE"});
  if (!is_transposed && !op.IsOneOf({"CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "CONV_3D"})) return;
  input = op.Input(is_transposed ? 2 : 0);
  weights = op.Input(1);
  bias = op.Input(is_transposed ? 3 : 2);
}

}  // namespace modellint
