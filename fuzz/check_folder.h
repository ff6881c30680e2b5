#pragma once

#include <string>

#include "base/disk.h"
#include "engine/runner.h"
#include "engine/settings.h"
#include "formats/formats.h"
#include "model/discovery.h"
#include "model/inventory.h"
#include "model/weights/compare_values.h"
#include "rules/catalog.h"

namespace modellint {

// Does what `check`, `inspect --values` and `diff --values` do with the models at a path.
inline void CheckAndInspect(const std::string& path) {
  static const auto settings = Settings::Defaults(Catalog());
  const Result<Discovery> found = Discover(Disk(), Formats(), {&path, 1});
  if (!found) return;
  for (const ModelSource& source : found->models) {
    const auto model = Model::Load(source, {.opens_values = true});
    if (model == nullptr) continue;
    RunRules(*model, settings);
    InventoryOf(*model);
    model->set_previous(model.get());
    ValueChangesOf(*model);
  }
}

}  // namespace modellint
