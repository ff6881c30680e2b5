#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>

#include <benchmark/benchmark.h>

#include "base/disk.h"
#include "base/write_file.h"
#include "formats/tensorflow/shapes/inference.h"
#include "formats/tensorflow/tensorflow.h"

namespace modellint {
namespace {

tensorflow::AttrValue& AddLayerAttr(tensorflow::NodeDef& node, const std::string& name) {
  auto& entry = *node.add_attr();
  entry.set_key(name);
  return *entry.mutable_value();
}

// Returns the node's name.
std::string AddLayerNode(tensorflow::GraphDef& graph, const std::string& op, std::initializer_list<std::string> inputs,
                         std::initializer_list<int64_t> dims) {
  tensorflow::NodeDef& node = *graph.add_node();
  node.set_name("node_" + std::to_string(graph.node_size()));
  node.set_op(op);
  for (const std::string& input : inputs) node.add_input(input);
  const bool is_source = node.input().empty();
  AddLayerAttr(node, is_source ? "dtype" : "T").set_type(tensorflow::DT_FLOAT);
  tensorflow::TensorShapeProto& shape = is_source ? *AddLayerAttr(node, "shape").mutable_shape()
                                                  : *AddLayerAttr(node, "_output_shapes").mutable_list()->add_shape();
  for (const int64_t size : dims) shape.add_dim()->set_size(size);
  return node.name();
}

// Dense layers with recorded shapes.
tensorflow::GraphDef DenseLayers(int64_t layers) {
  constexpr int64_t kUnits = 64;
  tensorflow::GraphDef graph;
  std::string last = AddLayerNode(graph, "Placeholder", {}, {-1, kUnits});
  for (int64_t i = 0; i < layers; ++i) {
    const std::string kernel = AddLayerNode(graph, "VariableV2", {}, {kUnits, kUnits});
    const std::string bias = AddLayerNode(graph, "VariableV2", {}, {kUnits});
    last = AddLayerNode(graph, "MatMul", {last, kernel}, {-1, kUnits});
    last = AddLayerNode(graph, "BiasAdd", {last, bias}, {-1, kUnits});
    last = AddLayerNode(graph, "Relu", {last}, {-1, kUnits});
  }
  return graph;
}

void InferShapes(benchmark::State& state) {
  const std::string path = (std::filesystem::temp_directory_path() / "modellint-shapes-bench.pb").string();
  if (const Status written = WriteFileAtomically(path, DenseLayers(state.range(0)).SerializeAsString()); !written) {
    state.SkipWithError(written.error().message.c_str());
    return;
  }
  const auto model = LoadMessageFile(Disk(), path);
  const Program& program = Program::AllIn(*model).front();
  while (state.KeepRunning()) benchmark::DoNotOptimize(FindShapeConflicts(program));
  state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(program.node_count()));
  std::filesystem::remove(path);
}
BENCHMARK(InferShapes)->ArgName("layers")->Arg(400)->Arg(40000);

}  // namespace
}  // namespace modellint
