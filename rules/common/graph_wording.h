#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/reporter.h"
#include "formats/tensorflow/graph/graph.h"

// What the rules about nodes share in putting their findings into words.
namespace modellint {

// Gathers the places that show one and the same fault, so that it is reported once, at the first.
template <typename Item>
class Tally {
 public:
  struct Group {
    std::string key;
    Item first;
    size_t count = 0;
  };

  void Add(std::string_view key, Item item) {
    const auto [position, is_new] = positions_.try_emplace(std::string(key), groups_.size());
    if (is_new) groups_.push_back({std::string(key), std::move(item)});
    ++groups_[position->second].count;
  }
  // In the order of their first items.
  const std::vector<Group>& groups() const { return groups_; }

 private:
  std::unordered_map<std::string, size_t> positions_;
  std::vector<Group> groups_;
};

// " (and 2 more nodes)" for a count of 3, and nothing for 1.
std::string AndMore(size_t count, std::string_view noun = "node");

// "; did you mean 'x'?" among the graph's nodes and arguments, or nothing.
std::string SuggestNode(const Reporter& out, const Graph& graph, std::string_view name);
std::string SuggestFunction(const Reporter& out, const Program& program, std::string_view name);

// Whether a node with an illegal name looks like the one that was meant by a name that the graph lacks.
bool IsMisnamedIn(const Graph& graph, std::string_view missing_name);

// "'a' -> 'b' -> 'a'", with the middle of a long cycle left out.
std::string CycleText(const std::vector<std::string_view>& names);

}  // namespace modellint
