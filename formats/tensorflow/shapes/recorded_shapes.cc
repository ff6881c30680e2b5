#include "formats/tensorflow/shapes/recorded_shapes.h"

#include <algorithm>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "formats/tensorflow/graph/attr_place.h"
#include "formats/tensorflow/graph/signatures.h"

namespace modellint::shapes {
namespace {

constexpr size_t kMaxInputsShown = 4;

// " of shape [2] and [3]"; empty for many inputs.
std::string InputsText(std::span<const Fact> inputs) {
  if (inputs.empty() || inputs.size() > kMaxInputsShown) return "its inputs";
  std::string text = inputs.size() == 1 ? "an input of shape " : "inputs of shape ";
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (i > 0) text += i + 1 == inputs.size() ? " and " : ", ";
    text += ShapeText(inputs[i].dims);
  }
  return text;
}

// One dense tensor of a signature.
struct SignatureTensor {
  const tensorflow::TensorInfo* info;
  std::string subject;
  std::string description;
};

std::vector<SignatureTensor> SignatureTensorsOf(const Program& program) {
  std::vector<SignatureTensor> tensors;
  for (const Signature& signature : Signature::AllIn(program)) {
    const auto add = [&](const auto& entries, std::string_view role) {
      for (const auto& entry : entries) {
        if (program.model().IsBroken(entry.value())) continue;
        tensors.push_back({&entry.value(), fmt::format("{}:{}", signature.name, entry.key()),
                           fmt::format("{} '{}' of signature '{}'", role, entry.key(), signature.name)});
      }
    };
    if (program.model().IsBroken(signature.def)) continue;
    add(signature.def.inputs(), "input");
    add(signature.def.outputs(), "output");
  }
  return tensors;
}

}  // namespace

const ShapeProtos& RecordsOf(const Node& node) {
  const tensorflow::AttrValue* attr = Lookup(node.def().attr(), kOutputShapes);
  return (attr != nullptr ? *attr : tensorflow::AttrValue::default_instance()).list().shape();
}

std::vector<ArgumentRecord> ArgumentRecordsOf(const Graph& function) {
  const tensorflow::FunctionDef& def = *function.function();
  const tensorflow::AttrValue* listed = Lookup(def.attr(), kInputShapes);
  std::vector<ArgumentRecord> records;
  for (const auto& arg : def.signature().input_arg()) {
    const auto position = static_cast<int>(records.size());
    ArgumentRecord& record = records.emplace_back(ArgumentRecord{.arg = &arg});
    const bool is_handle = arg.type() == tensorflow::DT_RESOURCE && arg.handle_data_size() > 0;
    if (is_handle && arg.handle_data_size() == 1) record.variable = &arg.handle_data(0).shape();
    if (!is_handle && listed != nullptr && position < listed->list().shape_size()) {
      record.listed = &listed->list().shape(position);
    }
  }
  for (const auto& entry : def.arg_attr()) {
    const tensorflow::AttrValue* attr = Lookup(entry.value().attr(), kOutputShapes);
    if (attr == nullptr || entry.key() >= records.size()) continue;
    ArgumentRecord& record = records[entry.key()];
    record.own_attr = attr;
    if (attr->has_shape()) record.own = &attr->shape();
    if (attr->list().shape_size() > 0) record.own = &attr->list().shape(0);
  }
  return records;
}

ShapeConflict ConflictOf(const Node& node, const Objection& objection, std::span<const Fact> inputs) {
  ShapeConflict conflict{
      .node = &node, .fault = {node.place().Field(node.inputs().empty() ? "op" : "input"), node.QualifiedName(), ""}};
  if (objection.kind == Objection::Kind::kAttr) {
    conflict.kind = ShapeConflict::Kind::kAttr;
    conflict.fault.place = AttrValuePlace(node, objection.attr);
    conflict.fault.message =
        fmt::format("attr '{}' of {} {} {}", objection.attr, node.op(), node.Describe(), objection.reason);
  } else if (objection.kind == Objection::Kind::kHeldType) {
    conflict.kind = ShapeConflict::Kind::kHeldType;
    conflict.fault.message = fmt::format("{} {} {}", node.op(), node.Describe(), objection.reason);
  } else {
    conflict.fault.message =
        fmt::format("{} {} cannot take {}: {}", node.op(), node.Describe(), InputsText(inputs), objection.reason);
  }
  return conflict;
}

