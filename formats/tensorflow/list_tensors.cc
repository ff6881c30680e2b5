#include "formats/tensorflow/list_tensors.h"

#include <algorithm>
#include <array>
#include <limits>
#include <unordered_set>

#include <fmt/core.h>

#include "base/memory_file.h"
#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/checkpoint/checkpoint_values.h"
#include "formats/tensorflow/checkpoint/tensor_roles.h"
#include "formats/tensorflow/checkpoint/variable_names.h"
#include "formats/tensorflow/graph/constant.h"
#include "formats/tensorflow/model_kind.h"
#include "formats/tensorflow/value_list.h"

namespace modellint {
namespace {

std::unordered_set<const Node*> InputsOfSaverOps(const Model& model) {
  constexpr auto kOps = std::to_array<std::string_view>(
      {"Save", "SaveV2", "SaveSlices", "Restore", "RestoreV2", "RestoreSlice", "MergeV2Checkpoints"});
  std::unordered_set<const Node*> inputs;
  for (const Node* node : Node::AllIn(model)) {
    if (std::ranges::find(kOps, node->op()) == kOps.end()) continue;
    for (const Source& input : node->inputs()) {
      if (!input.control) inputs.insert(input.node);
    }
  }
  return inputs;
}

int64_t BytesOfConstant(const Document& document, const tensorflow::TensorProto& tensor, int64_t elements) {
  const int64_t width = ByteWidth(tensor.dtype());
  if (width > 0) return std::min(elements, std::numeric_limits<int64_t>::max() / width) * width;
  auto bytes = static_cast<int64_t>(ContentOf(document, tensor).size);
  for (const std::string& text : tensor.string_val()) bytes += static_cast<int64_t>(text.size());
  return bytes;
}

void ListStoredTensors(const Model& model, const TensorVisitor& visit) {
  const Checkpoint& checkpoint = Checkpoint::Of(model);
  const auto& roles = model.Derived<CheckpointRoles>();
  const auto& values = model.Derived<CheckpointValues>();
  const auto variable_names = VariableNamesByKey(checkpoint);
  for (const StoredTensor& stored : checkpoint.tensors()) {
    TensorEntry tensor{.name = std::string(stored.name),
                       .description = fmt::format("tensor '{}'", stored.name),
                       .place = InFile(checkpoint.files().front()),
                       .dtype = stored.dtype,
                       .shape = stored.shape(),
                       .bytes = stored.size,
                       .is_bookkeeping = stored.name == kObjectGraphKey,
                       .role = roles.RoleOf(stored),
                       .coding = values.CodingOf(stored)};
    for (const StoredSlice& slice : stored.slices) tensor.slices.push_back(SliceText(slice.extents));
    if (const auto name = variable_names.find(stored.name); name != variable_names.end()) {
      tensor.variable = name->second;
      tensor.description = fmt::format("variable '{}'", name->second);
    }
    visit(tensor);
  }
}

// A function's name ends in a number that changes with each export.
std::string StemOfConstant(const Node& node) {
  if (!node.graph().is_function()) return "";
  const std::string_view function = node.graph().name();
  return fmt::format("{}:{}", function.substr(0, function.find_last_not_of("_0123456789") + 1), node.name());
}

TensorCoding CodingOfConstant(const tensorflow::TensorProto& tensor, const TensorContent& content) {
  if (content.size > 0) return {};
  return {.open = [&tensor]() -> Result<File> {
    if (tensor.dtype() != tensorflow::DT_STRING && ByteWidth(tensor.dtype()) == 0)
      return FileInMemory(tensor.SerializeAsString());
    return FileInMemory(BytesOfValueList(tensor.dtype(), tensor));
  }};
}

void ListConstants(const Model& model, uint64_t least_content, const TensorVisitor& visit) {
  const std::unordered_set<const Node*> for_saver = InputsOfSaverOps(model);
  const bool has_checkpoint = Checkpoint::Of(model).exists();
  for (const Node* node : Node::AllIn(model)) {
    const tensorflow::TensorProto* tensor = ConstantOf(node);
    if (tensor == nullptr) continue;
    const Shape shape(tensor->tensor_shape());
    const int64_t elements = shape.Elements().value_or(0);
    const TensorContent content = ContentOf(*model.document(), *tensor);
    if (elements < 2 || content.size < least_content) continue;
    visit({.name = node->QualifiedName(),
           .description = "constant " + node->Describe(),
           .place = node->place(),
           .dtype = tensor->dtype(),
           .shape = shape,
           .bytes = BytesOfConstant(*model.document(), *tensor, elements),
           .is_bookkeeping = for_saver.contains(node),
           .content = content,
           .stem = StemOfConstant(*node),
           .role = RoleOfConstant(tensor->dtype()),
           .coding = CodingOfConstant(*tensor, content),
           .is_in_graph = has_checkpoint});
  }
}

}  // namespace

void ListTensors(const Model& model, TensorChoice choice, const TensorVisitor& visit) {
  const Checkpoint& checkpoint = Checkpoint::Of(model);
  ListStoredTensors(model, visit);
  if (choice == TensorChoice::kAll || !checkpoint.exists()) {
    ListConstants(model, 0, visit);
  } else if (model.kind() == ModelKind::kSavedModel) {
    // A frozen backbone, or a converted model, has weights among its constants.
    constexpr uint64_t kLeastWeightBytes = 256;
    ListConstants(model, kLeastWeightBytes, visit);
  }
}

}  // namespace modellint
