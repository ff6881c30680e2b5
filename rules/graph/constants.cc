#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/constant.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/releases.h"
#include "model/dtype.h"
#include "model/shape.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

struct TensorValueList {
  std::string_view field;
  int64_t size;
};

auto ValueListsOf(const tensorflow::TensorProto& tensor) {
  return std::to_array<TensorValueList>({{"float_val", tensor.float_val_size()},
                                         {"double_val", tensor.double_val_size()},
                                         {"int_val", tensor.int_val_size()},
                                         {"string_val", tensor.string_val_size()},
                                         {"scomplex_val", tensor.scomplex_val_size()},
                                         {"int64_val", tensor.int64_val_size()},
                                         {"bool_val", tensor.bool_val_size()},
                                         {"dcomplex_val", tensor.dcomplex_val_size()},
                                         {"half_val", tensor.half_val_size()},
                                         {"resource_handle_val", tensor.resource_handle_val_size()},
                                         {"variant_val", tensor.variant_val_size()},
                                         {"uint32_val", tensor.uint32_val_size()},
                                         {"uint64_val", tensor.uint64_val_size()},
                                         {"float8_val", std::ssize(tensor.float8_val())}});
}

std::string_view ValueFieldFor(DataType type) {
  switch (type) {
    case tensorflow::DT_FLOAT:
      return "float_val";
    case tensorflow::DT_DOUBLE:
      return "double_val";
    case tensorflow::DT_STRING:
      return "string_val";
    case tensorflow::DT_COMPLEX64:
      return "scomplex_val";
    case tensorflow::DT_COMPLEX128:
      return "dcomplex_val";
    case tensorflow::DT_INT64:
      return "int64_val";
    case tensorflow::DT_BOOL:
      return "bool_val";
    case tensorflow::DT_HALF:
    case tensorflow::DT_BFLOAT16:
      return "half_val";
    case tensorflow::DT_RESOURCE:
      return "resource_handle_val";
    case tensorflow::DT_VARIANT:
      return "variant_val";
    case tensorflow::DT_UINT32:
      return "uint32_val";
    case tensorflow::DT_UINT64:
      return "uint64_val";
    default:
      return IsFloatType(type) ? "float8_val" : "int_val";
  }
}

std::optional<std::string> ValueListProblem(const tensorflow::TensorProto& tensor, int64_t elements) {
  const std::string_view own_field = ValueFieldFor(tensor.dtype());
  for (const TensorValueList& list : ValueListsOf(tensor)) {
    if (list.size == 0) continue;
    if (list.field != own_field) {
      return fmt::format("is {}, but has its values in `{}` instead of `{}`, so they are lost",
                         TypeName(tensor.dtype()), list.field, own_field);
    }
    const int64_t values = IsComplexType(tensor.dtype()) ? (list.size + 1) / 2 : list.size;
    // tf.zeros([0]) lists the one value that it would repeat.
    if (values <= std::max<int64_t>(elements, 1)) continue;
    return fmt::format("lists {} values, but its shape {} holds {}, so the rest are dropped", values,
                       Shape(tensor.tensor_shape()).ToString(), elements);
  }
  return std::nullopt;
}

std::optional<std::string> TensorPayloadProblem(const Document& document, const tensorflow::TensorProto& tensor) {
  const Shape shape(tensor.tensor_shape());
  const std::optional<int64_t> elements = shape.Elements();
  if (!elements) {
    const bool is_known = shape.has_rank() && std::ranges::none_of(shape.dims(), [](int64_t dim) { return dim < 0; });
    return fmt::format("has the shape {}, {}", shape.ToString(),
                       is_known ? "which is too large for any tensor" : "but a constant's shape must be fully known");
  }
  const uint64_t bytes = ContentOf(document, tensor).size;
  if (bytes == 0) return ValueListProblem(tensor, *elements);
  const auto width = static_cast<uint64_t>(ByteWidth(tensor.dtype()));
  if (width == 0 || (bytes % width == 0 && bytes / width == static_cast<uint64_t>(*elements))) return std::nullopt;
  return fmt::format("has {} of data, but {}{} needs {} of {}", Counted(static_cast<int64_t>(bytes), "byte"),
                     TypeName(tensor.dtype()), shape.ToString(), Counted(*elements, "element"),
                     Counted(static_cast<int64_t>(width), "byte"));
}

std::optional<std::string> ConstantProblem(const Node& node, const tensorflow::TensorProto& tensor) {
  const Program& program = node.graph().program();
  const DataType declared = node.output_ports().TypeAt(0);
  if (!IsDefinedType(declared)) return std::nullopt;
  if (tensor.dtype() == declared) return TensorPayloadProblem(program.document(), tensor);
  if (!IsDefinedType(tensor.dtype()) && IsAheadOfKnownReleases(program)) return std::nullopt;
  return fmt::format("has attr dtype {}, but its tensor {}", TypeName(declared),
                     tensor.dtype() == tensorflow::DT_INVALID ? "has no type" : "is " + TypeName(tensor.dtype()));
}

// For a constant that has a problem.
std::string_view FaultyFieldOf(const Node& node, const tensorflow::TensorProto& tensor) {
  if (tensor.dtype() != node.output_ports().TypeAt(0)) return "dtype";
  if (!Shape(tensor.tensor_shape()).Elements()) return "tensor_shape";
  if (ContentOf(node.graph().program().document(), tensor).size > 0) return "tensor_content";
  std::string_view faulty = ValueFieldFor(tensor.dtype());
  for (const TensorValueList& list : ValueListsOf(tensor)) {
    if (list.size > 0 && list.field != ValueFieldFor(tensor.dtype())) faulty = list.field;
  }
  return faulty;
}

void ConstantsHoldTheirValues(const Program& program, Reporter& out) {
  for (const Node* node : NodeSurvey::Of(program).WithOp([](std::string_view op) { return op == "Const"; })) {
    const tensorflow::TensorProto* tensor = ConstantOf(node);
    const auto problem = tensor != nullptr ? ConstantProblem(*node, *tensor) : std::nullopt;
    if (!problem) continue;
    out.Add(node->place().Key("attr", "value").Field("tensor").Field(FaultyFieldOf(*node, *tensor)),
            node->QualifiedName(), "constant {} {}", node->Describe(), *problem)
        .Because(CauseIn(program.model(), {.before = "each of ", .things = "constants", .after = " " + *problem}));
  }
}

constexpr Rule kGraphConstantRules[] = {
    {
        .id = "graph/const-payload",
        .summary = "A constant's data does not fit its type and shape.",
        .details = "The tensor of a `Const` has another type than the node's `dtype`, or a shape that is not fully "
                   "known: both can abort the process. Or `tensor_content` has the wrong length, which fails when the "
                   "graph runs. Or there are more values than elements, or values in the list of another type: "
                   "TensorFlow silently drops those. Fewer values than elements are fine, as the last one repeats.",
        .help = "build the tensor with tf.make_tensor_proto, which keeps type, shape and data together",
        .check = Each<ConstantsHoldTheirValues>,
    },
};

}  // namespace

RuleTable GraphConstantRules() { return kGraphConstantRules; }

}  // namespace modellint
