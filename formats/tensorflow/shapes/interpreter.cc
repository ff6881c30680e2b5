#include "formats/tensorflow/shapes/interpreter.h"

#include <algorithm>
#include <functional>
#include <utility>

#include <fmt/core.h>

#include "formats/tensorflow/shapes/calls.h"
#include "formats/tensorflow/shapes/recorded_shapes.h"

namespace modellint::shapes {
namespace {

// The budget counts the nodes, tensors and arguments that calls go through.
constexpr int64_t kBaseBudget = 200'000;
constexpr int64_t kBudgetPerNode = 32;

}  // namespace

size_t Interpreter::InvocationHash::operator()(const Invocation& invocation) const {
  size_t hash = MixHash(invocation.function->index(), invocation.certain ? 1 : 0);
  for (const Fact& fact : invocation.arguments) {
    for (const void* part : {fact.dims, fact.values, fact.content})
      hash = MixHash(hash, std::hash<const void*>()(part));
    hash = MixHash(MixHash(hash, fact.held.value), fact.held.key);
  }
  return hash;
}

Interpreter::Interpreter(const Program& program, const Plans& plans, Pool& pool, Stage stage, bool compares_records)
    : plans_(plans),
      pool_(pool),
      stage_(stage),
      compares_records_(compares_records),
      budget_(kBaseBudget + kBudgetPerNode * static_cast<int64_t>(program.node_count())),
      is_active_(program.graphs().size()) {}

std::optional<ShapeConflict> Interpreter::Infer(Frame& frame, const Node& node, bool certain) {
  while (!TryInfer(frame, node, certain)) FinishCalls();
  if (!failure_) return std::nullopt;
  frame.Forget(node);
  return std::exchange(failure_, std::nullopt);
}

// False if the node has to wait for a function.
bool Interpreter::TryInfer(Frame& frame, const Node& node, bool certain) {
  const bool is_run = stage_ == Stage::kRun;
  if (RunsFunctions(node, stage_)) {
    const CallLookup lookup = [this](const Graph& function, std::span<const Fact> arguments, bool is_certain) {
      return Enter(function, arguments, is_certain);
    };
    if (!InferCall(node, frame.inputs(), certain, lookup, pool_, frame.OutputsOf(node))) return false;
  } else if (const auto objection = frame.Apply(node, pool_, stage_, certain); objection && (certain || !is_run)) {
    if (objection->kind == Objection::Kind::kDeclared && is_run) {
      NoteStale(ConflictOf(node, *objection, frame.inputs()));
    } else if (!failure_) {
      failure_ = ConflictOf(node, *objection, frame.inputs());
    }
  }
  if (compares_records_ && certain) CompareOutputs(frame, node);
  return true;
}

void Interpreter::FinishCalls() {
  while (!stack_.empty()) {
    Activation& current = stack_.back();
    Frame& frame = current.frame;
    const Plan& plan = frame.plan();
    if (current.next < (stage_ == Stage::kRun ? plan.needed : plan.order.size())) {
      const Node& node = *plan.order[current.next];
      const bool certain = current.certain && !frame.IsGuarded(node);
      budget_ -= static_cast<int64_t>(node.inputs().size());
      if (!frame.Load(node) || TryInfer(frame, node, certain)) ++current.next;
      continue;
    }
    for (const Source& result : plan.results) current.results->push_back(frame.Of(result));
    is_active_[frame.graph().index()] = false;
    stack_.pop_back();
  }
}

// Starts on the function if its results are not known yet.
const std::vector<Fact>* Interpreter::Enter(const Graph& function, std::span<const Fact> arguments, bool certain) {
  const Plan& plan = plans_.Of(function);
  budget_ -= static_cast<int64_t>(arguments.size() + plan.results.size()) + 1;
  if (budget_ < 0 || is_active_[function.index()]) return &unknown_;
  const auto [entry, is_new] = known_calls_.try_emplace({&function, {arguments.begin(), arguments.end()}, certain});
  if (!is_new || static_cast<size_t>(function.function()->signature().input_arg_size()) != arguments.size() ||
      !plan.has_plain_arguments) {
    return &entry->second;
  }
  budget_ -= static_cast<int64_t>(plan.order.size() + plan.first_slot.back());
  std::vector<Fact> passed = entry->first.arguments;
  if (compares_records_) CompareArguments(function, passed, certain);
  is_active_[function.index()] = true;
  stack_.push_back({.frame = Frame(plan, std::move(passed)), .certain = certain, .results = &entry->second});
  return nullptr;
}

void Interpreter::NoteStale(ShapeConflict conflict) {
  conflict.kind = ShapeConflict::Kind::kRecord;
  conflict.refused = false;
  if (!stale_record_) stale_record_ = std::move(conflict);
}

void Interpreter::CompareOutputs(Frame& frame, const Node& node) {
  const ShapeProtos& records = RecordsOf(node);
  const std::span<Fact> outputs = frame.OutputsOf(node);
  for (size_t i = 0; i < std::min(outputs.size(), static_cast<size_t>(records.size())); ++i) {
    const Dims* recorded = pool_.Intern(records.Get(static_cast<int>(i)));
    if (!Compatible(recorded, outputs[i].dims)) {
      NoteStale(OutputConflict(node, i, recorded, outputs[i].dims));
    } else if (node.op() == "Placeholder") {
      // A session holds what is fed to the recorded shape.
      outputs[i].dims = pool_.Merge(outputs[i].dims, recorded);
    }
  }
}

void Interpreter::CompareArguments(const Graph& function, std::vector<Fact>& arguments, bool certain) {
  const std::vector<ArgumentRecord> records = ArgumentRecordsOf(function);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const bool is_handle = records[i].arg->type() == tensorflow::DT_RESOURCE;
    const tensorflow::TensorShapeProto* record = is_handle ? records[i].variable : records[i].shape();
    const Dims* passed = is_handle ? arguments[i].content : arguments[i].dims;
    if (record == nullptr || Compatible(pool_.Intern(*record), passed)) continue;
    if (certain) {
      NoteStale(ArgumentConflict(function, records[i], *record,
                                 fmt::format("is recorded {} shape {}, but is passed one of shape {}",
                                             is_handle ? "as a variable of" : "as a tensor of",
                                             ShapeText(pool_.Intern(*record)), ShapeText(passed))));
    }
    // A variable has the shape of what was restored into it, and either declaration may be the wrong one.
    arguments[i].content = nullptr;
  }
}

}  // namespace modellint::shapes
