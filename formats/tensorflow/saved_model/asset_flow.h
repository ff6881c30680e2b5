#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "formats/tensorflow/graph/call_graph.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/saved_model/assets.h"

namespace modellint {

// Follows file paths back to where they come from.
class AssetFlow {
 public:
  explicit AssetFlow(const Program& program);
  static const AssetFlow& Of(const Program& program);

  // The asset whose path a node's input is. Null unless every way back, through identities, call arguments, captures
  // and string variables, ends at a declared asset; of several, it is one.
  const Asset* AssetAt(const Node& node, size_t input) const;

 private:
  // A node's output, or a function's argument if `node` is null.
  struct Tensor {
    const Graph* graph = nullptr;
    const Node* node = nullptr;
    int64_t index = 0;

    auto operator<=>(const Tensor&) const = default;  // NOLINT(modernize-use-nullptr): the 0 is implied.
  };
  // Where a tensor comes from, one step back.
  struct Origins {
    const Asset* asset = nullptr;
    bool is_foreign = false;
    std::vector<Tensor> earlier{};

    void Add(const Graph& graph, const Source* source);
    void Merge(const Origins& other);
  };

  Origins OriginsOf(const Tensor& tensor) const;
  Origins OriginsOfOutput(const Node& node) const;
  Origins OriginsOfArgument(const Graph& function, int64_t argument) const;
  void AddCapture(const Graph& function, int64_t argument, Origins& origins) const;

  const Program& program_;
  std::unordered_map<const Node*, const Asset*> asset_nodes_;
  std::unordered_map<const Node*, std::vector<const Node*>> assignments_;  // By top-level variable.
  std::unordered_map<std::string_view, const tensorflow::SavedConcreteFunction*> traces_;
  mutable std::map<Tensor, Origins> followed_;
};

}  // namespace modellint
