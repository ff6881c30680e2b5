#include "formats/tensorflow/list_tensors.h"

#include <algorithm>
#include <array>
#include <limits>
#include <unordered_set>

#include <fmt/core.h>

#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/checkpoint/variable_names.h"
#include "formats/tensorflow/graph/constant.h"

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

void ListStoredTensors(const Checkpoint& checkpoint, const TensorVisitor& visit) {
  const auto variable_names = VariableNamesByKey(checkpoint);
  for (const StoredTensor& stored : checkpoint.tensors()) {
    TensorEntry tensor{.name = std::string(stored.name),
                       .description = fmt::format("tensor '{}'", stored.name),
                       .place = InFile(checkpoint.files().front()),
                       .dtype = stored.dtype,
                       .shape = stored.shape(),
                       .bytes = stored.size,
                       .is_bookkeeping = stored.name == kObjectGraphKey};
    for (const StoredSlice& slice : stored.slices) tensor.slices.push_back(SliceText(slice.extents));
    if (const auto name = variable_names.find(stored.name); name != variable_names.end()) {
      tensor.variable = name->second;
      tensor.description = fmt::format("variable '{}'", name->second);
    }
    visit(tensor);
  }
}

void ListConstants(const Model& model, const TensorVisitor& visit) {
  const std::unordered_set<const Node*> for_saver = InputsOfSaverOps(model);
  for (const Node* node : Node::AllIn(model)) {
    const tensorflow::TensorProto* tensor = ConstantOf(node);
    if (tensor == nullptr) continue;
    const Shape shape(tensor->tensor_shape());
    const int64_t elements = shape.Elements().value_or(0);
    if (elements < 2) continue;
    visit({.name = node->QualifiedName(),
           .description = "constant " + node->Describe(),
           .place = node->place(),
           .dtype = tensor->dtype(),
           .shape = shape,
           .bytes = BytesOfConstant(*model.document(), *tensor, elements),
           .is_bookkeeping = for_saver.contains(node),
           .content = ContentOf(*model.document(), *tensor)});
  }
}

}  // namespace

void ListTensors(const Model& model, TensorChoice choice, const TensorVisitor& visit) {
  const Checkpoint& checkpoint = Checkpoint::Of(model);
  ListStoredTensors(checkpoint, visit);
  if (choice == TensorChoice::kAll || !checkpoint.exists()) ListConstants(model, visit);
}

}  // namespace modellint
