#include "formats/tfjs/graph.h"

#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/wildcard.h"
#include "formats/tfjs/json_message.h"
#include "formats/tfjs/known_names.h"
#include "proto/meta_graph.pb.h"

namespace modellint {
namespace {

// Nothing is parsed as protobuf, so no value is left in the file.
constexpr MessageFamily kJsonGraphFamily = {
    .payload_field = []() -> const google::protobuf::FieldDescriptor* { return nullptr; },
    .payload_number = 0,
    .parsed_if_field = 0,
    .parsed_if_value = 0,
    .is_newer_than_schema = nullptr,
    .has_utf8_strings = nullptr,
};

std::string_view TfjsNodeOf(std::string_view input) {
  if (input.starts_with('^')) input.remove_prefix(1);
  return input.substr(0, input.find(':'));
}

const tensorflow::AttrValue& TfjsAttrOf(const tensorflow::NodeDef& node, std::string_view key) {
  const auto found = std::ranges::find(node.attr(), key, &tensorflow::NodeDef::AttrEntry::key);
  return found != node.attr().end() ? found->value() : tensorflow::AttrValue::default_instance();
}

// The loader never looks at a constant's own attr. Shape inference would take one without values for zeros, so that one
// is left without the attr, and unknown.
void FillConstant(const TfjsWeight* weight, tensorflow::NodeDef& node) {
  auto& attrs = *node.mutable_attr();
  const auto value = std::ranges::find(attrs, "value", &tensorflow::NodeDef::AttrEntry::key);
  if (value != attrs.end()) attrs.erase(value);
  if (weight == nullptr) return;
  constexpr uint64_t kMostFilledBytes = 1024;
  const TensorContent& content = weight->content;
  const bool is_plain = content.file != nullptr && !weight->is_quantized && weight->dtype != tensorflow::DT_STRING;
  const Result<std::string> bytes =
      is_plain && content.size <= kMostFilledBytes ? content.file->Read(content.offset, content.size) : Error{};
  const DataType declared = TfjsAttrOf(node, "dtype").type();
  if (!bytes && (declared != tensorflow::DT_FLOAT || weight->shape.Elements() < 2)) return;

  tensorflow::NodeDef::AttrEntry& entry = *node.add_attr();
  entry.set_key("value");
  tensorflow::TensorProto& tensor = *entry.mutable_value()->mutable_tensor();
  tensor.set_dtype(bytes ? weight->dtype : declared);
  for (const int64_t size : weight->shape.dims()) tensor.mutable_tensor_shape()->add_dim()->set_size(size);
  if (bytes) tensor.set_tensor_content(*bytes);
}

// The loader silently keeps the last node of each name.
void DropReplacedNodes(tensorflow::GraphDef& graph, ReaderFaults& faults) {
  std::unordered_map<std::string_view, const tensorflow::NodeDef*> last;
  for (const tensorflow::NodeDef& node : graph.node()) last[node.name()] = &node;
  auto& nodes = *graph.mutable_node();
  int kept = 0;
  for (int i = 0; i < nodes.size(); ++i) {
    const tensorflow::NodeDef& winner = *last[nodes.Get(i).name()];
    if (&winner == &nodes.Get(i)) {
      nodes.SwapElements(kept++, i);
    } else {
      faults.Add("graph/duplicate-node",
                 {At(winner).Field("name"), winner.name(),
                  fmt::format("node '{}' takes the place of an earlier one of that name", winner.name())},
                 Severity::kWarning);
    }
  }
  nodes.DeleteSubrange(kept, nodes.size() - kept);
}

class TfjsGraphReader {
 public:
  TfjsGraphReader(tensorflow::MetaGraphDef& meta_graph, ReaderFaults& faults)
      : meta_graph_(meta_graph), graph_(*meta_graph.mutable_graph_def()), faults_(faults) {
    for (const tensorflow::NodeDef& node : graph_.node()) {
      names_.insert(node.name());
      for (const std::string& input : node.input()) read_.insert(TfjsNodeOf(input));
    }
  }

  void ReadSignature(const Json& model) {
    const Json& older = MemberOf(MemberOf(model, "userDefinedMetadata"), "signature");
    auto& entry = *meta_graph_.add_signature_def();
    entry.set_key("serving_default");
    tensorflow::SignatureDef& signature = *entry.mutable_value();
    MergeJsonIntoMessage(older.is_null() ? MemberOf(model, "signature") : older, signature);

    // The converter lists the variables that it froze among the inputs, and the loader passes over them.
    auto& inputs = *signature.mutable_inputs();
    const auto is_gone = [&](const auto& input) { return !names_.contains(TfjsNodeOf(input.value().name())); };
    inputs.erase(std::remove_if(inputs.begin(), inputs.end(), is_gone), inputs.end());
    for (const auto& output : signature.outputs()) {
      if (!is_gone(output)) continue;
      faults_.Add("signature/dangling-tensor",
                  {At(output.value()).Field("name"), output.key(),
                   fmt::format("output '{}' names '{}', which is not in the graph, so the model does not return it",
                               output.key(), output.value().name())},
                  Severity::kWarning);
    }
    AddDefaultPorts(signature);
  }

