// How the simulation follows operators into the subgraphs that they run.
#include <algorithm>

#include "base/text.h"
#include "formats/tflite/kernels/simulation.h"

namespace modellint::kernels {
namespace {

// Deeper calls are not followed.
constexpr size_t kDeepestCall = 32;

std::vector<Operand> ArgumentsOf(const Call& op, size_t first) {
  std::vector<Operand> arguments;
  for (size_t i = first; i < op.input_count(); ++i) arguments.push_back(op.In(i));
  return arguments;
}

// Whether the loop is entered; nothing if that depends on what is not known.
std::optional<bool> CheckCondition(Call& op, int32_t callee, const std::vector<Operand>& outputs) {
  if (outputs.empty() || outputs[0].type == kUnknownType) return std::nullopt;
  const Operand& answer = outputs[0];
  if (answer.type != kBool || (answer.dims && !answer.dims->empty() && *answer.dims != Dims{1})) {
    op.Refuse(Defect::kControlFlow, "needs one bool from its condition, but subgraph {} gives {} {}", callee,
              TypeText(answer.type), ValuesText(answer.dims.value_or(answer.tensor->shape)));
  }
  if (!answer.values || answer.values->size() != 1) return std::nullopt;
  return answer.values->front() != 0;
}

// The condition's inputs get the caller's types, but keep the memory of their own.
void NeedsRoomInCondition(Call& op, const TfliteSubgraph& condition, const DataFlow& flow) {
  for (size_t i = 0; i < condition.inputs.size(); ++i) {
    const auto index = static_cast<size_t>(condition.inputs[i]);
    if (index >= condition.tensors.size() || !flow.IsUsed(index)) continue;
    const Type type = TypeWithCode(condition.tensors[index].type);
    if (BytesOf(type) == BytesOf(op.In(i).type) || BytesOf(type) == 0) continue;
    op.Object({Defect::kControlFlow, Refuser::kBoth,
               fmt::format("gives {} to its condition as {}, which takes {}", op.In(i).Name(), TypeText(op.In(i).type),
                           TypeText(type)),
               true});
  }
}

}  // namespace

bool Simulation::NeedsCallee(Call& op, int32_t callee, size_t inputs, size_t outputs) const {
  const auto index = static_cast<size_t>(callee);
  if (index >= model_.subgraphs.size()) {
    op.Refuse(Defect::kControlFlow, "runs subgraph {}, but the model has {}", callee,
              Counted(std::ssize(model_.subgraphs), "subgraph"));
  } else if (std::ranges::count(stack_, index) > 0) {
    op.Refuse(Defect::kControlFlow, "runs subgraph {}, which it is itself run from{}", callee,
              op.options().present ? "" : ", since it lacks its options");
  } else if (const TfliteSubgraph& called = model_.subgraphs[index];
             called.inputs.size() != inputs || called.outputs.size() != outputs) {
    op.Refuse(Defect::kControlFlow, "needs {} and {} in subgraph {}, which has {} and {}",
              Counted(static_cast<int64_t>(inputs), "input"), Counted(static_cast<int64_t>(outputs), "output"), callee,
              called.inputs.size(), called.outputs.size());
  }
  return op.ok();
}

Simulation::Results Simulation::RunCallee(int32_t callee, const std::vector<Operand>& arguments, bool in_branch) {
  if (stack_.size() >= kDeepestCall || budget_ <= 0) {
    resources_.LoseTrack();
    return {};
  }
  Frame frame = NewFrame(static_cast<size_t>(callee));
  frame.in_branch = in_branch;
  const std::vector<int32_t>& inputs = model_.subgraphs[frame.subgraph].inputs;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] < 0) continue;
    // The caller's types and shapes replace those that the subgraph declares.
    Operand& input = frame.tensors[static_cast<size_t>(inputs[i])];
    const Operand declared = input;
    input = arguments[i];
    input.tensor = declared.tensor;
    input.index = declared.index;
    input.data = {};
    input.is_unpacked = false;
  }
  return RunFrame(std::move(frame));
}

