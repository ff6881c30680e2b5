#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "base/wildcard.h"
#include "formats/keras/weights/comparison.h"
#include "formats/keras/weights/datasets.h"
#include "formats/keras/weights/paths.h"

namespace modellint {
namespace {

bool HoldsDataset(const Hdf5Node& group) {
  for (std::vector<const Hdf5Node*> pending = {&group}; !pending.empty();) {
    const Hdf5Node* node = pending.back();
    pending.pop_back();
    if (node->kind == Hdf5Node::Kind::kDataset) return true;
    pending.insert(pending.end(), node->children.begin(), node->children.end());
  }
  return false;
}

class PathComparison {
 public:
  PathComparison(const Hdf5File& file, KerasLoader& loader)
      : file_(file),
        loader_(loader),
        has_backslashes_(HasBackslashGroups(file)),
        reads_old_paths_(loader.is_keras3() || !loader.knows_names() || !loader.release().IsAtLeast(2, 15)) {}

  StoredVariables Run(const KerasLayer& model) && {
    ForEachLayerPath(model, [this](const KerasLayer& layer, const std::string& path, bool is_repeat) {
      has_custom_ = has_custom_ || layer.kind == KerasLayer::Kind::kCustom;
      if (const Hdf5Node* group = FindGroup(path)) used_.insert(group);
      if (layer.IsModel()) models_.push_back(path);
      // A lookup takes what it needs from its group, and ignores the rest.
      if (layer.variables && !is_repeat && !MatchesWildcards("*Lookup TextVectorization", layer.class_name))
        CompareLayer(layer, path);
    });
    if (!has_custom_) FindUnused();
    return std::move(stored_);
  }

 private:
  const Hdf5Node* FindGroup(const std::string& path) const {
    const auto find = [&](std::string spelling) {
      if (has_backslashes_) std::ranges::replace(spelling, '/', '\\');
      return file_.Find(spelling);
    };
    const Hdf5Node* group = find(path);
    return group == nullptr && reads_old_paths_ ? find(OldLayerPath(path)) : group;
  }

  void CompareLayer(const KerasLayer& layer, const std::string& path) {
    std::map<std::string_view, std::vector<const KerasVariable*>> groups = {{"", {}}};
    for (const KerasVariable& variable : *layer.variables) groups[variable.group].push_back(&variable);
    for (const auto& [name, variables] : groups) {
      std::string inner = name.empty() ? path : fmt::format("{}/{}", path, name);
      // The parts of an attention layer are private in some releases.
      if (const std::string hidden = fmt::format("{}/_{}", path, name); !name.empty() && FindGroup(hidden) != nullptr)
        inner = hidden;
      const Hdf5Node* group = FindGroup(inner);
      CompareGroup(layer, variables, group != nullptr ? file_.Find("vars", group) : nullptr, inner);
    }
  }

  void CompareGroup(const KerasLayer& layer, const std::vector<const KerasVariable*>& variables, const Hdf5Node* vars,
                    const std::string& path) {
    if (vars != nullptr && vars->kind == Hdf5Node::Kind::kExternalLink) return;
    const auto count = vars != nullptr ? std::ssize(vars->children) : 0;
    if (count == 0 && !layer.surely_built) return;
    if (count != std::ssize(variables)) return ReportCount(layer, std::ssize(variables), count, path);
    for (size_t i = 0; i < variables.size(); ++i) {
      const KerasVariable& variable = *variables[i];
      const std::string name = VariableName(layer, variable);
      const Hdf5Node* node = file_.Find(std::to_string(i), vars);
      if (node == nullptr) {
        return loader_.Report(KerasFault::kWeightCount, layer.name,
                              fmt::format("weight '{}' is missing: the file has no '{}/vars/{}'", name, path, i));
      }
      stored_.emplace(node, StoredVariable{name, layer.scope});
      if (const std::string why = WhyNotAssignable(*node, variable.shape); !why.empty()) {
        return loader_.Report(KerasFault::kWeightShape, name, fmt::format("weight '{}' {}", name, why));
      }
    }
  }

  void ReportCount(const KerasLayer& layer, int64_t wanted, int64_t count, const std::string& path) {
    if (count == 0 && !reads_old_paths_ && file_.Find(OldLayerPath(path)) != nullptr) {
      return loader_.Report(
          KerasFault::kWeightCount, "layers",
          fmt::format("{} does not find the weights in '_layer_checkpoint_dependencies'", loader_.name()),
          "load it with Keras 2.13 or Keras 3");
    }
    loader_.Report(KerasFault::kWeightCount, layer.name,
                   fmt::format("{} needs {}, but the file has {} in '{}'", layer.Describe(), Counted(wanted, "weight"),
                               count, path.empty() ? "vars" : path));
  }

  void FindUnused() {
    for (const std::string& model : models_) {
      const Hdf5Node* layers = FindGroup(model.empty() ? "layers" : model + "/layers");
      if (layers == nullptr) continue;
      for (const Hdf5Node* group : layers->children) {
        if (used_.contains(group) || !HoldsDataset(*group)) continue;
        const std::string name = group->path.substr(1);
        loader_.Report(KerasFault::kUnusedWeights, name,
                       fmt::format("the weights in '{}' belong to no layer of the config", name));
      }
    }
  }

  const Hdf5File& file_;
  KerasLoader& loader_;
  bool has_backslashes_;
  bool reads_old_paths_;
  bool has_custom_ = false;
  std::set<const Hdf5Node*> used_;
  std::vector<std::string> models_;
  StoredVariables stored_;
};

}  // namespace

StoredVariables CompareWeightsByPath(const KerasLayer& model, const Hdf5File& file, KerasLoader& loader) {
  return PathComparison(file, loader).Run(model);
}

}  // namespace modellint
