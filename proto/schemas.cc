#include "proto/schemas.h"

#include "proto/checkpoint.pb.h"
#include "proto/collections.pb.h"
#include "proto/meta_graph.pb.h"
#include "proto/model_flags.pb.h"
#include "proto/server_config.pb.h"
#include "proto/triton.pb.h"
#include "proto/variable.pb.h"
#include "proto/view.pb.h"

namespace modellint {

// Each by one of its messages, which also makes the linker keep it.
std::vector<const google::protobuf::FileDescriptor*> SchemaFiles() {
  return {
      tensorflow::TensorProto::descriptor()->file(),          tensorflow::GraphDef::descriptor()->file(),
      tensorflow::VariableDef::descriptor()->file(),          tensorflow::BundleEntryProto::descriptor()->file(),
      tensorflow::SavedObjectGraph::descriptor()->file(),     tensorflow::MetaGraphDef::descriptor()->file(),
      tensorflow::CondContextDef::descriptor()->file(),       tflite::ModelFlags::descriptor()->file(),
      tensorflow::serving::ModelConfig::descriptor()->file(), inference::ModelConfig::descriptor()->file(),
  };
}

std::vector<const google::protobuf::Descriptor*> ViewTypes() {
  return {model::Tensor::descriptor(), model::Input::descriptor(), model::Output::descriptor(),
          model::Signature::descriptor(), model::Graph::descriptor()};
}

std::string WithCurrentPackage(std::string_view message_name) {
  constexpr std::string_view kOldPackage = "toco.";
  if (!message_name.starts_with(kOldPackage)) return std::string(message_name);
  return "tflite." + std::string(message_name.substr(kOldPackage.size()));
}

}  // namespace modellint
