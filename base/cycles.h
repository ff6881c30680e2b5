#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace modellint {

// A directed graph of numbered vertices. Add each vertex in turn, followed by the edges that leave it.
class Digraph {
 public:
  void AddVertex() { first_edge_.push_back(targets_.size()); }
  void AddEdge(size_t target) { targets_.push_back(target); }

  size_t size() const { return first_edge_.size(); }
  std::span<const size_t> TargetsOf(size_t vertex) const {
    const size_t end = vertex + 1 < size() ? first_edge_[vertex + 1] : targets_.size();
    return std::span(targets_).subspan(first_edge_[vertex], end - first_edge_[vertex]);
  }

 private:
  std::vector<size_t> first_edge_;
  std::vector<size_t> targets_;
};

// For each vertex, the number of its set of vertices that all reach each other. No edge leads to a higher number.
std::vector<size_t> ComponentsOf(const Digraph& graph);

// One cycle for each set of vertices that all reach each other: a shortest one through the set's lowest vertex, which
// comes first. Sorted by that vertex. Takes linear time and no stack.
std::vector<std::vector<size_t>> FindCycles(const Digraph& graph);

}  // namespace modellint
