#include "formats/tensorflow/restore/other_weights.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "base/path.h"
#include "base/text.h"
#include "formats/formats.h"
#include "formats/tensorflow/tensorflow.h"
#include "model/discovery.h"
#include "model/file_evidence.h"

namespace modellint {
namespace {

// `hidden/kernel`, also for the `hidden/hidden/kernel:0` of Keras 2. Empty if the key is its only name.
std::string_view VariableNameOf(const TensorEntry& tensor) {
  const std::string_view key = tensor.name;
  if (!tensor.variable.empty() || !key.ends_with(":0")) return tensor.variable;
  return key.substr(0, key.size() - 2).substr(key.find('/') + 1);
}

// A tensor is listed under its key, and under its variable's name where that is no key.
void ListWeightsOf(const Model& model, OtherWeights& weights) {
  StoredCheckpoint& stored = weights.stored;
  stored.file_faults = model.WhyIncomplete();
  std::vector<StoredTensor> by_variable;
  model.ForEachTensor(TensorChoice::kWeights, [&](const TensorEntry& tensor) {
    if (tensor.is_bookkeeping) return;
    stored.tensors.push_back({.name = stored.Keep(tensor.name),
                              .dims = stored.Keep<int64_t>(tensor.shape.dims()),
                              .size = tensor.bytes,
                              .dtype = tensor.dtype});
    const std::string_view variable = stored.Keep(VariableNameOf(tensor));
    if (!variable.empty()) by_variable.emplace_back(stored.tensors.back()).name = variable;
    if (tensor.role == TensorRole::kParameter) weights.parameters.push_back({stored.tensors.back().name, variable});
  });
  stored.tensors.insert(stored.tensors.end(), by_variable.begin(), by_variable.end());
  std::ranges::stable_sort(stored.tensors, {}, &StoredTensor::name);
}

}  // namespace

std::optional<OtherWeights> ListOtherWeights(const Tree& tree, const std::string& path, ReadDepth depth) {
  if (!tree.Exists(path) || tree.Exists(path + ".index")) return std::nullopt;
  OtherWeights weights;
  StoredCheckpoint& stored = weights.stored;
  stored.tree = &tree;
  stored.format = StoredCheckpoint::Format::kV2;
  stored.prefix = path;
  stored.files = {path};
  if (auto closed = tree.IsFolder(path) ? ExplainClosedFolder(tree, JoinPath(path, "model")) : std::nullopt) {
    stored.file_faults.push_back(std::move(*closed));
    return weights;
  }
  const Result<Discovery> found = Discover(tree, Formats(), {&path, 1});
  const auto is_tensorflow = [](const ModelSource& source) { return source.format == &kTensorFlowFormat; };
  if (!found || found->models.empty() || std::ranges::any_of(found->models, is_tensorflow)) return std::nullopt;

  const ModelSource& source = found->models.front();
  stored.prefix = source.path;
  stored.files = {source.file};
  if (found->models.size() > 1) {
    std::vector<std::string_view> paths;
    for (const ModelSource& model : found->models) paths.push_back(model.path);
    FileFault fault =
        MakeFileFault(FileFault::Kind::kUnreadable, path,
                      fmt::format("holds {} models to restore from: {}", paths.size(), QuotedList(paths)));
    fault.fault.place = InFile(source.file);
    fault.fault.help = "name one of them";
    stored.file_faults.push_back(std::move(fault));
    return weights;
  }
  const std::unique_ptr<Model> model = Model::Load(source, {.depth = std::min(depth, ReadDepth::kChecksums)});
  if (model == nullptr) return std::nullopt;
  ListWeightsOf(*model, weights);
  return weights;
}

}  // namespace modellint
