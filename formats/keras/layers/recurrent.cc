#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "formats/keras/layers/layer_call.h"

namespace modellint {
namespace {

bool IsLstm(const LayerCall& call) { return Contains(call.class_name(), "LSTM"); }

void AddCellVariables(LayerCall& call, int64_t width, std::string_view group) {
  const bool is_gru = Contains(call.class_name(), "GRU");
  const int64_t units = call.Size("units");
  const int64_t gates = SizeTimes(units, IsLstm(call) ? 4 : is_gru ? 3 : 1);
  call.Variable("kernel", {width, gates}, true, group);
  call.Variable("recurrent_kernel", {units, gates}, true, group);
  if (!call.Flag("use_bias", true)) return;
  if (call.class_name().starts_with("CuDNN")) return call.Variable("bias", {SizeTimes(gates, 2)}, true, group);
  // The releases without that argument did not reset after.
  const bool has_two = is_gru && call.Flag("reset_after", call.loader().knows_names() || call.loader().is_keras3());
  call.Variable("bias", has_two ? KerasDims{2, gates} : KerasDims{gates}, true, group);
}

// The batch, the steps and the rest.
KerasDims SequenceInput(LayerCall& call, size_t rank) {
  KerasDims dims = call.InputOfRank(rank);
  if (call.Flag("time_major")) std::swap(dims[0], dims[1]);
  return dims;
}

void OutputSequence(LayerCall& call, const KerasDims& input, const KerasDims& step) {
  const KerasDims last = JoinDims({{input[0]}, step});
  const KerasDims leading = call.Flag("time_major") ? KerasDims{input[1], input[0]} : KerasDims{input[0], input[1]};
  call.Output(call.Flag("return_sequences") ? JoinDims({leading, step}) : last);
  if (!call.Flag("return_state")) return;
  call.Output(last);
  if (IsLstm(call)) call.Output(last);
}

void CheckInitialState(LayerCall& call) {
  const auto named = call.inputs().named.find("initial_state");
  if (named == call.inputs().named.end()) return;
  // A cell reads as many states as it needs.
  if (IsLstm(call) && named->second.size() < 2) call.Refuse("needs 2 initial states, but gets 1");
  const Shape& state = named->second.front();
  if (state.rank() == 2 && SizesDiffer(state.dims()[1], call.Size("units"))) {
    call.Refuse("has {}, but gets the initial state {}", Counted(call.Size("units"), "unit"), ShapeText(state));
  }
}

void InferRecurrent(LayerCall& call) {
  const KerasDims input = SequenceInput(call, 3);
  AddCellVariables(call, input[2], "cell");
  CheckInitialState(call);
  OutputSequence(call, input, {call.Size("units")});
}

void InferCell(LayerCall& call) {
  AddCellVariables(call, call.InputWidth(1), "");
  call.OutputWithWidth(call.Size("units"));
  // Its states follow, in a form that the caller chooses.
  if (call.inputs().saved != nullptr) call.outputs.reset();
}

Shape FirstOutput(const LayerOutputs& outputs) { return outputs && !outputs->empty() ? outputs->front() : Shape(); }

void InferStack(LayerCall& call) {
  Shape shape = call.Input();
  for (KerasLayer& part : call.layer().parts) shape = FirstOutput(call.CallPart(part, {{shape}}));
  call.Output(shape);
}

void InferRnnOfCell(LayerCall& call) {
  if (call.layer().parts.empty()) return;
  // The user's own cell may take anything.
  KerasDims input = call.Input().dims();
  if (input.size() != 3 || call.Flag("time_major")) input.assign(3, Shape::kUnknown);
  const Shape step = FirstOutput(call.CallPart(call.layer().parts.front(), {{Shape({input[0], input[2]})}}));
  if (step.rank() == 2 && !call.Flag("return_state")) OutputSequence(call, input, {step.dims()[1]});
}

void InferConvLstm(LayerCall& call) {
  const KerasDims input = SequenceInput(call, call.spatial_rank() + 3);
  const bool is_first = call.IsChannelsFirst();
  const int64_t filters = call.Size("filters");
  const int64_t gates = SizeTimes(filters, 4);
  const KerasDims window = call.Sizes("kernel_size", Shape::kUnknown);
  call.Variable("kernel", JoinDims({window, {is_first ? input[2] : input.back(), gates}}), true, "cell");
  call.Variable("recurrent_kernel", JoinDims({window, {filters, gates}}), true, "cell");
  if (call.Flag("use_bias", true)) call.Variable("bias", {gates}, true, "cell");
  const KerasDims sizes = SlideWindow(call, std::span(input).subspan(is_first ? 3 : 2, call.spatial_rank()), window,
                                      call.Sizes("strides", 1));
  OutputSequence(call, input, is_first ? JoinDims({{filters}, sizes}) : JoinDims({sizes, {filters}}));
}

void InferBidirectional(LayerCall& call) {
  std::vector<KerasLayer>& parts = call.layer().parts;
  if (parts.size() != 2) return;
  const LayerOutputs forward = call.CallPart(parts[0], {{call.Input()}});
  const LayerOutputs backward = call.CallPart(parts[1], {{call.Input()}});
  if (!forward || !backward || FirstOutput(forward).rank() == 0 || FirstOutput(backward).rank() == 0) return;
  const KerasJson& mode = call.Argument("merge_mode");
  KerasDims dims = forward->front().dims();
  if (!HasMember(*call.layer().config, "merge_mode") || StringIn(mode) == "concat") {
    dims.back() = SizePlus(dims.back(), backward->front().dims().back());
  } else if (!mode.is_null()) {
    dims = BroadcastDims(dims, backward->front().dims()).value_or(KerasDims());
    if (dims.empty()) call.Refuse("cannot merge {} and {}", ShapeText(forward->front()), ShapeText(backward->front()));
  }
  call.Output(dims);
  if (mode.is_null() && HasMember(*call.layer().config, "merge_mode")) call.Output(backward->front());
  call.outputs->insert(call.outputs->end(), forward->begin() + 1, forward->end());
  call.outputs->insert(call.outputs->end(), backward->begin() + 1, backward->end());
}

void InferTimeDistributed(LayerCall& call) {
  if (call.layer().parts.empty()) return;
  LayerInputs steps{.is_list = call.inputs().is_list};
  for (const Shape& input : call.inputs().tensors) {
    KerasDims dims = input.dims();
    if (dims.size() >= 3) dims.erase(dims.begin() + 1);
    steps.tensors.push_back(input.rank() >= 3 ? Shape(dims) : Shape());
  }
  if (steps.tensors.empty()) steps.tensors.emplace_back();
  const std::optional<KerasDims> input = call.InputOfAtLeast(3);
  for (const Shape& output : call.CallPart(call.layer().parts.front(), steps).value_or(std::vector<Shape>())) {
    KerasDims dims = output.dims();
    if (!dims.empty()) dims.insert(dims.begin() + 1, input ? (*input)[1] : Shape::kUnknown);
    call.Output(dims.empty() ? Shape() : Shape(dims));
  }
}

constexpr auto kRecurrentLayers = std::to_array<LayerRow>({
    {"LSTM GRU SimpleRNN CuDNNLSTM CuDNNGRU", InferRecurrent, LayerTakes::kAnything},
    {"LSTMCell GRUCell SimpleRNNCell", InferCell, LayerTakes::kAnything},
    {"StackedRNNCells Pipeline", InferStack, LayerTakes::kAnything},
    {"RNN", InferRnnOfCell, LayerTakes::kAnything},
    {"ConvLSTM1D ConvLSTM2D ConvLSTM3D", InferConvLstm, LayerTakes::kAnything},
    {"Bidirectional", InferBidirectional, LayerTakes::kAnything},
    {"TimeDistributed", InferTimeDistributed, LayerTakes::kAnything},
});

}  // namespace

LayerTable RecurrentLayers() { return kRecurrentLayers; }

}  // namespace modellint
