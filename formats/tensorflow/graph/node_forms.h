#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "formats/tensorflow/graph/ports.h"
#include "proto/graph.pb.h"

namespace modellint {

class Graph;
class OpRegistry;
class Program;

// What nodes share that have one op, and the same values in the attrs that give its types and counts.
struct NodeForm {
  // The ports of the output of this name. The outer value is missing if the op is known to have no such output, and the
  // inner one if the ports are unknown.
  std::optional<std::optional<Ports::Range>> FindOutput(std::string_view name) const;

  const std::string* op = nullptr;
  const tensorflow::OpDef* op_def = nullptr;
  const Graph* callee = nullptr;
  Ports inputs;
  Ports outputs;
  std::vector<PortRun> runs;
  // Only for many outputs.
  std::unordered_map<std::string_view, std::optional<Ports::Range>> outputs_by_name;
};

// Makes each form once, and owns it. For one thread.
class NodeForms {
 public:
  // `registry` is null where no op is known.
  NodeForms(const Program& program, const OpRegistry* registry) : program_(program), registry_(registry) {}

  const NodeForm& Of(const tensorflow::NodeDef& node);

 private:
  struct Operation {
    const tensorflow::OpDef* op_def = nullptr;
    const Graph* callee = nullptr;
    std::vector<std::string_view> port_attrs{};
    const std::pair<const std::string, NodeForm>* latest = nullptr;
  };

  Operation OperationNamed(std::string_view op) const;

  const Program& program_;
  const OpRegistry* registry_;
  std::unordered_map<std::string_view, Operation> operations_;
  std::unordered_map<std::string, NodeForm> forms_;  // By the operation and its attrs' values.
  std::string key_;
};

}  // namespace modellint
