#include "formats/tensorflow/shapes/inference.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "base/parallel.h"
#include "formats/tensorflow/graph/signatures.h"
#include "formats/tensorflow/shapes/import_pass.h"
#include "formats/tensorflow/shapes/interpreter.h"
#include "formats/tensorflow/shapes/plan.h"
#include "formats/tensorflow/shapes/recorded_shapes.h"
#include "formats/tensorflow/shapes/run_pass.h"

namespace modellint {
namespace {

using Conflicts = std::vector<ShapeConflict>;

// What the users of a model run, and what they feed.
struct TopLevelUse {
  shapes::Goal goal;
  std::vector<FedShape> feeds;
};

// Signatures say what is run; without any, every node may be.
TopLevelUse TopLevelUseOf(const Program& program) {
  TopLevelUse use;
  const Graph& top = program.top();
  const std::vector<Signature> signatures = Signature::AllIn(program);
  if (signatures.empty()) {
    use.goal.roots.reserve(top.nodes().size());
    for (const Node& node : top.nodes()) use.goal.roots.push_back(&node);
    return use;
  }
  for (const Signature& signature : signatures) {
    for (const auto& output : signature.def.outputs()) {
      for (const std::string_view name : TensorNamesOf(output.value()))
        use.goal.roots.push_back(top.Resolve(name).node);
    }
    for (const auto& input : signature.def.inputs()) {
      for (const std::string_view name : TensorNamesOf(input.value())) {
        const Source source = top.Resolve(name);
        use.feeds.push_back({source.node, source.port, Shape()});
      }
    }
  }
  use.goal.roots.push_back(InitOpOf(program));
  use.goal.roots.push_back(top.Resolve(program.meta_graph()->saver_def().restore_op_name()).node);
  return use;
}

bool AnyRefused(const Conflicts& conflicts) { return std::ranges::any_of(conflicts, &ShapeConflict::refused); }

// What TensorFlow does not check is most likely a side of a fault that it does.
Conflicts OnlyRefused(Conflicts conflicts) {
  std::erase_if(conflicts, [](const ShapeConflict& conflict) { return !conflict.refused; });
  return conflicts;
}

Conflicts ConflictsOnImport(const Program& program, const shapes::Plans& plans) {
  shapes::Pool pool;
  Conflicts conflicts = shapes::MalformedDeclarations(program);
  for (const Graph& graph : program.graphs()) {
    if (graph.is_function())
      std::ranges::move(shapes::ImportGraph(plans.Of(graph), pool, nullptr), std::back_inserter(conflicts));
  }
  // A fault that a function has on its own would show again where it is called.
  shapes::Interpreter calls(program, plans, pool, shapes::Stage::kImport, false);
  const Conflicts at_top = shapes::ImportGraph(plans.Of(program.top()), pool, AnyRefused(conflicts) ? nullptr : &calls);
  conflicts.insert(conflicts.begin(), at_top.begin(), at_top.end());
  return conflicts;
}

Conflicts AllConflictsOf(const Program& program) {
  const TopLevelUse use = TopLevelUseOf(program);
  const shapes::Plans plans(program, use.goal);
  Conflicts conflicts;
  shapes::Pool pool;
  std::optional<shapes::RunOutcome> outcome;
  // Neither pass needs the other, and neither asks the model for an analysis, which only one thread may.
  RunBoth(
      program.node_count() > kNodesPerTask / 2, [&] { conflicts = ConflictsOnImport(program, plans); },
      [&] {
        outcome =
            RunProgram(program, plans, {.feeds = use.feeds, .keeps_shapes = true, .compares_records = true}, pool);
      });
  if (AnyRefused(conflicts) || !outcome) return OnlyRefused(std::move(conflicts));

  shapes::RunOutcome& run = *outcome;
  if (!run.failures.empty()) return std::move(run.failures);
  if (program.model().HasBrokenParts()) return {};
  if (!conflicts.empty()) return conflicts;

  std::optional<ShapeConflict> stale = std::move(run.stale_record);
  if (!stale) stale = shapes::SignatureConflict(run.top, pool);
  if (!stale) stale = shapes::BoundVariableConflict(program, pool);
  if (!stale) return {};
  stale->refused = false;
  return {std::move(*stale)};
}

// The nodes whose outputs a broken node or signature tensor refers to. The fault may well be theirs.
std::set<const Node*> NodesBehindBrokenParts(const Program& program) {
  const Model& model = program.model();
  std::set<const Node*> nodes;
  for (const Graph& graph : program.graphs()) {
    for (const Node& node : graph.nodes()) {
      if (!model.IsBroken(node.def())) continue;
      for (const Source& source : node.inputs()) nodes.insert(source.node);
    }
  }
  for (const Signature& signature : Signature::AllIn(program)) {
    const auto add = [&](const auto& entries) {
      for (const auto& entry : entries) {
        if (model.IsBroken(entry.value())) nodes.insert(program.top().Resolve(entry.value().name()).node);
      }
    };
    add(signature.def.inputs());
    add(signature.def.outputs());
  }
  nodes.erase(nullptr);
  return nodes;
}

}  // namespace

std::vector<ShapeConflict> FindShapeConflicts(const Program& program) {
  Conflicts conflicts = AllConflictsOf(program);
  if (conflicts.empty() || !program.model().HasBrokenParts()) return conflicts;
  const std::set<const Node*> reported = NodesBehindBrokenParts(program);
  std::erase_if(conflicts, [&reported](const ShapeConflict& conflict) { return reported.contains(conflict.node); });
  return conflicts;
}

FedInference InferWithFeeds(const Program& program, std::span<const FedShape> feeds, std::span<const Source> outputs) {
  std::set<std::pair<const Node*, int64_t>> fed;
  for (const FedShape& feed : feeds) fed.emplace(feed.node, feed.port);
  shapes::Goal goal{.is_given = [&fed](const Source& source) { return fed.contains({source.node, source.port}); }};
  for (const Source& output : outputs) {
    if (!goal.is_given(output)) goal.roots.push_back(output.node);
  }
  const shapes::Plans plans(program, goal);
  shapes::Pool pool;
  shapes::RunOutcome run = shapes::RunProgram(program, plans, {.feeds = feeds}, pool);
  FedInference inference{.conflicts = std::move(run.failures), .outputs = {}};
  for (const Source& output : outputs) {
    const shapes::Dims* dims = run.top.Of(output).dims;
    inference.outputs.push_back(dims != nullptr ? Shape(*dims) : Shape());
  }
  return inference;
}

}  // namespace modellint
