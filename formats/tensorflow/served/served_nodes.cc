#include "formats/tensorflow/served/served_nodes.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "base/text.h"
#include "base/wildcard.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/per_program.h"
#include "formats/tensorflow/served/numbers.h"
#include "formats/tensorflow/served/origins.h"

namespace modellint {
namespace {

template <typename Entries>
std::vector<Source> SourcesOfEntries(const Program& program, const Entries& entries) {
  std::vector<Source> sources;
  for (const auto& entry : entries) {
    for (const std::string_view name : TensorNamesOf(entry.value())) sources.push_back(program.top().Resolve(name));
  }
  return sources;
}

// The edges by which the branch that ends in `last` leaves its Switch nodes. Empty for an input of a loop's Merge.
std::vector<const Source*> EntriesOfBranch(const Source& last) {
  constexpr size_t kLongestBranch = 128;
  std::vector<const Source*> entries;
  std::vector<const Source*> edges = {&last};
  for (size_t next = 0; next < edges.size() && next < kLongestBranch;) {
    const Source* edge = edges[next++];
    if (edge->node == nullptr || edge->node->op() == "Merge") continue;
    if (edge->node->op() == "Switch" || edge->node->op() == "RefSwitch") {
      if (!edge->control) entries.push_back(edge);
      continue;
    }
    const auto inputs = edge->node->inputs();
    for (const Source& input : inputs.first(std::min(inputs.size(), kLongestBranch))) edges.push_back(&input);
  }
  return entries;
}

// The branch that is certain to be taken, or else only what goes into the branches.
void AddInputsOfMerge(const Node& merge, std::vector<const Source*>& inputs) {
  const Node* first = merge.InputNode(0);
  const bool is_loop = first != nullptr && first->op() == "Enter";
  for (const Source& input : merge.inputs()) {
    if (input.control) continue;
    const std::vector<const Source*> entries = is_loop ? std::vector<const Source*>() : EntriesOfBranch(input);
    const std::optional<double> choice = entries.empty() ? std::nullopt : FixedNumberAt(*entries.front()->node, 1);
    if (is_loop || (choice && (*choice != 0) == (entries.front()->port == 1))) {
      inputs.push_back(&input);
    } else if (!choice) {
      for (const Source* entry : entries) inputs.push_back(entry->node->DataInput(0));
    }
  }
}

// For a choice between whole tensors, as `where(training, a, b)` is. False for one that is made element by element.
bool AddInputOfSelect(const Node& select, std::vector<const Source*>& inputs) {
  if (const std::optional<double> choice = FixedNumberAt(select, 0)) {
    inputs.push_back(select.DataInput(*choice != 0 ? 1 : 2));
    return true;
  }
  const Node* condition = OriginsOf(select, 0).Only();
  return condition != nullptr && condition->op().starts_with("Placeholder");
}

const Graph* FunctionCertainToRun(const Node& node) {
  if (IsWhile(node.op())) return FunctionInAttr(node, "body");
  if (node.op() != "If" && node.op() != "StatelessIf") return CalledFunction(node);
  const std::optional<double> choice = FixedNumberAt(node, 0);
  return choice ? FunctionInAttr(node, *choice != 0 ? "then_branch" : "else_branch") : nullptr;
}

std::vector<Signature> SignaturesThatAnswer(const Program& program) {
  const auto trains = [](std::string_view op) {
    return MatchesWildcards("Apply* ResourceApply* SparseApply* ResourceSparseApply* *Grad *GradV3 *Backprop*", op);
  };
  std::set<std::string_view> training;
  for (const Node* node : NodeSurvey::Of(program).WithOp(trains)) {
    if (const Signature* signature = ServedNodes::Of(program).SignatureOf(*node)) training.insert(signature->name);
  }
  std::vector<Signature> answering;
  for (const Signature& signature : Signature::AllIn(program)) {
    const bool is_named_for_it =
        MatchesWildcards("train* *_train* fit* learn* *loss* *grad* *augment*", ToLower(signature.name));
    if (!is_named_for_it && !training.contains(signature.name)) answering.push_back(signature);
  }
  return answering;
}

}  // namespace

const Signature* SignatureWalk::SignatureOf(const Node& node) const {
  const uint32_t number = numbers_.empty() ? 0 : numbers_[node.id()];
  return number > 0 ? &signatures_[number - 1] : nullptr;
}

void SignatureWalk::Walk(const Program& program, const std::vector<Signature>& signatures, const Expand& expand) {
  if (signatures.empty()) return;
  // By name, since the order of a map differs from one export to the next.
  std::vector<const Signature*> sorted;
  sorted.reserve(signatures.size());
  for (const Signature& signature : signatures) sorted.push_back(&signature);
  std::ranges::stable_sort(sorted, {}, [](const Signature* signature) {
    return std::pair(signature->name != "serving_default", std::string_view(signature->name));
  });
  for (const Signature* signature : sorted) signatures_.push_back(*signature);

  constexpr size_t kMostWalksOfOneNode = 8;
  size_t budget = kMostWalksOfOneNode * program.node_count();
  numbers_.resize(program.node_count());
  std::vector<bool> walked(program.node_count());
  for (uint32_t number = 1; number <= signatures_.size(); ++number) {
    const std::vector<const Node*> again = WalkOne(number, expand, walked);
    if (again.size() > budget) continue;
    budget -= again.size();
    for (const Node* node : again) walked[node->id()] = false;
  }
}

std::vector<const Node*> SignatureWalk::WalkOne(uint32_t number, const Expand& expand, std::vector<bool>& walked) {
  const Signature& signature = signatures_[number - 1];
  std::set<std::pair<const Node*, int64_t>> fed;
  bool feeds_the_middle = false;
  for (const Source& source : SourcesOfEntries(signature.program, signature.def.inputs())) {
    if (source.node == nullptr) continue;
    fed.emplace(source.node, source.port);
    feeds_the_middle = feeds_the_middle || source.node->op() != "Placeholder";
  }
  std::vector<const Node*> nodes;
  const auto visit = [&](const Node* node) {
    if (node == nullptr || walked[node->id()]) return;
    walked[node->id()] = true;
    if (numbers_[node->id()] == 0) numbers_[node->id()] = number;
    nodes.push_back(node);
  };
  const auto follow = [&](const Source* source) {
    if (source != nullptr && !fed.contains({source->node, source->port})) visit(source->node);
  };
  for (const Source& source : SourcesOfEntries(signature.program, signature.def.outputs())) follow(&source);
  Steps steps;
  for (size_t next = 0; next < nodes.size();) {
    steps.inputs.clear();
    steps.nodes.clear();
    expand(*nodes[next++], steps);
    std::ranges::for_each(steps.inputs, follow);
    std::ranges::for_each(steps.nodes, visit);
  }
  if (!feeds_the_middle) nodes.clear();
  return nodes;
}

ServedNodes::ServedNodes(const Program& program) {
  std::unordered_set<const Graph*> entered;
  Walk(program, Signature::AllIn(program), [&](const Node& node, Steps& steps) {
    for (const Source& input : node.inputs()) steps.inputs.push_back(&input);
    if (program.graphs().size() == 1) return;
    for (const Graph* function : node.ReferencedFunctions()) {
      if (!entered.insert(function).second) continue;
      for (const Node& inner : function->nodes()) steps.nodes.push_back(&inner);
    }
  });
}

const ServedNodes& ServedNodes::Of(const Program& program) { return DerivedFrom<ServedNodes>(program); }

AnsweringNodes::AnsweringNodes(const Program& program) {
  std::unordered_set<const Graph*> entered;
  Walk(program, SignaturesThatAnswer(program), [&](const Node& node, Steps& steps) {
    const std::string_view op = node.op();
    if (op == "Shape" || op == "Size") return;
    if (op == "Merge") return AddInputsOfMerge(node, steps.inputs);
    if ((op == "Select" || op == "SelectV2") && AddInputOfSelect(node, steps.inputs)) return;
    for (const Source& input : node.inputs()) {
      if (!input.control) steps.inputs.push_back(&input);
    }
    const Graph* function = FunctionCertainToRun(node);
    if (function == nullptr || !entered.insert(function).second) return;
    for (const auto& result : function->function()->ret())
      steps.nodes.push_back(function->Resolve(result.value()).node);
  });
}

const AnsweringNodes& AnsweringNodes::Of(const Program& program) { return DerivedFrom<AnsweringNodes>(program); }

}  // namespace modellint