void Simulation::FollowBranches(const Frame& frame, Call& op, size_t first_argument) {
  const std::vector<int32_t>& callees = op.options().subgraphs;
  const std::vector<Operand> arguments = ArgumentsOf(op, first_argument);
  for (const int32_t callee : callees) {
    if (!NeedsCallee(op, callee, arguments.size(), op.output_count())) return;
  }
  std::vector<std::optional<Dims>> agreed;
  for (const int32_t callee : callees) {
    Results results = RunCallee(callee, arguments, frame.in_branch || first_argument > 0);
    results.outputs.resize(op.output_count());
    const bool is_first = agreed.empty();
    for (size_t i = 0; i < op.output_count(); ++i) {
      const Operand& result = results.outputs[i];
      if (is_first) agreed.push_back(result.dims);
      if (agreed[i] != result.dims || result.has_made_up_size) agreed[i].reset();
      if (result.type == kUnknownType || result.type == op.Out(i).type) continue;
      op.Doubt(Defect::kControlFlow, "gets {} from subgraph {} for {}, which is {}", TypeText(result.type), callee,
               op.Out(i).Name(), TypeText(op.Out(i).type));
    }
    if (results.is_dynamic) op.SizeAtRunTime();
  }
  for (size_t i = 0; i < agreed.size(); ++i) {
    if (agreed[i]) op.Set(i, *agreed[i]);
  }
}

void Simulation::FollowLoop(const Frame& frame, Call& op) {
  const int32_t condition = op.options().subgraphs[0];
  const int32_t body = op.options().subgraphs[1];
  const size_t count = op.input_count();
  if (!NeedsCallee(op, condition, count, 1) || !NeedsCallee(op, body, count, count)) return;
  if (condition == body) return op.Refuse(Defect::kControlFlow, "has subgraph {} as its condition and its body", body);
  std::vector<Operand> arguments = ArgumentsOf(op, 0);
  for (size_t i = 0; i < count; ++i) arguments[i].values = op.Elements(i) == 1 ? op.Integers(i) : std::nullopt;
  const std::optional<bool> enters =
      CheckCondition(op, condition, RunCallee(condition, arguments, frame.in_branch).outputs);
  // The first pass knows the counter. What holds for all passes must not depend on it.
  if (enters == true) RunCallee(body, arguments, frame.in_branch);
  for (Operand& argument : arguments) argument.values.reset();
  const Results results = RunCallee(body, arguments, frame.in_branch || enters == false);
  const bool is_steady = std::ranges::none_of(results.outputs, &Operand::has_made_up_size) &&
                         std::ranges::equal(results.outputs, arguments, {}, &Operand::dims, &Operand::dims);
  if (results.is_dynamic || !is_steady) op.SizeAtRunTime();
  if (!op.sized_at_run_time())
    NeedsRoomInCondition(op, model_.subgraphs[static_cast<size_t>(condition)], FlowOf(static_cast<size_t>(condition)));
  for (size_t i = 0; i < results.outputs.size(); ++i) {
    const Type type = results.outputs[i].type;
    if (type != kUnknownType && type != arguments[i].type) {
      op.Object({Defect::kControlFlow, op.sized_at_run_time() ? Refuser::kNeither : Refuser::kBoth,
                 fmt::format("gives {} to its body as {}, but subgraph {} returns it as {}", op.In(i).Name(),
                             TypeText(arguments[i].type), body, TypeText(type))});
    } else if (op.Out(i).type != arguments[i].type) {
      const bool fails = !op.sized_at_run_time() && BytesOf(op.Out(i).type) != BytesOf(type) &&
                         BytesOf(op.Out(i).type) > 0 &&
                         results.outputs[i].index != model_.subgraphs[static_cast<size_t>(body)].inputs[i];
      op.Object({Defect::kControlFlow, fails && type != kUnknownType ? Refuser::kBoth : Refuser::kNeither,
                 fmt::format("carries {} into {}, which is {}", TypeText(arguments[i].type), op.Out(i).Name(),
                             TypeText(op.Out(i).type)),
                 true});
    }
    if (const std::optional<Dims>& dims = arguments[i].dims; dims && is_steady) op.Set(i, *dims);
  }
}

void Simulation::FollowCalls(const Frame& frame, std::string_view name, Call& op) {
  const bool calls = name == "IF" || name == "WHILE" || name == "CALL_ONCE" || name == "STABLEHLO_COMPOSITE" ||
                     name == "STABLEHLO_CASE";
  if (!calls) return;
  // Without options, every index is 0.
  if (op.options().subgraphs.empty()) {
    if (NeedsCallee(op, 0, 0, 0)) resources_.LoseTrack();
  } else if (name == "WHILE") {
    FollowLoop(frame, op);
  } else if (name == "STABLEHLO_COMPOSITE" || name == "CALL_ONCE") {
    FollowBranches(frame, op, 0);
  } else {
    FollowBranches(frame, op, 1);
  }
}

}  // namespace modellint::kernels
