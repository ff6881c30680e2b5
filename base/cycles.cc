#include "base/cycles.h"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace modellint {
namespace {

constexpr size_t kNoVertex = std::numeric_limits<size_t>::max();

// Tarjan's strongly connected components.
class ComponentFinder {
 public:
  explicit ComponentFinder(const Digraph& graph)
      : graph_(graph), order_(graph.size(), kNoVertex), low_(graph.size()), component_(graph.size(), kNoVertex) {}

  std::vector<size_t> Run() && {
    for (size_t root = 0; root < graph_.size(); ++root) {
      if (order_[root] == kNoVertex) Enter(root);
      while (!path_.empty()) Step();
    }
    return std::move(component_);
  }

 private:
  struct Visit {
    size_t vertex;
    std::span<const size_t> targets_left;
  };

  void Enter(size_t vertex) {
    order_[vertex] = low_[vertex] = entered_++;
    open_.push_back(vertex);
    path_.push_back({vertex, graph_.TargetsOf(vertex)});
  }

  void Step() {
    Visit& visit = path_.back();
    if (visit.targets_left.empty()) {
      Leave(visit.vertex);
      return;
    }
    const size_t target = visit.targets_left.front();
    visit.targets_left = visit.targets_left.subspan(1);
    if (order_[target] == kNoVertex) {
      Enter(target);
    } else if (component_[target] == kNoVertex) {
      low_[visit.vertex] = std::min(low_[visit.vertex], order_[target]);
    }
  }

  void Leave(size_t vertex) {
    path_.pop_back();
    if (!path_.empty()) low_[path_.back().vertex] = std::min(low_[path_.back().vertex], low_[vertex]);
    if (low_[vertex] != order_[vertex]) return;
    while (component_[vertex] == kNoVertex) {
      component_[open_.back()] = components_;
      open_.pop_back();
    }
    ++components_;
  }

  const Digraph& graph_;
  std::vector<size_t> order_;
  std::vector<size_t> low_;
  std::vector<size_t> component_;
  std::vector<size_t> open_;
  std::vector<Visit> path_;
  size_t entered_ = 0;
  size_t components_ = 0;
};

// Searches breadth first, within the component. Empty if `start` is on no cycle.
std::vector<size_t> ShortestCycleThrough(const Digraph& graph, const std::vector<size_t>& component, size_t start,
                                         std::vector<size_t>& came_from, std::vector<size_t>& queue) {
  queue.assign(1, start);
  for (size_t next = 0; next < queue.size(); ++next) {
    const size_t vertex = queue[next];
    for (const size_t target : graph.TargetsOf(vertex)) {
      if (target == start) {
        std::vector<size_t> cycle;
        for (size_t step = vertex; step != kNoVertex; step = came_from[step]) cycle.push_back(step);
        std::ranges::reverse(cycle);
        return cycle;
      }
      if (component[target] != component[start] || came_from[target] != kNoVertex) continue;
      came_from[target] = vertex;
      queue.push_back(target);
    }
  }
  return {};
}

}  // namespace

std::vector<size_t> ComponentsOf(const Digraph& graph) { return ComponentFinder(graph).Run(); }

std::vector<std::vector<size_t>> FindCycles(const Digraph& graph) {
  const std::vector<size_t> component = ComponentsOf(graph);
  std::vector<bool> searched(graph.size());
  std::vector<size_t> came_from(graph.size(), kNoVertex);
  std::vector<size_t> queue;
  std::vector<std::vector<size_t>> cycles;
  for (size_t vertex = 0; vertex < graph.size(); ++vertex) {
    if (searched[component[vertex]]) continue;
    searched[component[vertex]] = true;
    std::vector<size_t> cycle = ShortestCycleThrough(graph, component, vertex, came_from, queue);
    if (!cycle.empty()) cycles.push_back(std::move(cycle));
  }
  return cycles;
}

}  // namespace modellint
