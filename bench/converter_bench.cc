#include <cstdint>
#include <string>

#include <benchmark/benchmark.h>

#include "base/disk.h"
#include "formats/converter/shell/converter_command.h"

namespace modellint {
namespace {

void FindCommandsInScript(benchmark::State& state) {
  std::string script;
  for (int64_t i = 0; i < state.range(0); ++i) {
    script +=
        "(cd \"$MODELS\" && tflite_convert --enable_v1_converter --graph_def_file=frozen.pb \\\n"
        "  --input_arrays=image --output_arrays='scores,boxes' --output_file=model.tflite) 2>&1 | tee -a log\n";
  }
  while (state.KeepRunning()) benchmark::DoNotOptimize(FindConverterCommands(Disk(), "convert.sh", script));
  state.SetBytesProcessed(state.iterations() * static_cast<int64_t>(script.size()));
}
BENCHMARK(FindCommandsInScript)->ArgName("commands")->Arg(10)->Arg(1000);

}  // namespace
}  // namespace modellint