ShapeConflict OutputConflict(const Node& node, size_t output, const Dims* recorded, const Dims* inferred) {
  const bool is_old_record = node.op().starts_with("FusedBatchNormGrad") && output >= 3;
  return {
      .kind = ShapeConflict::Kind::kRecord,
      .node = &node,
      .fault = {AttrValuePlace(node, kOutputShapes), node.QualifiedName(),
                fmt::format("{} {} records the shape {} for output {}, but gives {}", node.op(), node.Describe(),
                            ShapeText(recorded), output, ShapeText(inferred)),
                is_old_record ? "TensorFlow 1 recorded this shape, and TensorFlow 2 infers another; remove the attr "
                                "_output_shapes from the graph's FusedBatchNormGrad nodes"
                              : ""}};
}

ShapeConflict ArgumentConflict(const Graph& function, const ArgumentRecord& argument,
                               const google::protobuf::Message& record, std::string_view predicate) {
  return {.kind = ShapeConflict::Kind::kRecord,
          .fault = {At(record), fmt::format("{}:{}", function.name(), argument.arg->name()),
                    fmt::format("argument '{}' of {} {}", argument.arg->name(), function.Describe(), predicate)}};
}

std::optional<ShapeConflict> Malformation(const tensorflow::TensorShapeProto& shape, Place place,
                                          std::string_view subject, std::string_view owner) {
  const std::string reason = MalformationOf(shape);
  if (reason.empty()) return std::nullopt;
  return ShapeConflict{
      .kind = ShapeConflict::Kind::kMalformed,
      .fault = {std::move(place), std::string(subject), fmt::format("the shape of {} {}", owner, reason)}};
}

std::optional<ShapeConflict> SignatureConflict(const Frame& top, Pool& pool) {
  for (const SignatureTensor& tensor : SignatureTensorsOf(top.graph().program())) {
    if (!tensor.info->has_tensor_shape() || tensor.info->name().empty()) continue;
    const Dims* stated = pool.Intern(tensor.info->tensor_shape());
    const Dims* inferred = top.Of(top.graph().Resolve(tensor.info->name())).dims;
    if (Compatible(stated, inferred)) continue;
    return ShapeConflict{
        .kind = ShapeConflict::Kind::kRecord,
        .fault = {At(*tensor.info).Field("tensor_shape"), tensor.subject,
                  fmt::format("{} states the shape {}, but tensor '{}' has shape {}", tensor.description,
                              ShapeText(stated), tensor.info->name(), ShapeText(inferred))}};
  }
  return std::nullopt;
}

std::vector<ShapeConflict> MalformedDeclarations(const Program& program) {
  std::vector<ShapeConflict> conflicts;
  for (const SignatureTensor& tensor : SignatureTensorsOf(program)) {
    auto conflict = Malformation(tensor.info->tensor_shape(), At(*tensor.info).Field("tensor_shape"), tensor.subject,
                                 tensor.description);
    if (conflict) conflicts.push_back(std::move(*conflict));
  }
  if (!program.is_object_based()) return conflicts;
  for (const tensorflow::SavedObject& object : program.meta_graph()->object_graph_def().nodes()) {
    const tensorflow::SavedVariable& variable = object.variable();
    if (MalformationOf(variable.shape()).empty() || program.model().IsBroken(object) ||
        program.model().IsBroken(variable))
      continue;
    conflicts.push_back(*Malformation(variable.shape(), At(object).Field("variable").Field("shape"), variable.name(),
                                      fmt::format("variable '{}'", variable.name())));
  }
  return conflicts;
}

std::optional<ShapeConflict> BoundVariableConflict(const Program& program, Pool& pool) {
  if (!program.is_object_based()) return std::nullopt;
  const tensorflow::SavedObjectGraph& objects = program.meta_graph()->object_graph_def();
  for (const auto& entry : objects.concrete_functions()) {
    const Graph* function = program.FindFunction(entry.key());
    const auto& bound = entry.value().bound_inputs();
    if (function == nullptr || bound.empty()) continue;
    const auto& args = function->function()->signature().input_arg();
    for (int i = 0; bound.size() <= args.size() && i < bound.size(); ++i) {
      const tensorflow::OpDef::ArgDef& arg = args.Get(args.size() - bound.size() + i);
      if (bound.Get(i) < 0 || bound.Get(i) >= objects.nodes_size() || arg.handle_data_size() != 1) continue;
      const tensorflow::SavedObject& object = objects.nodes(bound.Get(i));
      if (!object.has_variable()) continue;
      const Dims* saved = pool.Intern(object.variable().shape());
      const Dims* recorded = pool.Intern(arg.handle_data(0).shape());
      if (Compatible(saved, recorded)) continue;
      return ArgumentConflict(*function, {.arg = &arg}, arg.handle_data(0),
                              fmt::format("is recorded as a variable of shape {}, but is bound to '{}' of shape {}",
                                          ShapeText(recorded), object.variable().name(), ShapeText(saved)));
    }
  }
  return std::nullopt;
}

}  // namespace modellint::shapes
