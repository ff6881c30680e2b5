#include "formats/tensorflow/served/origins.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/wildcard.h"
#include "formats/tensorflow/graph/program.h"

namespace modellint {
namespace {

class OriginSearch {
 public:
  explicit OriginSearch(const OriginOptions& options) : options_(options) {}

  Origins Run(const Graph& graph, const Source* source) && {
    Add(graph, source);
    for (size_t next = 0; next < seen_.size();) {
      const Step step = seen_[next++];
      if (step.node != nullptr) {
        FollowOutput(*step.node, step.index, step.is_resource);
      } else {
        FollowArgument(*step.graph, step.index, step.is_resource);
      }
    }
    return std::move(origins_);
  }

 private:
  static constexpr size_t kMostSteps = 128;

  // A node's output, or a function's argument if `node` is null.
  struct Step {
    const Graph* graph;
    const Node* node;
    int64_t index;
    bool is_resource;

    bool operator==(const Step&) const = default;
  };

  void Add(const Graph& graph, const Source* source) {
    if (source == nullptr || !source->resolved() || source->control || seen_.size() == kMostSteps) {
      origins_.is_complete = false;
      return;
    }
    const Step step{&graph, source->node, source->node != nullptr ? source->port : source->argument,
                    source->type == tensorflow::DT_RESOURCE};
    if (std::ranges::find(seen_, step) == seen_.end()) seen_.push_back(step);
  }

  void FollowOutput(const Node& node, int64_t port, bool is_resource) {
    const std::string_view op = node.op();
    if (MatchesWildcards("Identity RefIdentity Snapshot StopGradient Enter RefEnter Switch RefSwitch", op) ||
        (options_.hands_on != nullptr && options_.hands_on(node))) {
      Add(node.graph(), node.DataInput(0));
    } else if (op == "IdentityN" || (is_resource && IsWhile(op))) {
      Add(node.graph(), node.DataInput(static_cast<size_t>(port)));
    } else if (const Graph* function = CalledFunction(node)) {
      const std::optional<Source> result = ResultOf(*function, port);
      Add(*function, result ? &*result : nullptr);
    } else {
      origins_.all.push_back({&node, port});
    }
  }

  void FollowArgument(const Graph& function, int64_t argument, bool is_resource) {
    const CallGraph& graph = CallGraph::Of(function.program());
    const auto calls = graph.CallsTo(function);
    bool is_called = false;
    for (const Call* call : calls.first(std::min(calls.size(), kMostSteps))) {
      const Node& caller = *call->node;
      if (options_.is_caller ? !options_.is_caller(caller) : !graph.IsLive(caller.graph())) continue;
      is_called = true;
      // A loop keeps its handles, but any other value may change from round to round.
      Add(caller.graph(), IsWhile(caller.op()) && !is_resource ? nullptr : InputPassedAs(*call, argument));
    }
    if (!is_called || calls.size() > kMostSteps) origins_.is_complete = false;
  }

  const OriginOptions& options_;
  std::vector<Step> seen_;
  Origins origins_;
};

}  // namespace

Origins OriginsOf(const Graph& graph, const Source* source, const OriginOptions& options) {
  return OriginSearch(options).Run(graph, source);
}

const Source* InputPassedAs(const Call& call, int64_t argument) {
  if (const std::optional<int64_t> first = call.FirstArgumentInput()) return call.node->DataInput(*first + argument);
  const auto captured = call.node->input_ports().RangeOf("other_arguments");
  if (!captured || call.attr != "f" || call.is_nested) return nullptr;
  const int64_t own = call.callee->function()->signature().input_arg_size() - captured->count;
  return argument >= own ? call.node->DataInput(captured->first + argument - own) : nullptr;
}

const Graph* FunctionInAttr(const Node& node, std::string_view attr) {
  const auto* value = node.Attr(attr);
  return value != nullptr && value->has_func() ? node.graph().program().FindFunction(value->func().name()) : nullptr;
}

const Graph* CalledFunction(const Node& node) {
  return IsPartitionedCall(node.op()) ? FunctionInAttr(node, "f") : node.callee();
}

std::optional<Source> ResultOf(const Graph& function, int64_t position) {
  const tensorflow::OpDef& signature = function.function()->signature();
  if (position < 0 || position >= signature.output_arg_size()) return std::nullopt;
  const std::string* result =
      Lookup(function.function()->ret(), signature.output_arg(static_cast<int>(position)).name());
  return result != nullptr ? std::optional(function.Resolve(*result)) : std::nullopt;
}

}  // namespace modellint
