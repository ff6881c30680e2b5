#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/name_index.h"
#include "formats/tensorflow/graph/node_forms.h"
#include "formats/tensorflow/graph/ports.h"
#include "model/dtype.h"
#include "model/place.h"
#include "model/protobuf/map_entries.h"
#include "model/shape.h"
#include "proto/graph.pb.h"

// One view of top-level graphs and function bodies, with every name resolved. It takes any input: what is wrong is
// recorded, never assumed away.
namespace modellint {

class Graph;
class Model;
class Node;
class Program;

// What an input, a `ret` value or a tensor name refers to.
struct Source {
  enum class Status : uint8_t {
    kResolved,
    kMalformed,     // In a body: none of `arg`, `arg:i`, `node:out`, `node:out:i`, `^node`, `^arg`.
    kNoSuchNode,    // Nor, in a body, an argument.
    kNoSuchOutput,  // In a body: the node's op has no output of that name.
    kNoSuchPort,    // The index is past the outputs.
  };

  const Node* node = nullptr;  // Set whenever the node exists, whatever else is wrong.
  int64_t port = -1;           // Among all outputs of the node, or inside the argument; -1 if unknown or control.
  int64_t count = 1;           // How many tensors: `node:out` is a whole list. -1 if unknown; 0 for control.
  int32_t argument = -1;       // The function's input argument, if it is one.
  DataType type = tensorflow::DT_INVALID;  // Of the first tensor; DT_INVALID if unknown.
  Status status = Status::kNoSuchNode;
  bool control = false;
  bool has_index = false;  // Whether the text ends in `:i`.

  bool resolved() const { return status == Status::kResolved; }
};

// The node's part of `node`, `node:1`, `^node` or `node:out:1`.
std::string_view NodeNameOf(std::string_view reference);

class Node {
 public:
  const tensorflow::NodeDef& def() const { return *def_; }
  const Graph& graph() const { return *graph_; }
  const std::string& name() const { return def_->name(); }
  // These two do not touch the node's message, which in a large graph is seldom in the cache.
  std::string_view name_view() const { return name_; }
  const std::string& op() const { return *form_->op; }
  Place place() const { return At(*def_); }
  // The position in its graph, and a number below Program::node_count() that no other node of the program has.
  size_t index() const { return index_; }
  size_t id() const;

  // Whether a later node has the same name, so that an input which names it may mean either.
  bool is_ambiguous() const { return is_ambiguous_; }

  // The registered op, or the signature of the function that is called. Null for an unknown op, and for a name that is
  // both an op's and a function's.
  const tensorflow::OpDef* op_def() const { return form_->op_def; }
  // The function that `op` names.
  const Graph* callee() const { return form_->callee; }
  // The callee, and each library function that an attr names.
  std::vector<const Graph*> ReferencedFunctions() const;

  // One for each entry of `input`, control inputs included.
  std::span<const Source> inputs() const { return inputs_; }
  // The entry of `input` at this position, if there is one and it is no control input.
  const Source* DataInput(size_t position) const;
  // Its node, or null.
  const Node* InputNode(size_t position) const;
  // What the op takes and gives.
  const Ports& input_ports() const { return form_->inputs; }
  const Ports& output_ports() const { return form_->outputs; }
  const NodeForm& form() const { return *form_; }

  // Defaults are filled in. The typed forms give nothing for a value of another kind.
  const tensorflow::AttrValue* Attr(std::string_view attr) const;
  std::optional<int64_t> IntAttr(std::string_view attr) const;
  std::optional<bool> BoolAttr(std::string_view attr) const;
  std::optional<std::string_view> StringAttr(std::string_view attr) const;
  DataType TypeAttr(std::string_view attr) const;  // DT_INVALID for nothing.
  Shape ShapeAttr(std::string_view attr) const;    // Unknown for nothing.

  // For messages: "node 'a'", or "node 'a' of function 'f'".
  std::string Describe() const;
  // For subjects: "a", or "f:a".
  std::string QualifiedName() const;

  static const std::vector<const Node*>& AllIn(const Model& model);

 private:
  friend class Graph;
  friend class Program;

  const tensorflow::NodeDef* def_ = nullptr;
  std::string_view name_;
  const NodeForm* form_ = nullptr;
  const Graph* graph_ = nullptr;
  std::span<const Source> inputs_;
  uint32_t index_ = 0;
  bool is_ambiguous_ = false;
};

// The top level of a program, or the body of one function.
class Graph {
 public:
  using NodeDefs = google::protobuf::RepeatedPtrField<tensorflow::NodeDef>;

  Graph(const Program& program, const tensorflow::FunctionDef* function, size_t index)
      : program_(program), function_(function), index_(index) {}
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  const Program& program() const { return program_; }
  // Null for the top level.
  const tensorflow::FunctionDef* function() const { return function_; }
  bool is_function() const { return function_ != nullptr; }
  // The function's name; empty for the top level.
  std::string_view name() const;
  // The position in Program::graphs().
  size_t index() const { return index_; }

  std::span<const Node> nodes() const { return nodes_; }
  // The nodes whose name an earlier node or an input argument has.
  const std::vector<const Node*>& duplicates() const { return duplicates_; }
  // The first node of this name, or null.
  const Node* Find(std::string_view node_name) const;
  // The position of the first input argument of this name, or -1.
  int FindArgument(std::string_view argument_name) const;
  // Reads an input in this graph's syntax: at the top level also any tensor name, in a body also a `ret` value.
  Source Resolve(std::string_view reference) const;

  // For messages: "the graph", or "function 'f'".
  std::string Describe() const;

  static std::vector<const Graph*> AllIn(const Model& model);

 private:
  friend class Node;
  friend class Program;

  // `hashes` are those of the nodes' names.
  void IndexNames(std::span<const uint32_t> hashes);
  Source ResolveAtTopLevel(std::string_view reference) const;
  Source ResolveInBody(std::string_view reference) const;

  const Program& program_;
  const tensorflow::FunctionDef* function_;
  size_t index_;
  size_t first_id_ = 0;
  std::span<Node> nodes_;
  std::vector<const Node*> duplicates_;
  NameIndex node_index_;
  NameIndex argument_index_;
};

inline size_t Node::id() const { return graph_->first_id_ + index_; }

}  // namespace modellint
