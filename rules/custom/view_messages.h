#pragma once

#include <google/protobuf/descriptor.h>

#include "base/result.h"
#include "model/model.h"
#include "model/served_parts.h"

// The neutral view of a model, as the messages of proto/view.proto.
namespace modellint {

bool IsViewType(const google::protobuf::Descriptor& type);

// Fails, with the reason, on a model that has no such part at all. `served` is null for the whole model.
Status ForEachViewMessage(const Model& model, const ServedParts* served, const google::protobuf::Descriptor& wanted,
                          const MessageVisitor& visit);

}  // namespace modellint
