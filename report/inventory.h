#pragma once

#include <span>
#include <string>

#include "base/result.h"
#include "engine/diagnostic.h"
#include "model/inventory.h"
#include "report/table.h"

// The output formats of `inspect`.
namespace modellint {

void WriteInventoryText(std::span<const Inventory> models, const TextSink& write);
void WriteInventoryJson(std::span<const Inventory> models, const TextSink& write);
// One page without scripts or links to elsewhere. `checked` is what `check` says of the models.
void WriteInventoryHtml(std::span<const Inventory> models, const RunResult& checked, const TextSink& write);
// A config fragment that pins the signatures of one SavedModel. Fails if there is not exactly one, or it has none.
Result<std::string> SignaturePolicy(std::span<const Inventory> models);

}  // namespace modellint
