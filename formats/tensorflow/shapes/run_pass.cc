#include "formats/tensorflow/shapes/run_pass.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <utility>

#include "formats/tensorflow/shapes/interpreter.h"

namespace modellint::shapes {
namespace {

void Feed(Frame& top, const FedShape& feed, bool keeps_shape, Pool& pool) {
  const std::span<Fact> outputs = top.OutputsOf(*feed.node);
  if (static_cast<size_t>(feed.port) >= outputs.size()) return;
  Dims dims = feed.shape.dims();
  for (int64_t& size : dims) size = std::max(size, kAnySize);
  const Dims* given = feed.shape.has_rank() && RankOf(dims) <= kMaxRank ? pool.Intern(dims) : nullptr;
  outputs[feed.port] = {.dims = keeps_shape ? outputs[feed.port].dims : given};
}

}  // namespace

RunOutcome RunProgram(const Program& program, const Plans& plans, const RunOptions& options, Pool& pool) {
  const Plan& plan = plans.Of(program.top());
  RunOutcome outcome{.top = Frame(plan, {})};
  Frame& top = outcome.top;
  std::unordered_multimap<const Node*, const FedShape*> feeds;
  for (const FedShape& feed : options.feeds) {
    if (feed.node == nullptr) continue;
    feeds.emplace(feed.node, &feed);
    Feed(top, feed, options.keeps_shapes, pool);
  }

  Interpreter interpreter(program, plans, pool, Stage::kRun, options.compares_records);
  for (const Node* node : std::span(plan.order).first(plan.needed)) {
    const bool certain = !top.IsGuarded(*node);
    if (!top.Load(*node)) continue;
    std::optional<ShapeConflict> failure = interpreter.Infer(top, *node, certain);
    if (failure && top.Blame(*node, *failure)) outcome.failures.push_back(std::move(*failure));
    if (feeds.empty()) continue;
    const auto [first, last] = feeds.equal_range(node);
    for (auto entry = first; entry != last; ++entry) Feed(top, *entry->second, options.keeps_shapes, pool);
  }
  outcome.stale_record = interpreter.stale_record();
  return outcome;
}

}  // namespace modellint::shapes
