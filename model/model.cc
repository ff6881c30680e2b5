#include "model/model.h"

#include <utility>

#include "base/path.h"
#include "formats/converter/shell/converter_command.h"
#include "formats/tensorflow/graph/op_registry.h"
#include "formats/tensorflow/read_document.h"
#include "proto/meta_graph.pb.h"
#include "proto/model_flags.pb.h"

namespace modellint {
namespace {

bool HasProtobufFile(const ModelSource& source) {
  switch (source.kind) {
    case ModelKind::kSavedModel:
      return NameOf(source.file).starts_with("saved_model.pb");
    case ModelKind::kCheckpoint:
      return source.file.ends_with(".meta");
    case ModelKind::kConverterCommand:
    case ModelKind::kTflite:
      return false;
    default:
      return true;
  }
}

ModelKind KindOfDocument(const Document& document) {
  if (document.As<tensorflow::GraphDef>() != nullptr) return ModelKind::kGraph;
  if (document.As<tensorflow::MetaGraphDef>() != nullptr) return ModelKind::kMetaGraph;
  const bool is_flags =
      document.As<tflite::ModelFlags>() != nullptr || document.As<tflite::ArraysExtraInfo>() != nullptr;
  return is_flags ? ModelKind::kConverterFlags : ModelKind::kMessage;
}

}  // namespace

Model::Model(ModelSource source, ModelOptions options) : source_(std::move(source)), options_(std::move(options)) {}

Model::~Model() {
  while (!derived_.empty()) derived_.pop_back();
}

std::unique_ptr<Model> Model::Load(const ModelSource& source, ModelOptions options) {
  if (source.kind == ModelKind::kConverterCommand && !HoldsConverterCommand(source.file)) return nullptr;
  std::unique_ptr<Model> model(new Model(source, std::move(options)));
  if (!HasProtobufFile(source)) return model;

  DocumentOrFault document = ReadDocument(source, OpRegistry::Newest().graph_version());
  if (!document) {
    model->file_fault_ = document.error();
    return model;
  }
  if (*document == nullptr) return source.kind == ModelKind::kCheckpoint ? std::move(model) : nullptr;
  model->document_ = std::move(*document);
  if (source.kind == ModelKind::kMessage) model->source_.kind = KindOfDocument(*model->document_);
  return model;
}

const OpRegistry& Model::ops() const { return options_.target != nullptr ? *options_.target : OpRegistry::Newest(); }

}  // namespace modellint
