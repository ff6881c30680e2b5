#include <filesystem>
#include <string>

#include <benchmark/benchmark.h>
#include <google/protobuf/text_format.h>

#include "base/disk.h"
#include "base/write_file.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/tensorflow.h"

namespace modellint {
namespace {

// A chain of additions, each with a constant of its own.
tensorflow::GraphDef ChainWithConstants(int64_t layers, int64_t constant_bytes) {
  tensorflow::GraphDef graph;
  std::string last;
  for (int64_t i = 0; i < layers; ++i) {
    tensorflow::NodeDef& constant = *graph.add_node();
    constant.set_name("model/layer_" + std::to_string(i) + "/bias");
    constant.set_op("Const");
    auto& value = *constant.add_attr();
    value.set_key("value");
    value.mutable_value()->mutable_tensor()->set_dtype(tensorflow::DT_FLOAT);
    value.mutable_value()->mutable_tensor()->mutable_tensor_content()->assign(constant_bytes, '\1');
    tensorflow::NodeDef& sum = *graph.add_node();
    sum.set_name("model/layer_" + std::to_string(i) + "/add");
    sum.set_op("AddV2");
    sum.add_input(constant.name());
    sum.add_input(i == 0 ? constant.name() : last);
    auto& type = *sum.add_attr();
    type.set_key("T");
    type.mutable_value()->set_type(tensorflow::DT_FLOAT);
    last = sum.name();
  }
  return graph;
}

// From the file to the resolved graph view.
void MeasureLoading(benchmark::State& state, const std::string& name, const std::string& content) {
  const std::string path = (std::filesystem::temp_directory_path() / name).string();
  if (const Status written = WriteFileAtomically(path, content); !written) {
    state.SkipWithError(written.error().message.c_str());
    return;
  }
  while (state.KeepRunning()) {
    const auto model = LoadMessageFile(Disk(), path);
    benchmark::DoNotOptimize(Program::AllIn(*model).front().node_count());
  }
  state.SetBytesProcessed(state.iterations() * std::ssize(content));
  std::filesystem::remove(path);
}

void LoadBinaryGraph(benchmark::State& state) {
  MeasureLoading(state, "modellint-bench.pb", ChainWithConstants(state.range(0), state.range(1)).SerializeAsString());
}
BENCHMARK(LoadBinaryGraph)->ArgNames({"layers", "bytes"})->Args({1000, 16})->Args({100000, 16})->Args({16, 4 << 20});

void LoadTextGraph(benchmark::State& state) {
  std::string text;
  google::protobuf::TextFormat::PrintToString(ChainWithConstants(state.range(0), 16), &text);
  MeasureLoading(state, "modellint-bench.pbtxt", text);
}
BENCHMARK(LoadTextGraph)->ArgName("layers")->Arg(1000)->Arg(10000);

}  // namespace
}  // namespace modellint
