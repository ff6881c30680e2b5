#pragma once

#include <string_view>

#include "model/model_source.h"

namespace modellint {

// What `Model::kind()` can be for TensorFlow's files.
struct ModelKind {
  static constexpr std::string_view kSavedModel = "saved_model";
  static constexpr std::string_view kCheckpoint = "checkpoint";  // With its .meta, if it has one.
  static constexpr std::string_view kMetaGraph = "meta_graph";   // Without a checkpoint.
  static constexpr std::string_view kCheckpointState = "checkpoint_state";
  static constexpr std::string_view kGraph = "graph";
  static constexpr std::string_view kConverterFlags = "converter_flags";  // A ModelFlags or ArraysExtraInfo message.
};

}  // namespace modellint
