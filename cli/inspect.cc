#include <algorithm>
#include <optional>

#include "base/parallel.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/run/targets.h"
#include "report/inventory.h"

namespace modellint {
namespace {

std::vector<Inventory> TakeInventories(const std::vector<ModelSource>& sources) {
  std::vector<std::optional<Inventory>> taken(sources.size());
  ParallelFor(sources.size(), [&](size_t i) {
    if (const auto model = Model::Load(sources[i], {.depth = ReadDepth::kStructure})) taken[i] = InventoryOf(*model);
  });
  std::vector<Inventory> inventories;
  for (std::optional<Inventory>& inventory : taken) {
    if (inventory) inventories.push_back(std::move(*inventory));
  }
  return inventories;
}

Result<std::string> RenderInventories(const std::vector<Inventory>& models, std::string_view format) {
  if (format == "policy") return SignaturePolicy(models);
  return format == "json" ? InventoryJson(models) : InventoryText(models);
}

}  // namespace

Result<Outcome> RunInspect(const Arguments& arguments) {
  const Result<Discovery> targets = SelectTargets(arguments);
  if (!targets) return targets.error();
  const std::vector<Inventory> models = TakeInventories(targets->models);
  if (models.empty()) return Fail("no model found");
  const Result<std::string> text = RenderInventories(models, arguments.format);
  if (!text) return text.error();
  if (const Status printed = Print(*text); !printed) return printed.error();
  const bool complete = std::ranges::all_of(models, [](const Inventory& model) { return model.problems.empty(); });
  return complete ? Outcome::kClean : Outcome::kFindings;
}

}  // namespace modellint