  void FillConstants(const TfjsManifest* manifest) {
    std::unordered_map<std::string_view, const TfjsWeight*> weights;
    if (manifest != nullptr) {
      for (const TfjsWeight& weight : manifest->weights) weights[weight.name] = &weight;
    }
    const auto many = std::make_shared<const SharedCause>(SharedCause{[](size_t count, const std::string& names) {
      return fmt::format("{} constants have no weight in the manifest: {}", count, names);
    }});
    const std::unordered_set<std::string_view> used = NodesWhoseValueIsRead();
    for (tensorflow::NodeDef& node : *graph_.mutable_node()) {
      if (node.op() != "Const") continue;
      const TfjsWeight* weight = weights[node.name()];
      FillConstant(weight, node);
      if (manifest == nullptr || weight != nullptr || !used.contains(node.name())) continue;
      faults_.Add("tfjs/weights-mismatch",
                  {.place = At(node).Field("name"),
                   .subject = node.name(),
                   .message = fmt::format("constant '{}' has no weight in the manifest", node.name()),
                   .cause = many});
    }
    if (!graph_.has_library()) return;
    for (tensorflow::FunctionDef& function : *graph_.mutable_library()->mutable_function()) {
      for (tensorflow::NodeDef& node : *function.mutable_node_def()) {
        if (node.op() == "Const") FillConstant(weights[node.name()], node);
      }
    }
  }

  void ReportUnknownOps(const ModelOptions& options) {
    std::map<std::string_view, const tensorflow::NodeDef*> first_users;
    for (const tensorflow::NodeDef& node : graph_.node()) first_users.emplace(node.op(), &node);
    for (const tensorflow::FunctionDef& function : graph_.library().function()) {
      for (const tensorflow::NodeDef& node : function.node_def()) first_users.emplace(node.op(), &node);
    }
    for (const auto& [op, node] : first_users) {
      if (MatchesWildcards(kTfjsOps, op) || MatchesAny(options.extra_ops, op)) continue;
      faults_.Add("tfjs/unknown-op",
                  {At(*node).Field("op"), std::string(op),
                   fmt::format("node '{}' uses op '{}', which {} does not have", node->name(), op, kTfjsRelease)});
    }
  }

 private:
  std::unordered_set<std::string_view> NodesWhoseValueIsRead() const {
    std::unordered_set<std::string_view> used;
    for (const tensorflow::NodeDef& node : graph_.node()) {
      for (const std::string& input : node.input()) {
        if (!input.starts_with('^')) used.insert(TfjsNodeOf(input));
      }
    }
    return used;
  }

  // Where the signature is silent, the loader takes the placeholders, and the nodes that nothing reads.
  void AddDefaultPorts(tensorflow::SignatureDef& signature) const {
    const bool lacks_inputs = signature.inputs().empty();
    const bool lacks_outputs = signature.outputs().empty();
    const auto add = [](auto& port, const tensorflow::NodeDef& node) -> tensorflow::TensorInfo& {
      port.set_key(node.name());
      port.mutable_value()->set_name(node.name() + ":0");
      port.mutable_value()->set_dtype(TfjsAttrOf(node, node.op().starts_with("Placeholder") ? "dtype" : "T").type());
      return *port.mutable_value();
    };
    for (const tensorflow::NodeDef& node : graph_.node()) {
      if (lacks_inputs && node.op().starts_with("Placeholder")) {
        tensorflow::TensorInfo& input = add(*signature.add_inputs(), node);
        if (const auto& shape = TfjsAttrOf(node, "shape"); shape.has_shape())
          *input.mutable_tensor_shape() = shape.shape();
      } else if (lacks_outputs && !read_.contains(node.name()) && node.op() != "Const" && node.op() != "NoOp") {
        add(*signature.add_outputs(), node);
      }
    }
  }

  tensorflow::MetaGraphDef& meta_graph_;
  tensorflow::GraphDef& graph_;
  ReaderFaults& faults_;
  std::unordered_set<std::string_view> names_;
  std::unordered_set<std::string_view> read_;
};

}  // namespace

std::unique_ptr<Document> ReadTfjsGraph(const Json& model, const TfjsManifest* manifest, File file,
                                        const ModelOptions& options, ReaderFaults& faults) {
  const Json& topology = MemberOf(model, "modelTopology");
  const Json& nodes = MemberOf(topology, "node");
  const auto is_node = [](const Json& node) {
    return !StringAt(node, "name").empty() && !StringAt(node, "op").empty();
  };
  if (!nodes.is_array() || !std::ranges::all_of(nodes, is_node)) {
    faults.Obstruct("tfjs/bad-model",
                    {InFile(file.path()), "node", "the graph has no list of nodes, each with 'name' and 'op'"});
    return nullptr;
  }
  if (MemberOf(topology, "versions").is_null()) {
    faults.Add("tfjs/bad-model",
               {InFile(file.path()), "versions", "the graph has no 'versions', which the loader reads",
                "add `\"versions\": {}` to 'modelTopology'"});
  }
  auto arena = std::make_unique<google::protobuf::Arena>();
  auto* meta_graph = tensorflow::MetaGraphDef::default_instance().New(arena.get());
  MergeJsonIntoMessage(topology, *meta_graph->mutable_graph_def());
  meta_graph->mutable_meta_info_def()->set_tensorflow_version(std::string(StringAt(model, "generatedBy")));

  DropReplacedNodes(*meta_graph->mutable_graph_def(), faults);
  TfjsGraphReader reader(*meta_graph, faults);
  reader.ReadSignature(model);
  reader.FillConstants(manifest);
  reader.ReportUnknownOps(options);
  return std::make_unique<Document>(Document::Parts{
      .file = std::move(file), .family = kJsonGraphFamily, .arena = std::move(arena), .root = meta_graph});
}

// Not those on attrs and types: the converter fuses ops and narrows int64, and the loader checks neither.
bool JudgesTfjsGraph(std::string_view rule_id) {
  return MatchesWildcards(
      "file/* weights/* policy/* breaking/* security/outside-link graph/dangling-input "
      "graph/cycle "
      "function/undefined shape/operand-mismatch",
      rule_id);
}

}  // namespace modellint
