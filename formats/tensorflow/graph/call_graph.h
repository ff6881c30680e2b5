#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/program.h"

namespace modellint {

// One place where a node names a function.
struct Call {
  const Node* node = nullptr;
  std::string_view attr{};                          // Empty for a direct call, where the node's op is the name.
  const tensorflow::NameAttrList* value = nullptr;  // Null for a direct call.
  const Graph* callee = nullptr;                    // Null if the library lacks it.
  bool is_nested = false;                           // Passed on as an attr of another function value.

  std::string_view name() const { return value != nullptr ? value->name() : node->op(); }
  Place place() const { return value != nullptr ? node->place().Key("attr", attr) : node->place().Field("op"); }
  // For the ops that hand their inputs to the callee one for one: how many inputs come before the first argument.
  // Nothing for other ops, such as those of tf.data.
  std::optional<int64_t> FirstArgumentInput() const;
};

// Which functions the nodes of a program name.
class CallGraph {
 public:
  explicit CallGraph(const Program& program);
  static const CallGraph& Of(const Program& program);

  // In the file's order.
  const std::vector<Call>& calls() const { return calls_; }
  // Those that resolve.
  std::span<const Call* const> CallsFrom(const Graph& graph) const { return from_[graph.index()]; }
  std::span<const Call* const> CallsTo(const Graph& function) const { return to_[function.index()]; }

  // The top level, or a function that a top-level node leads to.
  bool IsLive(const Graph& graph) const { return live_[graph.index()]; }
  // Live, or something that TensorFlow may put in a live function's place or next to it: a gradient, the forward or
  // backward half of a pair, another implementation of the same interface.
  bool IsUsed(const Graph& graph) const;
  // Whether a node names a function of this name, and the library has none.
  bool IsMissing(std::string_view name) const { return missing_.contains(name); }
  // Whether an earlier rule reported a node that calls the function.
  bool HasBrokenCaller(const Graph& function) const;

 private:
  void AddCallsOf(const Node& node);
  std::vector<bool> Closure(std::vector<const Graph*> pending, bool with_companions) const;

  const Program& program_;
  std::vector<Call> calls_;
  std::vector<std::vector<const Call*>> from_;
  std::vector<std::vector<const Call*>> to_;
  std::unordered_set<std::string_view> missing_;
  std::vector<bool> live_;
  std::vector<bool> used_;
};

bool IsPartitionedCall(std::string_view op);
bool IsWhile(std::string_view op);

}  // namespace modellint
