#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/reach.h"

namespace modellint {

// When TensorFlow runs a part of a model.
enum class EntryPoint : uint8_t {
  kServe,    // A signature, or another function that the loaded object offers.
  kInit,     // The init op and the functions that create, fill and destroy resources. Runs on load.
  kRestore,  // The restore op and the objects' restore functions. Runs on load.
  kSave,
};

// What each entry point runs: all that its roots depend on, with the whole body of every function that is named on the
// way. It goes by the structure of the model alone, never by what a node or function is called.
class EntryPoints {
 public:
  explicit EntryPoints(const Program& program);
  static const EntryPoints& Of(const Program& program);

  bool Runs(EntryPoint entry_point, const Node& node) const { return StepTo(entry_point, node) != nullptr; }
  // The first of `entry_points` that runs the node.
  std::optional<EntryPoint> FirstToRun(std::initializer_list<EntryPoint> entry_points, const Node& node) const;
  // "signature 'predict' -> node 'call' -> function 'f' -> node 'read'", with the start of a long chain left out.
  // The entry point must run the node.
  std::string ChainTo(EntryPoint entry_point, const Node& node) const;

 private:
  // How a top-level node or a function was first reached.
  struct Step {
    const std::string* root = nullptr;  // Null if it was not.
    const Node* from = nullptr;         // Null for the root itself.
  };
  struct Reached {
    std::vector<Step> top_nodes;  // By index.
    std::vector<Step> functions;  // By index.
    std::vector<const Graph*> pending;
  };

  const Step* StepTo(EntryPoint entry_point, const Node& node) const;
  void AddTopLevel(EntryPoint entry_point, std::string root, const Reach& reach);
  void AddTopLevel(EntryPoint entry_point, std::string_view role, const Node* root);
  void AddTraces();
  void Enter(EntryPoint entry_point, const Graph* function, Step step);
  void EnterCallees(EntryPoint entry_point);

  const Program& program_;
  std::deque<std::string> roots_;
  std::array<Reached, 4> reached_;  // By entry point.
};

}  // namespace modellint
