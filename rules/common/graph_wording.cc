#include "rules/common/graph_wording.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "base/nearest.h"
#include "base/text.h"
#include "engine/reporter.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/program.h"

namespace modellint {

std::string AndMore(size_t count, std::string_view noun) {
  if (count <= 1) return "";
  return fmt::format(" (and {} more {}{})", count - 1, noun, count == 2 ? "" : "s");
}

std::string SuggestNode(const Reporter& out, const Graph& graph, std::string_view name) {
  // All names of a deep scope are near each other, so either the scope or the rest may differ, but not both.
  const std::string_view scope = name.substr(0, name.rfind('/') + 1);
  const std::string_view leaf = name.substr(scope.size());
  std::string suggestion = out.Suggest(name, graph.nodes(), [&](const Node& node) -> std::string_view {
    const std::string_view other = node.name();
    if (scope.empty()) return other;
    const bool is_alike = other.starts_with(scope) ? !DidYouMean(leaf, std::array{other.substr(scope.size())}).empty()
                                                   : other.substr(other.rfind('/') + 1) == leaf;
    return is_alike ? other : "";
  });
  if (!suggestion.empty() || !graph.is_function()) return suggestion;
  return out.Suggest(name, graph.function()->signature().input_arg(),
                     [](const tensorflow::OpDef::ArgDef& arg) -> std::string_view { return arg.name(); });
}

std::string SuggestFunction(const Reporter& out, const Program& program, std::string_view name) {
  return out.Suggest(name, program.graphs(), &Graph::name);
}

bool IsMisnamedIn(const Graph& graph, std::string_view missing_name) {
  const NodeSurvey::Nodes& misnamed = NodeSurvey::Of(graph.program()).with_bad_name();
  if (misnamed.size() > Reporter::kShownPerRule) return false;
  return std::ranges::any_of(misnamed, [&](const Node* node) {
    return &node->graph() == &graph && (node->name().empty() || Contains(node->name(), missing_name) ||
                                        !DidYouMean(missing_name, std::array{node->name()}).empty());
  });
}

std::string CycleText(const std::vector<std::string_view>& names) {
  constexpr size_t kShownAtEachEnd = 3;
  std::string text;
  for (size_t i = 0; i < names.size(); ++i) {
    if (i < kShownAtEachEnd || i + kShownAtEachEnd >= names.size()) {
      text += fmt::format("'{}' -> ", names[i]);
    } else if (i == kShownAtEachEnd) {
      text += fmt::format("({} more) -> ", names.size() - 2 * kShownAtEachEnd);
    }
  }
  return fmt::format("{}'{}'", text, names.front());
}

}  // namespace modellint
