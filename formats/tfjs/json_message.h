#pragma once

#include <google/protobuf/message.h>

#include "formats/json/json.h"

namespace modellint {

// Fills a message from protobuf's JSON form. Protobuf's own reader will not do: our schemas spell maps as lists of
// entries, and TensorFlow.js passes over what it does not understand, as this does.
void MergeJsonIntoMessage(const Json& json, google::protobuf::Message& message);

}  // namespace modellint
