#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "base/disk.h"
#include "base/write_file.h"
#include "engine/runner.h"
#include "engine/settings.h"
#include "formats/tensorflow/tensorflow.h"
#include "model/model.h"
#include "model/protobuf/protobuf_compat.h"
#include "proto/graph.pb.h"
#include "rules/catalog.h"

namespace modellint {
namespace {

constexpr std::string_view kBenchInput =
    R"(node { name: "n0" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } })";

std::string ChainOfNodes(int64_t length) {
  std::string text(kBenchInput);
  for (int64_t i = 1; i < length; ++i) {
    text += fmt::format(
        R"(node {{ name: "n{}" op: "AddV2" input: ["n0", "n{}"] attr {{ key: "T" value {{ type: DT_FLOAT }} }} }})", i,
        i - 1);
  }
  return text;
}

std::string ChainOfCalls(int64_t depth) {
  std::string text = std::string(kBenchInput) + R"(node { name: "call" op: "f0" input: "n0" } library {)";
  for (int64_t i = 0; i < depth; ++i) {
    text += fmt::format(R"(function {{
        signature {{ name: "f{}" input_arg {{ name: "a" type: DT_FLOAT }} output_arg {{ name: "y" type: DT_FLOAT }} }}
        node_def {{ name: "next" op: "{}" input: "a" attr {{ key: "T" value {{ type: DT_FLOAT }} }} }}
        ret {{ key: "y" value: "next:y:0" }} }})",
                        i, i + 1 < depth ? fmt::format("f{}", i + 1) : "Neg");
  }
  return text + "}";
}

// The graph view and the rules, without the parsing.
void MeasureGraphRules(benchmark::State& state, const std::string& text) {
  const std::string path = (std::filesystem::temp_directory_path() / "modellint-rules-bench.pb").string();
  tensorflow::GraphDef graph;
  TextParseError error;
  if (!ParseText(text, graph, error) || !WriteFileAtomically(path, graph.SerializeAsString())) {
    state.SkipWithError("cannot make the graph");
    return;
  }
  RuleList rules = Catalog();
  std::erase_if(rules, [](const Rule* rule) {
    constexpr std::array kFamilies = {"function", "gradient", "graph", "op", "signature", "security"};
    return std::ranges::find(kFamilies, rule->family()) == kFamilies.end();
  });
  const Settings settings = Settings::Defaults(rules);
  std::unique_ptr<Model> model;
  while (state.KeepRunning()) {
    state.PauseTiming();
    model = LoadMessageFile(Disk(), path);
    state.ResumeTiming();
    if (!RunRules(*model, settings).empty()) state.SkipWithError("the graph is not healthy");
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
  std::filesystem::remove(path);
}

void RulesOnNodes(benchmark::State& state) { MeasureGraphRules(state, ChainOfNodes(state.range(0))); }
BENCHMARK(RulesOnNodes)->ArgName("nodes")->Arg(20000)->Arg(200000)->Unit(benchmark::kMillisecond);

void RulesOnCalls(benchmark::State& state) { MeasureGraphRules(state, ChainOfCalls(state.range(0))); }
BENCHMARK(RulesOnCalls)->ArgName("functions")->Arg(10000)->Arg(100000)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace modellint
