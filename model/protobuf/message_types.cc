#include "model/protobuf/message_types.h"

#include <array>
#include <string>

#include "model/protobuf/protobuf_compat.h"
#include "proto/checkpoint.pb.h"
#include "proto/collections.pb.h"
#include "proto/meta_graph.pb.h"
#include "proto/model_flags.pb.h"

namespace modellint {

const std::vector<const google::protobuf::Descriptor*>& AllMessageTypes() {
  static const auto types = [] {
    // One message of each file.
    const std::array samples = {
        tensorflow::TensorProto::descriptor(),      tensorflow::GraphDef::descriptor(),
        tensorflow::VariableDef::descriptor(),      tensorflow::BundleEntryProto::descriptor(),
        tensorflow::SavedObjectGraph::descriptor(), tensorflow::MetaGraphDef::descriptor(),
        tensorflow::CondContextDef::descriptor(),   tflite::ModelFlags::descriptor(),
    };
    std::vector<const google::protobuf::Descriptor*> all;
    for (const auto* sample : samples) {
      for (int i = 0; i < sample->file()->message_type_count(); ++i) all.push_back(sample->file()->message_type(i));
    }
    for (size_t outer = 0; outer < all.size(); ++outer) {
      for (int i = 0; i < all[outer]->nested_type_count(); ++i) all.push_back(all[outer]->nested_type(i));
    }
    return all;
  }();
  return types;
}

const google::protobuf::Descriptor* FindMessageType(std::string_view name) {
  constexpr std::string_view kOldPackage = "toco.";
  if (name.starts_with('.')) name.remove_prefix(1);
  const std::string wanted =
      name.starts_with(kOldPackage) ? "tflite." + std::string(name.substr(kOldPackage.size())) : std::string(name);
  for (const auto* type : AllMessageTypes()) {
    const std::string_view full_name = View(type->full_name());
    if (full_name == wanted || full_name.substr(full_name.find('.') + 1) == wanted) return type;
  }
  return nullptr;
}

const google::protobuf::Message& PrototypeOf(const google::protobuf::Descriptor& type) {
  return *google::protobuf::MessageFactory::generated_factory()->GetPrototype(&type);
}

}  // namespace modellint
