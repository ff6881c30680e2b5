#pragma once

#include <array>
#include <deque>
#include <span>
#include <string_view>
#include <vector>

#include "formats/tensorflow/graph/program.h"
#include "proto/object_graph.pb.h"
#include "proto/variable.pb.h"

namespace modellint {

// Those whose values are VariableDefs.
inline constexpr std::array<std::string_view, 7> kVariableCollections = {
    "variables",        "trainable_variables", "local_variables", "model_variables", "moving_average_variables",
    "metric_variables", "global_step"};

// The node that a VariableDef or SaverDef means by `node` or `node:1`; null if the graph lacks it or that output.
const Node* GraphElementNamed(const Graph& graph, std::string_view name);

// VarHandleOp, VariableV2 or Variable.
bool IsVariableNode(const Node& node);
// Assign or AssignVariableOp: input 0 is the variable, input 1 the value.
bool IsAssignNode(const Node& node);
// As far as its attrs tell.
Shape ShapeOfVariableNode(const Node& node);
// The variable node that `node` is, or that it gives the value of through Identity and ReadVariableOp; or null.
const Node* VariableBehind(const Node* node);

// A TF1 VariableDef or a TF2 SavedVariable, in a model or bare.
struct Variable {
  const Program* program = nullptr;              // Null if it is bare.
  const tensorflow::VariableDef* def = nullptr;  // One of these two is set.
  const tensorflow::SavedVariable* saved = nullptr;
  const tensorflow::SavedObject* object = nullptr;  // What holds `saved`, unless that is bare.
  const Node* node = nullptr;                       // What `def` names, if the name resolves. It may be no variable.
  const Node* initializer = nullptr;                // Likewise, of these two fields of `def`.
  const Node* snapshot = nullptr;
  bool global = false;                       // In the collection `variables`.
  std::string_view collection{};             // The first that holds it.
  std::string_view listed_twice_in{};        // A collection that must hold a variable once, and does not.
  const Variable* conflicts_with = nullptr;  // An earlier, unequal VariableDef of the same name.

  // Without `:0`.
  std::string_view name() const;
  bool trainable() const { return def != nullptr ? def->trainable() : saved->trainable(); }
  int synchronization() const { return def != nullptr ? def->synchronization() : saved->synchronization(); }
  int aggregation() const { return def != nullptr ? def->aggregation() : saved->aggregation(); }
  // DT_INVALID and an unknown shape where no message or variable node tells.
  DataType dtype() const;
  Shape shape() const;
  // The name of its tensor in a checkpoint, unless the saver chose another.
  std::string_view default_key() const;
  // For a SavedVariable, points at the object if there is one.
  Place FieldPlace(std::string_view field) const;

  // Equal VariableDefs of several collections count once. Each is parsed with Document::ParseEmbedded.
  static std::vector<const Variable*> AllIn(const Model& model);
  static const std::deque<Variable>& AllIn(const Program& program);
};

// The values of the program's variable collections that are no VariableDef.
std::span<const Fault> UnparseableVariablesOf(const Program& program);

}  // namespace modellint
