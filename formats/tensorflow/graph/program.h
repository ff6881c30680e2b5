#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/tensorflow/graph/graph.h"
#include "model/model.h"
#include "proto/meta_graph.pb.h"

namespace modellint {

// What one thread takes on at a time in a pass over nodes. A program with fewer is not worth a second thread.
inline constexpr size_t kNodesPerTask = 4096;

// A graph with its function library: a meta graph, a GraphDef, or a bare library, function or node.
class Program {
 public:
  // `root` is a MetaGraphDef, GraphDef, FunctionDefLibrary, FunctionDef or NodeDef of the model's document.
  Program(const Model& model, const google::protobuf::Message& root);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const Model& model() const { return model_; }
  const Document& document() const { return *model_.document(); }
  // Each is null if the file holds only something smaller.
  const tensorflow::MetaGraphDef* meta_graph() const { return meta_graph_; }
  const tensorflow::GraphDef* graph_def() const { return graph_def_; }
  const tensorflow::FunctionDefLibrary* library() const { return library_; }

  // A library, function or node alone, where a name that does not resolve may be defined elsewhere.
  bool is_bare() const { return graph_def_ == nullptr; }
  bool in_saved_model() const { return model_.As<tensorflow::SavedModel>() != nullptr; }
  // The only meta graph of a SavedModel, with an object graph: what tf.saved_model.load rebuilds objects from.
  bool is_object_based() const;
  // IsTensorFlowJsGraph, which any thread may ask here.
  bool is_for_tfjs() const { return is_for_tfjs_; }
  // The graph version of the release that wrote it; 0 if it does not say.
  int producer() const { return graph_def_ != nullptr ? graph_def_->versions().producer() : 0; }

  const Graph& top() const { return graphs_.front(); }
  // The top level, which may be empty, then each function in the file's order.
  const std::deque<Graph>& graphs() const { return graphs_; }
  // The first function of this name, or null.
  const Graph* FindFunction(std::string_view name) const;
  size_t node_count() const { return nodes_.size(); }
  // Those of all its graphs, by id.
  std::span<const Node> nodes() const { return nodes_; }

  static const std::deque<Program>& AllIn(const Model& model);

 private:
  void ListNodes(const tensorflow::NodeDef* lone_node);
  void ResolveNodes();

  const Model& model_;
  const tensorflow::MetaGraphDef* meta_graph_ = nullptr;
  const tensorflow::GraphDef* graph_def_ = nullptr;
  const tensorflow::FunctionDefLibrary* library_ = nullptr;
  bool is_for_tfjs_;
  std::deque<Graph> graphs_;
  std::unordered_map<std::string_view, const Graph*> function_index_;
  std::vector<Node> nodes_;
  std::vector<Source> inputs_;
  std::deque<NodeForms> forms_;  // One for each run of nodes.
};

}  // namespace modellint
