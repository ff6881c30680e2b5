#include "formats/keras/weights/paths.h"

#include <map>
#include <set>

#include <fmt/core.h>

#include "base/text.h"

namespace modellint {
namespace {

void VisitLayerPaths(const KerasLayer& layer, const std::string& path, bool is_repeat, std::set<std::string_view>& seen,
                     const LayerPathVisitor& visit) {
  is_repeat = (!seen.insert(layer.name).second && layer.is_shared) || is_repeat;
  visit(layer, path, is_repeat);
  std::map<std::string, int> uses;
  for (const KerasLayer* part : SublayersOf(layer)) {
    std::string inner = path.empty() ? part->group : fmt::format("{}/{}", path, part->group);
    if (part->group == "layers" || part->group == "cells") {
      const std::string_view type =
          part->kind == KerasLayer::Kind::kFunctional ? "Functional" : std::string_view(part->class_name);
      // A registered class is saved as "Package>Name".
      inner += "/" + KerasSnakeCase(type.substr(type.find('>') + 1));
      if (const int earlier = uses[inner]++; earlier > 0) inner += fmt::format("_{}", earlier);
    }
    VisitLayerPaths(*part, inner, is_repeat, seen, visit);
  }
}

}  // namespace

void ForEachLayerPath(const KerasLayer& model, const LayerPathVisitor& visit) {
  std::set<std::string_view> seen;
  VisitLayerPaths(model, "", false, seen, visit);
}

std::string OldLayerPath(const std::string& path) {
  std::string old;
  for (const std::string_view step : Split(path, '/')) {
    old += fmt::format("{}{}", old.empty() ? "" : "/", step == "layers" ? "_layer_checkpoint_dependencies" : step);
  }
  return old;
}

std::vector<const KerasLayer*> SublayersOf(const KerasLayer& layer) {
  std::vector<const KerasLayer*> parts;
  // A Sequential model may hold one layer twice.
  std::set<std::string_view> shared;
  const size_t count = layer.IsModel() && layer.is_built ? layer.order.size() : layer.parts.size();
  for (size_t i = 0; i < count; ++i) {
    const KerasLayer& part = layer.parts[layer.IsModel() && layer.is_built ? layer.order[i] : i];
    if (part.kind == KerasLayer::Kind::kOperation || (part.is_shared && !shared.insert(part.name).second)) continue;
    parts.push_back(&part);
  }
  return parts;
}

}  // namespace modellint
