#include "formats/tensorflow/served/trace_signatures.h"

#include <algorithm>
#include <memory>
#include <set>
#include <unordered_set>
#include <utility>

#include "formats/tensorflow/graph/per_program.h"
#include "formats/tensorflow/message_walk.h"
#include "formats/tensorflow/restore/restored_keys.h"
#include "formats/tensorflow/restore/saver.h"
#include "formats/tensorflow/restore/variables.h"
#include "formats/tensorflow/served/resources.h"
#include "formats/tensorflow/served/served_nodes.h"

namespace modellint {
namespace {

class SignatureTrace {
 public:
  // Gives the count of each op.
  std::map<std::string, int64_t> Add(const Program& program) {
    const std::vector<const Node*> nodes = NodesServedIn(program);
    std::map<std::string, int64_t> counts;
    std::unordered_set<const Graph*> called;
    for (const Node* node : nodes) {
      ++counts[node->op()];
      nodes_.insert(&node->def());
      if (!node->graph().is_function()) roots_.push_back({&node->def(), node->name()});
      for (const Graph* function : node->ReferencedFunctions()) called.insert(function);
    }
    for (const Graph& graph : program.graphs()) {
      if (called.contains(&graph)) roots_.push_back({graph.function(), graph.name()});
    }
    for (const Signature& signature : Signature::AllIn(program)) roots_.push_back({&signature.def, signature.name});
    AddStoredKeys(program, nodes);
    return counts;
  }

  bool Has(const TensorEntry& tensor) const {
    return tensor.place.message != nullptr ? nodes_.contains(tensor.place.message) : keys_.contains(tensor.name);
  }
  const std::vector<NamedMessage>& roots() const { return roots_; }

 private:
  // In the file's order, and with the placeholders that a request feeds.
  static std::vector<const Node*> NodesServedIn(const Program& program) {
    std::unordered_set<const Node*> fed;
    for (const Signature& signature : Signature::AllIn(program)) {
      for (const auto& input : signature.def.inputs()) {
        for (const std::string_view name : TensorNamesOf(input.value())) fed.insert(program.top().Resolve(name).node);
      }
    }
    const ServedNodes& served = ServedNodes::Of(program);
    std::vector<const Node*> nodes;
    for (const Graph& graph : program.graphs()) {
      for (const Node& node : graph.nodes()) {
        if (served.SignatureOf(node) != nullptr || (fed.contains(&node) && node.op().starts_with("Placeholder")))
          nodes.push_back(&node);
      }
    }
    return nodes;
  }

  void AddStoredKeys(const Program& program, const std::vector<const Node*>& nodes) {
    const auto& restored = DerivedFrom<RestoredKeys>(program).by_variable;
    std::set<ResourceIdentity> resources;
    for (const Node* node : nodes) {
      const bool is_variable = IsVariableNode(*node);
      if (is_variable) resources.insert(IdentityOfResource(*node));
      // Without a saver a variable is stored under its own name, and so is a constant of TensorFlow.js.
      if (is_variable ? !restored.contains(node) : node->op() == "Const") keys_.insert(node->name());
    }
    std::unordered_set<std::string_view> traced;
    for (const auto& [variable, key] : restored) {
      if (variable == nullptr) continue;
      traced.insert(key);
      if (resources.contains(IdentityOfResource(*variable))) keys_.insert(key);
    }
    // What is restored into something else, such as a table, may well be served.
    for (const Graph& graph : program.graphs()) {
      for (const Node& node : graph.nodes()) {
        if (!IsRestoreNode(node)) continue;
        for (const RestoredTensor& tensor : TensorsReadBy(node)) {
          if (!traced.contains(tensor.key)) keys_.insert(tensor.key);
        }
      }
    }
  }

  std::vector<NamedMessage> roots_;
  std::unordered_set<const google::protobuf::Message*> nodes_;
  std::unordered_set<std::string_view> keys_;
};

}  // namespace

ServedParts TraceSignaturesOfPrograms(const Model& model) {
  const auto trace = std::make_shared<SignatureTrace>();
  ServedParts parts{.has_tensor = [trace](const TensorEntry& tensor) { return trace->Has(tensor); },
                    .for_each_message =
                        [trace, &model](const google::protobuf::Descriptor& wanted, const MessageVisitor& visit) {
                          WalkMessagesIn(model, trace->roots(), wanted, visit);
                        }};
  const std::vector<GraphSummary>& graphs = model.Graphs();
  const bool any_served = std::ranges::any_of(graphs, &GraphSummary::IsServed);
  for (size_t i = 0; i < graphs.size(); ++i) {
    if (graphs[i].signatures.empty() || (any_served && !graphs[i].IsServed())) continue;
    parts.graphs.push_back(WithOpCounts(graphs[i], trace->Add(Program::AllIn(model)[i])));
  }
  return parts;
}

}  // namespace modellint
