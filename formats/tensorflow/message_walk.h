#pragma once

#include <span>
#include <string_view>

#include "model/model.h"

namespace modellint {

// How deep an Any inside an Any, or in a collection, is still unpacked. Each level copies its bytes.
inline constexpr int kMaxPackedDepth = 4;

// Visits each message of one type in a model: in its protobuf file, in collections and Any fields that hold it as
// bytes, in its checkpoint's index and object graph, and in a SavedModel's fingerprint.
void WalkMessages(const Model& model, const google::protobuf::Descriptor& wanted, const MessageVisitor& visit);

struct NamedMessage {
  const google::protobuf::Message* message;
  std::string_view name;
};

// The same for just these messages of the model's document, and what they hold.
void WalkMessagesIn(const Model& model, std::span<const NamedMessage> roots, const google::protobuf::Descriptor& wanted,
                    const MessageVisitor& visit);

}  // namespace modellint
