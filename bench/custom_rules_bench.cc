#include <filesystem>
#include <string>
#include <string_view>

#include <benchmark/benchmark.h>

#include "base/disk.h"
#include "base/write_file.h"
#include "cli/run/configs.h"
#include "config/config.h"
#include "engine/runner.h"
#include "formats/tensorflow/tensorflow.h"
#include "proto/graph.pb.h"

namespace modellint {
namespace {

// One rule that looks at every node, and one whose type no graph can hold.
constexpr std::string_view kBenchmarkPolicy = R"(
custom:
  - id: acme/no-double-math
    each: tensorflow.NodeDef
    where:
      attr["T"]: {set: true}
    require:
      attr["T"].type: {not: {in: [DT_DOUBLE]}}
      name: {matches: 'model/.*'}
  - id: acme/dynamic-batch
    each: tensorflow.SignatureDef
    require:
      inputs[*].tensor_shape.dim[0].size: {in: [-1]}
)";

std::string GraphOfTypedNodes(int64_t nodes) {
  tensorflow::GraphDef graph;
  for (int64_t i = 0; i < nodes; ++i) {
    tensorflow::NodeDef& node = *graph.add_node();
    node.set_name("model/layer_" + std::to_string(i) + "/Relu");
    node.set_op("Relu");
    auto& type = *node.add_attr();
    type.set_key("T");
    type.mutable_value()->set_type(tensorflow::DT_FLOAT);
  }
  return graph.SerializeAsString();
}

void LoadPolicy(benchmark::State& state) {
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(
        ParseConfig("modellint.yaml", std::string(kBenchmarkPolicy), ProgramRuleBook())->files.size());
  }
}
BENCHMARK(LoadPolicy);

void RunCustomRules(benchmark::State& state) {
  const std::string path = (std::filesystem::temp_directory_path() / "modellint-custom-bench.pb").string();
  if (const Status written = WriteFileAtomically(path, GraphOfTypedNodes(state.range(0))); !written) {
    state.SkipWithError(written.error().message.c_str());
    return;
  }
  const Result<Config> config = ParseConfig("modellint.yaml", std::string(kBenchmarkPolicy), ProgramRuleBook());
  Settings settings = config->settings;
  std::erase_if(settings.rules, [](const RuleSetting& setting) { return setting.rule->family() != "acme"; });
  const auto model = LoadMessageFile(Disk(), path);
  while (state.KeepRunning()) benchmark::DoNotOptimize(RunRules(*model, settings).size());
  state.SetItemsProcessed(state.iterations() * state.range(0));
  std::filesystem::remove(path);
}
BENCHMARK(RunCustomRules)->ArgName("nodes")->Arg(20000)->Arg(200000);

}  // namespace
}  // namespace modellint
