#include "formats/tensorflow/graph/other_runtimes.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "base/path.h"
#include "base/wildcard.h"
#include "formats/tensorflow/graph/attr_check.h"
#include "formats/tensorflow/graph/releases.h"
#include "formats/tensorflow/tensorflow.h"
#include "model/protobuf/map_entries.h"

namespace modellint {
namespace {

using NodeNames = std::unordered_set<std::string_view>;

NodeNames NamesOfNodes(const tensorflow::GraphDef& graph) {
  NodeNames names;
  for (const tensorflow::NodeDef& node : graph.node()) names.insert(node.name());
  return names;
}

// OpenCV drops control inputs.
NodeNames AbsentInputsOf(const tensorflow::GraphDef& graph) {
  const NodeNames present = NamesOfNodes(graph);
  NodeNames absent;
  for (const tensorflow::NodeDef& node : graph.node()) {
    for (const std::string& input : node.input()) {
      if (!input.starts_with('^') && !present.contains(NodeNameOf(input))) absent.insert(NodeNameOf(input));
    }
  }
  return absent;
}

std::string SameStemAs(const std::string& path) {
  return path.substr(0, path.size() - ExtensionOf(path).size()) + ".pb";
}

// The likeliest first, and only a few, since each one is parsed.
std::vector<std::string> FrozenGraphsBeside(const Model& model) {
  constexpr size_t kMostCandidates = 8;
  const std::string folder = FolderOf(model.path());
  std::vector<std::string> paths;
  for (const FolderEntry& entry : model.tree().EntriesOf(folder)) {
    if (entry.type != EntryType::kFile || ExtensionOf(entry.name) != ".pb") continue;
    std::string path = JoinPath(folder, entry.name);
    if (path != model.path() && !model.IsOutside(path)) paths.push_back(std::move(path));
  }
  std::stable_partition(paths.begin(), paths.end(),
                        [&](const std::string& path) { return path == SameStemAs(model.path()); });
  paths.resize(std::min(paths.size(), kMostCandidates));
  return paths;
}

struct OpenCvSigns {
  OpenCvSigns(const Model& model, const tensorflow::GraphDef& graph) {
    for (const tensorflow::NodeDef& node : graph.node()) {
      has_constants = has_constants || node.op() == "Const";
      has_bare_input = has_bare_input || (node.op() == "Placeholder" && node.attr().empty());
      const tensorflow::OpDef* op = TargetOps(model).Find(node.op());
      const bool is_typed = Lookup(node.attr(), "T") != nullptr;
      if (op == nullptr) {
        has_own_layer = has_own_layer || (!is_typed && IsOpenCvLayer(model, node.op()));
      } else if (is_typed) {
        ++typed;
      } else if (const auto* type = FindAttrDef(*op, "T"); type != nullptr && !type->has_default_value()) {
        ++untyped;
      }
    }
  }

  static bool IsOpenCvLayer(const Model& model, const std::string& op) {
    return MatchesWildcards("PriorBox DetectionOutput Flatten L2Normalize", op) &&
           !MatchesAny(model.options().extra_ops, op);
  }

  size_t typed = 0;
  size_t untyped = 0;
  bool has_own_layer = false;
  bool has_constants = false;
  bool has_bare_input = false;
};

// Each sign alone could be damage to a graph for TensorFlow, so it takes two, or the word of the config.
bool ShowsSignsOfOpenCv(const Model& model) {
  const auto* graph = model.As<tensorflow::GraphDef>();
  if (graph == nullptr || !model.document()->text() || !graph->library().function().empty()) return false;
  const OpenCvSigns signs(model, *graph);
  // Layers that were added by hand may have a type.
  constexpr size_t kUntypedPerTyped = 4;
  const bool lost_types = signs.untyped > kUntypedPerTyped * signs.typed;
  if (model.options().runtime == TargetRuntime::kOpenCv && (signs.has_own_layer || lost_types)) return true;
  if (signs.has_own_layer) return lost_types || graph->versions().producer() == 0;
  if (!lost_types && signs.has_constants) return false;
  const size_t absent = AbsentInputsOf(*graph).size();
  if (lost_types && absent > 0) return true;
  if (!lost_types && absent < 2) return false;
  const auto& twin = model.Derived<FrozenTwin>();
  return !twin.path.empty() && twin.lacks.empty() && (!lost_types || signs.untyped > 1 || signs.has_bare_input);
}

struct OpenCvVerdict {
  explicit OpenCvVerdict(const Model& model) : holds(ShowsSignsOfOpenCv(model)) {}
  bool holds;
};

// The converter empties every `tensor_content`, which tells its output from its input in the same folder.
bool ShowsSignsOfTensorFlowJs(const Model& model) {
  const auto* graph = model.As<tensorflow::GraphDef>();
  if (graph == nullptr) return false;
  if (NameOf(model.path()) != "tensorflowjs_model.pb" &&
      !model.tree().IsFile(JoinPath(FolderOf(model.path()), kTensorFlowJsManifest))) {
    return false;
  }
  bool has_empty_constant = false;
  for (const tensorflow::NodeDef& node : graph->node()) {
    const tensorflow::AttrValue* value = node.op() == "Const" ? Lookup(node.attr(), "value") : nullptr;
    if (value == nullptr || !value->has_tensor()) continue;
    if (ContentOf(*model.document(), value->tensor()).size > 0) return false;
    has_empty_constant = has_empty_constant || StoresNoValues(*model.document(), value->tensor());
  }
  return has_empty_constant;
}

struct TensorFlowJsVerdict {
  explicit TensorFlowJsVerdict(const Model& model) : holds(ShowsSignsOfTensorFlowJs(model)) {}
  bool holds;
};

}  // namespace

bool IsOpenCvGraph(const Model& model) { return model.Derived<OpenCvVerdict>().holds; }

FrozenTwin::FrozenTwin(const Model& model) {
  const tensorflow::GraphDef& text = *model.As<tensorflow::GraphDef>();
  const NodeNames own = NamesOfNodes(text);
  const NodeNames absent = AbsentInputsOf(text);
  size_t most_shared = (own.size() + absent.size()) / 2;
  for (const std::string& candidate : FrozenGraphsBeside(model)) {
    const std::unique_ptr<Model> frozen = LoadMessageFile(model.tree(), candidate);
    const auto* graph = frozen ? frozen->As<tensorflow::GraphDef>() : nullptr;
    if (graph == nullptr) continue;
    const NodeNames stored = NamesOfNodes(*graph);
    const auto is_stored = [&](std::string_view name) { return stored.contains(name); };
    const auto shared =
        static_cast<size_t>(std::ranges::count_if(own, is_stored) + std::ranges::count_if(absent, is_stored));
    const bool is_whole = !absent.empty() && std::ranges::all_of(absent, is_stored);
    if (!is_whole && shared <= most_shared) continue;
    most_shared = shared;
    path = candidate;
    has_same_stem = candidate == SameStemAs(model.path());
    lacks = absent;
    std::erase_if(lacks, is_stored);
    if (lacks.empty()) return;
  }
}

bool IsTensorFlowJsGraph(const Model& model) { return model.Derived<TensorFlowJsVerdict>().holds; }

bool StoresNoValues(const Document& document, const tensorflow::TensorProto& tensor) {
  const int listed = tensor.float_val_size() + tensor.double_val_size() + tensor.half_val_size() +
                     tensor.int_val_size() + tensor.int64_val_size() + tensor.bool_val_size() +
                     tensor.string_val_size();
  return listed == 0 && ContentOf(document, tensor).size == 0 && Shape(tensor.tensor_shape()).Elements() > 0;
}

}  // namespace modellint
