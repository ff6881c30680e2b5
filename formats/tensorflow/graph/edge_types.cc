#include "formats/tensorflow/graph/edge_types.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include "formats/tensorflow/graph/constant.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/program.h"
#include "model/dtype.h"
#include "model/model.h"

namespace modellint {
namespace {

// One input can stand for a list of billions of tensors.
constexpr int64_t kMaxComparedPerInput = 256;

// A ref may feed a plain input, but not the other way round.
bool EdgeTypeFits(DataType given, DataType wanted) {
  return given == wanted || given == tensorflow::DT_INVALID || wanted == tensorflow::DT_INVALID ||
         BaseType(given) == wanted;
}

}  // namespace

std::optional<int64_t> DataInputCount(const Node& node) {
  int64_t total = 0;
  for (const Source& source : node.inputs()) {
    if (source.control) continue;
    if (!source.resolved() || source.count < 0 || source.count > std::numeric_limits<int64_t>::max() - total)
      return std::nullopt;
    total += source.count;
  }
  return total;
}

std::optional<EdgeMismatch> FirstEdgeMismatch(const Node& node) {
  const Ports& ports = node.input_ports();
  if (!ports.known() || DataInputCount(node) != ports.size()) return std::nullopt;
  int64_t port = 0;
  for (size_t input = 0; input < node.inputs().size(); ++input) {
    const Source& source = node.inputs()[input];
    if (source.control) continue;
    const int64_t compared = source.node != nullptr ? kMaxComparedPerInput : 1;
    for (int64_t i = 0; i < std::min(source.count, compared); ++i) {
      const DataType given = i == 0 ? source.type : source.node->output_ports().TypeAt(source.port + i);
      const DataType wanted = ports.TypeAt(port + i);
      if (!EdgeTypeFits(given, wanted)) return EdgeMismatch{input, port + i, given, wanted};
    }
    port += source.count;
  }
  return std::nullopt;
}

bool HasDoubtfulOutputs(const Node& node) {
  if (node.graph().program().model().IsBroken(node.def())) return true;
  const tensorflow::TensorProto* constant = ConstantOf(&node);
  if (constant != nullptr) return constant->dtype() != node.TypeAttr("dtype");
  return FirstEdgeMismatch(node).has_value();
}

}  // namespace modellint
