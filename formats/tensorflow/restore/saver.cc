#include "formats/tensorflow/restore/saver.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <unordered_map>
#include <utility>

#include "formats/tensorflow/graph/constant.h"
#include "formats/tensorflow/restore/variables.h"

namespace modellint {
namespace {

const Node* SaverTensorNamed(const Graph& graph, std::string_view name) {
  return graph.Resolve(name).has_index ? GraphElementNamed(graph, name) : nullptr;
}

Saver ResolveSaver(const Program& program, const tensorflow::SaverDef& def) {
  Saver saver{.def = def,
              .program = &program,
              .filename = SaverTensorNamed(program.top(), def.filename_tensor_name()),
              .save = SaverTensorNamed(program.top(), def.save_tensor_name()),
              .restore = GraphElementNamed(program.top(), def.restore_op_name())};
  if (saver.filename == nullptr || saver.save == nullptr || saver.restore == nullptr) return saver;
  Reach saving(program, std::array{saver.save});
  Reach restoring(program, std::array{saver.restore});
  if (HasWholeEdges(saving) && HasWholeEdges(restoring)) {
    saver.saving.emplace(std::move(saving));
    saver.restoring.emplace(std::move(restoring));
  }
  return saver;
}

struct ModelSavers {
  explicit ModelSavers(const Model& model) {
    if (const auto* def = model.As<tensorflow::SaverDef>()) savers.push_back({.def = *def});
    for (const Program& program : Program::AllIn(model)) {
      if (program.meta_graph() == nullptr || !program.meta_graph()->has_saver_def()) continue;
      positions[&program] = savers.size();
      savers.push_back(ResolveSaver(program, program.meta_graph()->saver_def()));
    }
  }

  std::vector<Saver> savers;
  std::unordered_map<const Program*, size_t> positions;
};

std::vector<std::string_view> ConstantStringsAt(const Node& node, size_t input, size_t count) {
  const tensorflow::TensorProto* tensor = ConstantOf(node.InputNode(input));
  if (tensor == nullptr) return {};
  auto strings = StringsOf(node.graph().program().document(), *tensor, static_cast<int64_t>(count));
  return strings && strings->size() == count ? std::move(*strings) : std::vector<std::string_view>();
}

// The output that an assignment's value comes from through nothing but Identity.
const Source* AssignedSource(const Node& assign) {
  constexpr int kMostLinks = 256;  // Ends a cycle.
  const Source* source = assign.DataInput(1);
  for (int link = 0; link < kMostLinks && source != nullptr && source->resolved(); ++link) {
    if (source->node->op() != "Identity") return source;
    source = source->node->DataInput(0);
  }
  return nullptr;
}

}  // namespace

bool HasWholeEdges(const Reach& reach) {
  return std::ranges::all_of(reach.nodes(),
                             [](const Node* node) { return std::ranges::all_of(node->inputs(), &Source::resolved); });
}

bool IsRestoreNode(const Node& node) {
  return node.op() == "RestoreV2" || node.op() == "RestoreSlice" || node.op() == "Restore";
}

std::vector<RestoredTensor> TensorsReadBy(const Node& restore) {
  const Ports& outputs = restore.output_ports();
  const auto count = static_cast<size_t>(outputs.size());
  const std::vector<std::string_view> keys = ConstantStringsAt(restore, 1, count);
  const std::vector<std::string_view> specs = ConstantStringsAt(restore, 2, count);
  if (specs.empty() && restore.op() != "Restore") return {};
  std::vector<RestoredTensor> tensors;
  for (size_t i = 0; i < keys.size(); ++i) {
    tensors.push_back({&restore, keys[i], specs.empty() ? "" : specs[i], outputs.TypeAt(static_cast<int64_t>(i))});
  }
  return tensors;
}

std::vector<RestoredTensor> TensorsRestoredBy(const std::vector<const Node*>& nodes) {
  std::vector<const Node*> restores;
  std::ranges::copy_if(nodes, std::back_inserter(restores), [](const Node* node) { return IsRestoreNode(*node); });
  std::ranges::sort(restores, {}, &Node::id);
  std::vector<RestoredTensor> tensors;
  std::unordered_map<const Node*, size_t> first_outputs;
  for (const Node* restore : restores) {
    const std::vector<RestoredTensor> read = TensorsReadBy(*restore);
    if (!read.empty()) first_outputs[restore] = tensors.size();
    tensors.insert(tensors.end(), read.begin(), read.end());
  }
  for (const Node* node : nodes) {
    const Source* source = IsAssignNode(*node) ? AssignedSource(*node) : nullptr;
    const auto first = source != nullptr ? first_outputs.find(source->node) : first_outputs.end();
    if (first == first_outputs.end()) continue;
    RestoredTensor& tensor = tensors[first->second + static_cast<size_t>(source->port)];
    tensor.variable = VariableBehind(node->InputNode(0));
    tensor.must_fit = node->op() == "AssignVariableOp" || node->BoolAttr("validate_shape").value_or(true);
  }
  return tensors;
}

const std::vector<Saver>& Saver::AllIn(const Model& model) { return model.Derived<ModelSavers>().savers; }

const Saver* Saver::Of(const Program& program) {
  const auto& all = program.model().Derived<ModelSavers>();
  const auto found = all.positions.find(&program);
  return found == all.positions.end() ? nullptr : &all.savers[found->second];
}

}  // namespace modellint
