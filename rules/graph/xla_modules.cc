#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/call_graph.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/releases.h"
#include "rules/common/graph_wording.h"

namespace modellint {
namespace {

NodeSurvey::Nodes LiveXlaModules(const Program& program) {
  NodeSurvey::Nodes nodes = NodeSurvey::Of(program).WithOp([](std::string_view op) { return op == "XlaCallModule"; });
  std::erase_if(nodes, [&](const Node* node) {
    return node->op_def() == nullptr || !CallGraph::Of(program).IsLive(node->graph());
  });
  return nodes;
}

struct XlaModuleVersions {
  int64_t oldest;
  int64_t newest;
};

// Those that the target may run. Where a release's own bounds are not known, they are a later one's.
XlaModuleVersions XlaModuleVersionsOf(const Model& model) {
  constexpr int kGraphVersionOf215 = 1645;
  constexpr int kGraphVersionOf219 = 2129;
  const int release = TargetOps(model).graph_version();
  if (release > kGraphVersionOf219) return {4, 10};
  return {release < kGraphVersionOf215 ? 1 : 4, release > kGraphVersionOf215 ? 9 : 8};
}

void XlaModulesHaveKnownVersions(const Program& program, Reporter& out) {
  Tally<const Node*> by_version;
  const auto [oldest, newest] = XlaModuleVersionsOf(program.model());
  for (const Node* node : LiveXlaModules(program)) {
    const int64_t version = node->IntAttr("version").value_or(oldest);
    if (version < oldest || (version > newest && !IsAheadOfKnownReleases(program)))
      by_version.Add(std::to_string(version), node);
  }
  for (const auto& [version, node, count] : by_version.groups()) {
    const bool is_newer = node->IntAttr("version") > newest;
    out.Add(node->place().Key("attr", "version"), "version " + version,
            "{}{} is an XLA module of version {}, but {} runs none {} than {}, so every request fails",
            node->Describe(), AndMore(count), version, TargetName(program.model()), is_newer ? "newer" : "older",
            is_newer ? newest : oldest)
        .Help("export with jax_export_calling_convention_version={}, or use another release of TensorFlow", newest);
  }
}

std::vector<std::string_view> StringsInAttr(const Node& node, std::string_view attr) {
  const auto* value = node.Attr(attr);
  if (value == nullptr) return {};
  return {value->list().s().begin(), value->list().s().end()};
}

void XlaModulesRunOnCpu(const Program& program, Reporter& out) {
  if (program.model().options().has_accelerator) return;
  Tally<const Node*> by_platforms;
  for (const Node* node : LiveXlaModules(program)) {
    const std::vector<std::string_view> platforms = StringsInAttr(*node, "platforms");
    if (platforms.empty() || std::ranges::count(platforms, "CPU") > 0) continue;
    if (std::ranges::count(StringsInAttr(*node, "disabled_checks"), "platform") == 0)
      by_platforms.Add(QuotedList(platforms), node);
  }
  for (const auto& [platforms, node, count] : by_platforms.groups()) {
    out.Add(node->place().Key("attr", "platforms"), platforms,
            "{}{} is an XLA module for {} alone, so every request on a CPU fails", node->Describe(), AndMore(count),
            platforms);
  }
}

constexpr Rule kGraphXlaModuleRules[] = {
    {
        .id = "graph/xla-version",
        .summary = "An exported JAX function has a calling convention that the target release does not run.",
        .details = "The `version` of an `XlaCallModule` is above 8 for releases up to 2.15, above 9 up to 2.19, or "
                   "else above 10; or it is below 4 from 2.15 on. The model loads, and its requests fail. Other "
                   "releases than 2.15 and 2.19 may have narrower bounds.",
        .help = "export with a calling convention that the target runs",
        .check = Each<XlaModulesHaveKnownVersions>,
    },
    {
        .id = "graph/xla-platform",
        .severity = Severity::kWarning,
        .summary = "An exported JAX function was not lowered for the CPU.",
        .details = "The `platforms` of an `XlaCallModule` lack `CPU`, and its `disabled_checks` lack `platform`. JAX "
                   "lowers for the machine that it exports on. The model loads on a CPU, and its requests fail. The "
                   "rule is silent if `target.devices` has an accelerator.",
        .help = "convert with native_serialization_platforms=['cpu', 'cuda'], or list the GPU under `target.devices`",
        .check = Each<XlaModulesRunOnCpu>,
    },
};

}  // namespace

RuleTable GraphXlaModuleRules() { return kGraphXlaModuleRules; }

}  // namespace modellint
