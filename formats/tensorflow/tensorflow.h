#pragma once

#include <memory>
#include <string>

#include "model/format.h"
#include "model/model.h"

namespace modellint {

// SavedModels, checkpoints, graphs and bare messages, the converter's flags among them.
extern const Format kTensorFlowFormat;

// One protobuf file, read as `type` or else by its content. Null if it is no model.
std::unique_ptr<Model> LoadMessageFile(const Tree& tree, const std::string& path,
                                       const google::protobuf::Descriptor* type = nullptr);

}  // namespace modellint
