#include "formats/tensorflow/graph/program.h"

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
                                     : dynamic_cast<const tensorflow::FunctionDefLibrary*>(&root)) {
  graphs_.emplace_back(*this, nullptr, 0);
  const auto add_function = [&](const tensorflow::FunctionDef& function) {
    function_index_.emplace(function.signature().name(), &graphs_.emplace_back(*this, &function, graphs_.size()));
  };
  if (library_ != nullptr) {
    for (const auto& function : library_->function()) add_function(function);
  } else if (const auto* function = dynamic_cast<const tensorflow::FunctionDef*>(&root)) {
    add_function(*function);
  }

  const auto* lone_node = dynamic_cast<const tensorflow::NodeDef*>(&root);
  Graph::Operations operations;
  for (Graph& graph : graphs_) {
    std::span<const tensorflow::NodeDef* const> defs(&lone_node, lone_node != nullptr ? 1 : 0);
    if (graph.is_function() || graph_def_ != nullptr) {
      const Graph::NodeDefs& nodes = graph.is_function() ? graph.function()->node_def() : graph_def_->node();
      defs = {nodes.data(), static_cast<size_t>(nodes.size())};
    }
    graph.Build(defs, node_count_, operations);
    node_count_ += defs.size();
  }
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
