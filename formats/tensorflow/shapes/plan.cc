#include "formats/tensorflow/shapes/plan.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "formats/tensorflow/shapes/op_table.h"

namespace modellint::shapes {
namespace {

// An attr can claim billions of outputs. Once a program has used these up, nodes with many outputs get no slots.
constexpr int64_t kSpareSlots = int64_t{1} << 20U;
constexpr int64_t kSlotsPerNode = 8;

bool IsBackEdge(const Source& source) { return source.node->op().ends_with("NextIteration"); }

class Sorter {
 public:
  Sorter(Plan& plan, const Goal& goal) : plan_(plan), goal_(goal), seen_(plan.graph->nodes().size()) {
    plan.order.reserve(seen_.size());
  }

  void Add(const Node* root) {
    Push(root);
    while (!stack_.empty()) {
      auto& [node, next] = stack_.back();
      if (next == node->inputs().size()) {
        plan_.order.push_back(node);
        stack_.pop_back();
        continue;
      }
      const Source& source = node->inputs()[next++];
      if (source.node == nullptr || seen_[source.node->index()] || (!source.control && IsBackEdge(source))) continue;
      if (!goal_.is_given || !goal_.is_given(source)) Push(source.node);
    }
  }

 private:
  void Push(const Node* node) {
    if (node == nullptr || seen_[node->index()]) return;
    seen_[node->index()] = true;
    stack_.emplace_back(node, 0);
  }

  Plan& plan_;
  const Goal& goal_;
  std::vector<bool> seen_;
  std::vector<std::pair<const Node*, size_t>> stack_;
};

// An argument that is missing moves all later ones, and their records with them.
bool LacksAnInput(const Node& node) {
  return std::ranges::any_of(node.inputs(),
                             [](const Source& source) { return source.status == Source::Status::kNoSuchNode; });
}

bool HasPlainArguments(const Graph& function) {
  const Model& model = function.program().model();
  if (model.HasBrokenParts() &&
      (model.IsBroken(*function.function()) || std::ranges::any_of(function.nodes(), LacksAnInput)))
    return false;
  const auto is_single = [](const tensorflow::OpDef::ArgDef& arg) {
    return arg.number_attr().empty() && arg.type_list_attr().empty();
  };
  const tensorflow::OpDef& signature = function.function()->signature();
  return std::ranges::all_of(signature.input_arg(), is_single) &&
         std::ranges::all_of(signature.output_arg(), is_single);
}

std::vector<Source> ResultsOf(const Graph& function) {
  std::unordered_map<std::string_view, std::string_view> returned;
  for (const auto& entry : function.function()->ret()) returned[entry.key()] = entry.value();
  std::vector<Source> results;
  for (const auto& output : function.function()->signature().output_arg()) {
    results.push_back(function.Resolve(returned[output.name()]));
  }
  return results;
}

Goal GoalOfFunction(const Plan& plan) {
  Goal goal;
  for (const Source& result : plan.results) goal.roots.push_back(result.node);
  for (const auto& entry : plan.graph->function()->control_ret()) goal.roots.push_back(plan.graph->Find(entry.value()));
  return goal;
}

void Sort(Plan& plan, const Goal& goal) {
  Sorter sorter(plan, goal);
  for (const Node* root : goal.roots) sorter.Add(root);
  plan.needed = plan.order.size();
  for (const Node& node : plan.graph->nodes()) sorter.Add(&node);
}

using RowsByOp = std::unordered_map<const tensorflow::OpDef*, const OpShapes*>;

const OpShapes* RowOf(const Node& node, RowsByOp& rows) {
  if (node.callee() != nullptr || !node.output_ports().known()) return nullptr;
  const auto [entry, is_new] = rows.try_emplace(node.op_def());
  if (is_new) entry->second = FindOpShapes(node.op());
  return entry->second;
}

void AssignSlots(Plan& plan, int64_t& spare) {
  plan.first_slot.reserve(plan.graph->nodes().size() + 1);
  plan.first_slot.push_back(0);
  for (const Node& node : plan.graph->nodes()) {
    int64_t slots = node.output_ports().size();
    if (slots > kSlotsPerNode) {
      slots = slots <= spare ? slots : 0;
      spare -= slots;
    }
    plan.first_slot.push_back(plan.first_slot.back() + static_cast<uint32_t>(slots));
  }
}

}  // namespace

Plans::Plans(const Program& program, const Goal& top_level) {
  int64_t spare = kSpareSlots;
  RowsByOp rows;
  plans_.reserve(program.graphs().size());
  for (const Graph& graph : program.graphs()) {
    Plan& plan = plans_.emplace_back(Plan{.graph = &graph});
    if (graph.is_function()) {
      plan.has_plain_arguments = HasPlainArguments(graph);
      if (plan.has_plain_arguments) plan.results = ResultsOf(graph);
      Sort(plan, GoalOfFunction(plan));
    } else {
      Sort(plan, top_level);
    }
    AssignSlots(plan, spare);
    plan.rows.reserve(graph.nodes().size());
    for (const Node& node : graph.nodes()) plan.rows.push_back(RowOf(node, rows));
  }
}

}  // namespace modellint::shapes
