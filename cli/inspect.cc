#include <algorithm>
#include <optional>
#include <utility>

#include "base/parallel.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/run/run.h"
#include "cli/run/targets.h"
#include "report/inventory.h"

namespace modellint {
namespace {

std::vector<Inventory> TakeInventories(const std::vector<ModelSource>& sources, bool with_values) {
  std::vector<std::optional<Inventory>> taken(sources.size());
  ParallelFor(sources.size(), [&](size_t i) {
    if (const auto model = Model::Load(sources[i], {.depth = ReadDepth::kStructure, .opens_values = with_values}))
      taken[i].emplace(InventoryOf(*model));
  });
  std::vector<Inventory> inventories;
  inventories.reserve(taken.size());
  for (std::optional<Inventory>& inventory : taken) {
    if (inventory) inventories.push_back(std::move(*inventory));
  }
  return inventories;
}

Status WriteInventories(const Arguments& arguments, const Discovery& targets, const std::vector<Inventory>& models,
                        const TextSink& write) {
  if (arguments.format == "policy") {
    const Result<std::string> policy = SignaturePolicy(models);
    if (!policy) return policy.error();
    write(*policy);
  } else if (arguments.format == "html") {
    const Result<RunResult> checked = JudgeModels(arguments, RunKind::kCheck, targets, LoadAlone);
    if (!checked) return checked.error();
    WriteInventoryHtml(models, *checked, write);
  } else {
    (arguments.format == "json" ? WriteInventoryJson : WriteInventoryText)(models, write);
  }
  return {};
}

Status PrintInventories(const Arguments& arguments, const Discovery& targets, const std::vector<Inventory>& models) {
  constexpr size_t kBytesPerWrite = size_t{64} << 10U;
  std::string waiting;
  Status printed;
  const Status written = WriteInventories(arguments, targets, models, [&](std::string_view piece) {
    if (printed) waiting += piece;
    if (waiting.size() >= kBytesPerWrite) printed = Print(std::exchange(waiting, {}));
  });
  if (!written) return written;
  return printed ? Print(waiting) : printed;
}

}  // namespace

Result<Outcome> RunInspect(const Arguments& arguments) {
  if (arguments.values && arguments.format == "policy") return Fail("--format policy has no place for --values");
  const Result<Discovery> targets = SelectTargets(arguments);
  if (!targets) return targets.error();
  const std::vector<Inventory> models = TakeInventories(targets->models, arguments.values);
  if (models.empty()) return Fail("no model found");
  if (const Status printed = PrintInventories(arguments, *targets, models); !printed) return printed.error();
  const bool complete = std::ranges::all_of(models, [](const Inventory& model) { return model.problems.empty(); });
  return complete ? Outcome::kClean : Outcome::kFindings;
}

}  // namespace modellint
