#include "rules/custom/view_messages.h"

#include <algorithm>
#include <string>
#include <vector>

#include "model/graph_summary.h"
#include "proto/view.pb.h"

namespace modellint {
namespace {

template <typename Port>
Port PortMessage(const PortSpec& port) {
  Port message;
  message.set_name(port.key);
  const bool is_composite = port.spec.encoding == TensorSpec::Encoding::kComposite;
  message.set_dtype(is_composite ? std::string(kCompositeName) : TypeName(port.spec.dtype));
  for (const int64_t size : port.spec.shape.dims()) message.add_shape(std::max(size, Shape::kUnknown));
  message.set_unknown_rank(!port.spec.shape.has_rank());
  return message;
}

::model::Signature SignatureMessage(const SignatureSpec& signature) {
  ::model::Signature message;
  message.set_name(signature.name);
  for (const PortSpec& port : signature.inputs.ports) {
    auto* entry = message.add_inputs();
    entry->set_key(port.key);
    *entry->mutable_value() = PortMessage<::model::Input>(port);
  }
  for (const PortSpec& port : signature.outputs.ports) {
    auto* entry = message.add_outputs();
    entry->set_key(port.key);
    *entry->mutable_value() = PortMessage<::model::Output>(port);
  }
  return message;
}

::model::Graph GraphMessage(const GraphSummary& graph) {
  ::model::Graph message;
  for (const std::string& tag : graph.tags) message.add_tags(tag);
  for (const SignatureSpec& signature : graph.signatures) {
    auto* entry = message.add_signatures();
    entry->set_key(signature.name);
    *entry->mutable_value() = SignatureMessage(signature);
  }
  for (const OpUse& use : graph.ops) {
    auto* entry = message.add_ops();
    entry->set_key(use.op);
    entry->set_value(use.count);
  }
  message.set_nodes(graph.nodes);
  return message;
}

class ViewWalker {
 public:
  ViewWalker(const Model& model, const MessageVisitor& visit) : model_(model), visit_(visit) {}

  void VisitTensor(const TensorEntry& tensor) const {
    if (tensor.is_bookkeeping) return;
    ::model::Tensor message;
    message.set_name(tensor.name);
    message.set_dtype(TypeName(tensor.dtype));
    for (const int64_t size : tensor.shape.dims()) message.add_shape(size);
    message.set_elements(tensor.shape.Elements().value_or(0));
    message.set_bytes(tensor.bytes);
    message.set_variable(tensor.Label());
    message.set_optimizer_state(tensor.role == TensorRole::kOptimizer);
    Visit(message, tensor.variable.empty() ? tensor.name : tensor.variable, tensor.place);
  }

  void VisitGraph(const GraphSummary& graph, const google::protobuf::Descriptor* wanted) const {
    if (wanted == ::model::Graph::descriptor()) {
      std::string tags;
      for (const std::string& tag : graph.tags) tags += (tags.empty() ? "" : ",") + tag;
      return Visit(GraphMessage(graph), tags, graph.place);
    }
    if (wanted == ::model::Input::descriptor()) VisitPorts<::model::Input>(graph.placeholders);
    for (const SignatureSpec& signature : graph.signatures) {
      if (wanted == ::model::Input::descriptor()) {
        VisitPorts<::model::Input>(signature.inputs.ports);
      } else if (wanted == ::model::Output::descriptor()) {
        VisitPorts<::model::Output>(signature.outputs.ports);
      } else {
        Visit(SignatureMessage(signature), signature.name, signature.inputs.place);
      }
    }
  }

 private:
  template <typename Port>
  void VisitPorts(const std::vector<PortSpec>& ports) const {
    for (const PortSpec& port : ports) Visit(PortMessage<Port>(port), port.key, port.shape_place);
  }

  // The fields of the view are not those of the file, so a finding keeps only the file and the line.
  void Visit(const google::protobuf::Message& message, std::string_view name, const Place& place) const {
    const std::function<Place()> where = [&] {
      return InFile(place.file.empty() ? model_.source().file : place.file, place.line, place.column);
    };
    visit_({message, name, where});
  }

  const Model& model_;
  const MessageVisitor& visit_;
};

}  // namespace

bool IsViewType(const google::protobuf::Descriptor& type) {
  return type.file() == ::model::Tensor::descriptor()->file();
}

Status ForEachViewMessage(const Model& model, const ServedParts* served, const google::protobuf::Descriptor& wanted,
                          const MessageVisitor& visit) {
  const ViewWalker walker(model, visit);
  if (&wanted == ::model::Tensor::descriptor()) {
    model.ForEachTensor(TensorChoice::kAll, [&](const TensorEntry& tensor) {
      if (served == nullptr || served->has_tensor(tensor)) walker.VisitTensor(tensor);
    });
    return {};
  }
  const std::vector<GraphSummary>& graphs = served != nullptr ? served->graphs : model.Graphs();
  if (graphs.empty()) return Fail("it has no graph");
  for (const GraphSummary& graph : graphs) walker.VisitGraph(graph, &wanted);
  const bool has_wanted = std::ranges::any_of(graphs, [&](const GraphSummary& graph) {
    return !graph.signatures.empty() || &wanted == ::model::Graph::descriptor() ||
           (&wanted == ::model::Input::descriptor() && !graph.placeholders.empty());
  });
  return has_wanted ? Status() : Fail("it has no signatures");
}

}  // namespace modellint
