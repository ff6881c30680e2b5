#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/program.h"

namespace modellint {

// One pass over all nodes of a program, so that a rule looks only at the few that concern it: a large graph does not
// fit any cache, and a pass for each rule would cost more than parsing. Every list is in the file's order.
class NodeSurvey {
 public:
  using Nodes = std::vector<const Node*>;

  explicit NodeSurvey(const Program& program);
  static const NodeSurvey& Of(const Program& program);

  // The nodes of each op, known or not. Calls of library functions are left out.
  const std::vector<Nodes>& by_op() const { return by_op_.nodes; }
  // The nodes whose op's name passes `test`.
  template <typename Test>
  Nodes WithOp(const Test& test) const {
    Nodes found;
    for (const Nodes& nodes : by_op()) {
      if (test(std::string_view(nodes.front()->op()))) found.insert(found.end(), nodes.begin(), nodes.end());
    }
    if (!std::ranges::is_sorted(found, {}, &Node::id)) std::ranges::sort(found, {}, &Node::id);
    return found;
  }

  // The nodes of each registered op that have the same types in their attrs, and the same kernel label. It goes by a
  // hash, so two such groups may, very seldom, be one.
  const std::vector<Nodes>& by_types() const { return by_types_.nodes; }

  // The nodes of each device string but the empty one.
  const std::vector<Nodes>& by_device() const { return by_device_.nodes; }

  // Direct calls, and nodes with a function as an attr's value.
  const Nodes& callers() const { return callers_; }
  const Nodes& with_placeholders() const { return with_placeholders_; }
  // A declared attr is missing or fails CheckAttr.
  const Nodes& with_bad_attrs() const { return with_bad_attrs_; }
  const Nodes& with_undeclared_attrs() const { return with_undeclared_attrs_; }
  const Nodes& with_colocation() const { return with_colocation_; }
  const Nodes& with_gradient_type() const { return with_gradient_type_; }
  const Nodes& with_too_few_shapes() const { return with_too_few_shapes_; }
  const Nodes& with_bad_name() const { return with_bad_name_; }

 private:
  template <typename Key>
  struct Groups {
    Nodes& operator[](Key key);
    void Append(const Groups& later);

    std::vector<Nodes> nodes;
    std::vector<Key> keys;
    std::unordered_map<Key, size_t> positions;
  };

  NodeSurvey() = default;
  void Add(const Node& node);
  void Append(const NodeSurvey& later);
  // Gives the hash for by_types().
  uint64_t SurveyAttrs(const Node& node);
  void SurveyInternalAttr(const Node& node, std::string_view name, const tensorflow::AttrValue& value);

  Groups<std::string_view> by_op_;
  Groups<uint64_t> by_types_;
  Groups<std::string_view> by_device_;
  Nodes callers_;
  Nodes with_placeholders_;
  Nodes with_bad_attrs_;
  Nodes with_undeclared_attrs_;
  Nodes with_colocation_;
  Nodes with_gradient_type_;
  Nodes with_too_few_shapes_;
  Nodes with_bad_name_;
};

// The position of the first character that TensorFlow does not allow in a node's name, or npos. It is the name's
// length if the name stops where a character must follow.
size_t FirstBadCharacterOfNodeName(std::string_view name, bool in_function);

}  // namespace modellint
