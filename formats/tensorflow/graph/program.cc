#include "formats/tensorflow/graph/program.h"

#include <cstdint>
#include <numeric>

#include "base/parallel.h"
#include "formats/tensorflow/graph/other_runtimes.h"
#include "formats/tensorflow/graph/releases.h"

namespace modellint {
namespace {

struct AllPrograms {
  explicit AllPrograms(const Model& model) {
    if (const auto* saved_model = model.As<tensorflow::SavedModel>()) {
      for (const auto& meta_graph : saved_model->meta_graphs()) programs.emplace_back(model, meta_graph);
    } else if (model.As<tensorflow::MetaGraphDef>() != nullptr || model.As<tensorflow::GraphDef>() != nullptr ||
               model.As<tensorflow::FunctionDefLibrary>() != nullptr ||
               model.As<tensorflow::FunctionDef>() != nullptr || model.As<tensorflow::NodeDef>() != nullptr) {
      programs.emplace_back(model, model.document()->root());
    }
  }

  std::deque<Program> programs;
};

}  // namespace

Program::Program(const Model& model, const google::protobuf::Message& root)
    : model_(model),
      meta_graph_(dynamic_cast<const tensorflow::MetaGraphDef*>(&root)),
      graph_def_(meta_graph_ != nullptr ? &meta_graph_->graph_def() : dynamic_cast<const tensorflow::GraphDef*>(&root)),
      library_(graph_def_ != nullptr ? &graph_def_->library()
                                     : dynamic_cast<const tensorflow::FunctionDefLibrary*>(&root)),
      is_for_tfjs_(IsTensorFlowJsGraph(model)) {
  graphs_.emplace_back(*this, nullptr, 0);
  const auto add_function = [&](const tensorflow::FunctionDef& function) {
    function_index_.emplace(function.signature().name(), &graphs_.emplace_back(*this, &function, graphs_.size()));
  };
  if (library_ != nullptr) {
    for (const auto& function : library_->function()) add_function(function);
  } else if (const auto* function = dynamic_cast<const tensorflow::FunctionDef*>(&root)) {
    add_function(*function);
  }

  ListNodes(dynamic_cast<const tensorflow::NodeDef*>(&root));
  ResolveNodes();
}

void Program::ListNodes(const tensorflow::NodeDef* lone_node) {
  const auto defs_of = [&](const Graph& graph) -> std::span<const tensorflow::NodeDef* const> {
    if (!graph.is_function() && graph_def_ == nullptr) return {&lone_node, lone_node != nullptr ? 1U : 0U};
    const Graph::NodeDefs& defs = graph.is_function() ? graph.function()->node_def() : graph_def_->node();
    return {defs.data(), static_cast<size_t>(defs.size())};
  };
  size_t count = 0;
  for (const Graph& graph : graphs_) count += defs_of(graph).size();
  nodes_.reserve(count);
  for (Graph& graph : graphs_) {
    graph.first_id_ = nodes_.size();
    for (const tensorflow::NodeDef* def : defs_of(graph)) {
      Node& node = nodes_.emplace_back();
      node.def_ = def;
      node.graph_ = &graph;
      node.index_ = static_cast<uint32_t>(nodes_.size() - 1 - graph.first_id_);
    }
    graph.nodes_ = std::span(nodes_).subspan(graph.first_id_);
  }
}

// The two passes that read the messages wait mostly for memory, and are shared between threads.
void Program::ResolveNodes() {
  const OpRegistry* registry = nodes_.empty() || IsOpenCvGraph(model_) ? nullptr : &TargetOps(model_);
  while (forms_.size() * kNodesPerTask < nodes_.size()) forms_.emplace_back(*this, registry);
  std::vector<uint32_t> hashes(nodes_.size());
  std::vector<size_t> first_inputs(forms_.size() + 1);
  ParallelForRuns(nodes_.size(), kNodesPerTask, [&](size_t begin, size_t end) {
    NodeForms& forms = forms_[begin / kNodesPerTask];
    size_t inputs = 0;
    for (size_t id = begin; id < end; ++id) {
      Node& node = nodes_[id];
      node.name_ = node.def().name();
      node.form_ = &forms.Of(node.def());
      hashes[id] = NameIndex::HashOf(node.name_);
      inputs += static_cast<size_t>(node.def().input_size());
    }
    first_inputs[begin / kNodesPerTask + 1] = inputs;
  });
  std::partial_sum(first_inputs.begin(), first_inputs.end(), first_inputs.begin());
  RunBoth(
      forms_.size() > 1, [&] { inputs_.resize(first_inputs.back()); },
      [&] {
        for (Graph& graph : graphs_) graph.IndexNames(std::span(hashes).subspan(graph.first_id_, graph.nodes_.size()));
      });
  ParallelForRuns(nodes_.size(), kNodesPerTask, [&](size_t begin, size_t end) {
    Source* next = inputs_.data() + first_inputs[begin / kNodesPerTask];
    for (Node& node : std::span(nodes_).subspan(begin, end - begin)) {
      node.inputs_ = {next, static_cast<size_t>(node.def().input_size())};
      for (const std::string& input : node.def().input()) *next++ = node.graph().Resolve(input);
    }
  });
}

bool Program::is_object_based() const {
  const auto* saved_model = model_.As<tensorflow::SavedModel>();
  return saved_model != nullptr && saved_model->meta_graphs_size() == 1 && meta_graph_->has_object_graph_def();
}

const Graph* Program::FindFunction(std::string_view name) const {
  const auto found = function_index_.find(name);
  return found != function_index_.end() ? found->second : nullptr;
}

const std::deque<Program>& Program::AllIn(const Model& model) { return model.Derived<AllPrograms>().programs; }

}  // namespace modellint
