// Puts the input under one of the names that discovery knows, then finds, reads and checks what is there.
#include <array>

#include "base/disk.h"
#include "base/parallel.h"
#include "engine/runner.h"
#include "formats/formats.h"
#include "model/discovery.h"
#include "model/inventory.h"
#include "model/protobuf/protobuf_compat.h"
#include "rules/catalog.h"
#include "scratch.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace modellint;
  static const Settings settings = [] {
    SilenceProtobufLog();
    SetJobs(1);
    Settings all = Settings::Defaults(Catalog());
    for (RuleSetting& setting : all.rules) setting.severity = setting.rule->severity;
    return all;
  }();
  constexpr auto kNames = std::to_array<std::string_view>(
      {"graph.pb", "graph.pbtxt", "saved_model.pb", "saved_model.pbtxt", "model.meta", "model_flags.pb", "checkpoint"});
  if (size == 0) return 0;
  const FuzzFolder folder;
  folder.Write(kNames.at(data[0] % kNames.size()), FuzzInput(data + 1, size - 1));

  const std::string root = folder.path();
  const Result<Discovery> found = Discover(Disk(), Formats(), {&root, 1});
  for (const ModelSource& source : found->models) {
    const auto model = Model::Load(source, {.opens_values = true});
    if (!model) continue;
    RunRules(*model, settings);
    InventoryOf(*model);
  }
  return 0;
}
