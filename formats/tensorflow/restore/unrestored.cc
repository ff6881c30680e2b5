#include "formats/tensorflow/restore/unrestored.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "formats/tensorflow/graph/signatures.h"
#include "formats/tensorflow/restore/saver.h"
#include "formats/tensorflow/restore/variables.h"
#include "formats/tensorflow/served/shared_trunk.h"

namespace modellint {
namespace {

// Variable nodes with one container and shared name are one variable.
using VariableIdentity = std::pair<std::string_view, std::string_view>;

VariableIdentity IdentityOfVariable(const Node& node) {
  const std::string_view shared_name = node.StringAttr("shared_name").value_or("");
  return {node.StringAttr("container").value_or(""), shared_name.empty() ? node.name() : shared_name};
}

// Follows what assignments write to back to variable nodes, through the arguments of functions.
class AssignmentTrace {
 public:
  explicit AssignmentTrace(const Reach& reach) {
    for (const Node* node : reach.nodes()) {
      for (const Graph* function : node->ReferencedFunctions()) callers_[function].push_back(node);
      if (IsAssignNode(*node)) pending_.emplace_back(node, 0);
    }
  }

  void AddAssigned(std::set<VariableIdentity>& assigned) {
    while (!pending_.empty()) {
      const auto [user, position] = pending_.back();
      pending_.pop_back();
      const Source* source = user->DataInput(position);
      if (source == nullptr) continue;
      if (source->argument >= 0) {
        FollowArgument(user->graph(), source->argument);
      } else if (source->node != nullptr && IsVariableNode(*source->node)) {
        assigned.insert(IdentityOfVariable(*source->node));
      } else if (source->node != nullptr && passed_.insert(source->node).second) {
        pending_.emplace_back(source->node, 0);  // Identity, Switch and Enter hand on their first input.
      }
    }
  }

 private:
  // A function's arguments are the last inputs of a call, If, Case or While.
  void FollowArgument(const Graph& function, int argument) {
    if (!followed_.emplace(&function, argument).second) return;
    const ptrdiff_t from_end = function.function()->signature().input_arg_size() - argument;
    for (const Node* caller : callers_[&function]) {
      const auto inputs = caller->inputs();
      const auto controls = std::ranges::partition_point(inputs, [](const Source& input) { return !input.control; });
      if (controls - inputs.begin() >= from_end) pending_.emplace_back(caller, controls - inputs.begin() - from_end);
    }
  }

  std::unordered_map<const Graph*, std::vector<const Node*>> callers_;
  std::vector<std::pair<const Node*, size_t>> pending_;
  std::unordered_set<const Node*> passed_;
  std::set<std::pair<const Graph*, int>> followed_;
};

void AddReachedVariables(const Reach& reach, std::set<VariableIdentity>& variables) {
  for (const Node* node : reach.nodes()) {
    if (IsVariableNode(*node)) variables.insert(IdentityOfVariable(*node));
  }
}

bool NamesAnInitOp(const tensorflow::MetaGraphDef& meta_graph) {
  return Lookup(meta_graph.signature_def(), kInitSignature) != nullptr ||
         Lookup(meta_graph.collection_def(), "saved_model_main_op") != nullptr ||
         Lookup(meta_graph.collection_def(), "legacy_init_op") != nullptr;
}

// False if that cannot be known.
bool AddVariablesSetOnLoad(const Program& program, std::set<VariableIdentity>& variables) {
  if (const Saver* saver = Saver::Of(program)) {
    if (!saver->sound() || !saver->restoring) return false;
    AddReachedVariables(*saver->restoring, variables);
  } else {
    if (!UnparseableVariablesOf(program).empty()) return false;
    for (const Variable& variable : Variable::AllIn(program)) {
      if (!variable.global) continue;
      if (variable.node == nullptr || !IsVariableNode(*variable.node)) return false;
      variables.insert(IdentityOfVariable(*variable.node));
    }
  }
  const Node* init = InitOpOf(program);
  if (init == nullptr) return !NamesAnInitOp(*program.meta_graph());
  const Reach initializing(program, std::array{init}, {.enter_functions = true});
  AddReachedVariables(initializing, variables);
  return HasWholeEdges(initializing);
}

std::vector<const Node*> AllSignatureOutputs(const Program& program) {
  std::vector<const Node*> outputs;
  for (const Signature& signature : Signature::AllIn(program)) {
    for (const auto& output : signature.def.outputs()) {
      for (const auto name : TensorNamesOf(output.value())) outputs.push_back(program.top().Resolve(name).node);
    }
  }
  return outputs;
}

std::vector<UnrestoredVariable> FindUnrestored(const Program& program) {
  std::set<VariableIdentity> set;
  if (!program.in_saved_model() || !AddVariablesSetOnLoad(program, set)) return {};
  const auto lacks_value = [&](const Node* node) {
    return IsVariableNode(*node) && !set.contains(IdentityOfVariable(*node));
  };
  // One walk for all signatures settles the usual case.
  const std::vector<const Node*> outputs = AllSignatureOutputs(program);
  const Reach served(program, outputs);
  if (std::ranges::none_of(served.nodes(), lacks_value)) return {};
  AssignmentTrace(Reach(program, outputs, {.enter_functions = true})).AddAssigned(set);

  std::map<size_t, UnrestoredVariable> by_index;
  ForEachNewlyServed(program, [&](const Signature& signature, const Reach& reach) {
    for (const Node* node : reach.nodes()) {
      if (lacks_value(node)) by_index.try_emplace(node->index(), UnrestoredVariable{node, signature.name});
    }
  });
  std::vector<UnrestoredVariable> unrestored;
  unrestored.reserve(by_index.size());
  for (const auto& [index, variable] : by_index) unrestored.push_back(variable);
  return unrestored;
}

struct UnrestoredByProgram {
  explicit UnrestoredByProgram(const Model& model) {
    for (const Program& program : Program::AllIn(model)) variables[&program] = FindUnrestored(program);
  }

  std::unordered_map<const Program*, std::vector<UnrestoredVariable>> variables;
};

}  // namespace

const std::vector<UnrestoredVariable>& UnrestoredVariablesOf(const Program& program) {
  return program.model().Derived<UnrestoredByProgram>().variables.at(&program);
}

}  // namespace modellint
