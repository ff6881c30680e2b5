#include "formats/tensorflow/served/resources.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <set>
#include <unordered_set>

#include "base/wildcard.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/signatures.h"
#include "formats/tensorflow/saved_model/assets.h"
#include "formats/tensorflow/served/origins.h"

namespace modellint {
namespace {

// Each for MatchesWildcards.
struct ResourceOps {
  std::string_view makers;
  std::string_view setters;
  std::string_view readers;
};

constexpr std::array<ResourceOps, 3> kResourceOps = {{
    {"HashTable HashTableV2", "InitializeTable* LookupTableImport*", "LookupTableFind* LookupTableExport*"},
    {"Iterator IteratorV2", "MakeIterator DeserializeIterator", "IteratorGetNext*"},
    {"Variable VariableV2 VarHandleOp", "Assign AssignVariableOp", "Identity ReadVariableOp ResourceGather*"},
}};

NodeSurvey::Nodes NodesWithOps(const Program& program, std::string_view ops) {
  return NodeSurvey::Of(program).WithOp([&](std::string_view op) { return MatchesWildcards(ops, op); });
}

// An op that we do not know may set up whatever it is handed.
void AddHandedToUnknownOps(const Program& program, std::set<ResourceIdentity>& set) {
  for (const NodeSurvey::Nodes& nodes : NodeSurvey::Of(program).by_op()) {
    if (nodes.front()->op_def() != nullptr) continue;
    for (const Node* node : nodes) {
      for (const Source& input : node->inputs()) {
        for (const Origin& origin : OriginsOf(node->graph(), &input).all) set.insert(IdentityOfResource(*origin.node));
      }
    }
  }
}

std::optional<std::set<ResourceIdentity>> ResourcesSetUp(const Program& program, const ResourceOps& ops,
                                                         const NodeTest& is_run) {
  std::set<ResourceIdentity> set;
  for (const Node* setter : NodesWithOps(program, ops.setters)) {
    if (!is_run(*setter)) continue;
    const Origins targets = OriginsOf(*setter, setter->op() == "MakeIterator" ? 1 : 0, {.is_caller = is_run});
    if (!targets.is_complete) return std::nullopt;
    for (const Origin& target : targets.all) {
      // A handle that a branch gives, or that is made from a string, may be any.
      if (!target.node->inputs().empty() && !target.node->inputs().front().control) return std::nullopt;
      set.insert(IdentityOfResource(*target.node));
    }
  }
  AddHandedToUnknownOps(program, set);
  return set;
}

}  // namespace

ResourceIdentity IdentityOfResource(const Node& node) {
  std::string_view name = node.StringAttr("shared_name").value_or("");
  if (name.empty() && (node.op().starts_with("Var") || node.BoolAttr("use_node_name_sharing").value_or(false)))
    name = node.name();
  return {node.StringAttr("container").value_or(""), name, name.empty() ? &node : nullptr};
}

std::vector<UnsetResource> FindUnsetResources(const Program& program, ResourceKind kind, const NodeTest& is_read,
                                              const NodeTest& is_run) {
  const ResourceOps& ops = kResourceOps.at(static_cast<size_t>(kind));
  const NodeSurvey::Nodes makers = NodesWithOps(program, ops.makers);
  std::optional<std::set<ResourceIdentity>> settled =
      makers.empty() ? std::nullopt : ResourcesSetUp(program, ops, is_run);
  if (!settled) return {};
  std::unordered_set<const Node*> unset;
  for (const Node* maker : makers) {
    if (!settled->contains(IdentityOfResource(*maker))) unset.insert(maker);
  }
  if (unset.empty()) return {};
  std::vector<UnsetResource> found;
  for (const Node* reader : NodesWithOps(program, ops.readers)) {
    const Node* input = reader->InputNode(0);
    const bool is_later_link = reader->op() == "Identity" && input != nullptr && input->op() == "Identity";
    if (is_later_link || !is_read(*reader)) continue;
    for (const Origin& origin : OriginsOf(*reader, 0, {.is_caller = is_read}).all) {
      if (unset.contains(origin.node) && is_read(*origin.node) &&
          settled->insert(IdentityOfResource(*origin.node)).second)
        found.push_back({origin.node, reader});
    }
  }
  return found;
}

bool FillsTable(std::string_view op) { return MatchesWildcards(kResourceOps.front().setters, op); }

Reach NodesOfInitOp(const Program& program) {
  std::unordered_set<const Node*> fed;
  for (const Asset& asset : AssetsOf(program)) fed.insert(program.top().Resolve(asset.def->tensor_info().name()).node);
  return {program, std::array{InitOpOf(program)}, {.is_cut = [&](const Source& source) {
            return fed.contains(source.node);
          }}};
}

}  // namespace modellint
