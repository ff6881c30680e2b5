#pragma once

#include <string_view>

#include <google/protobuf/message.h>

namespace modellint {

// Does what MergeAtDepth does, to a message on an arena, but equal attrs of nodes that hold one plain value, such as
// `T: DT_FLOAT`, become one message. They are a quarter of a large graph's memory. So never point At() a node's attr or
// its value: use AttrValuePlace.
bool MergeSharingAttrs(std::string_view fields, int depth, google::protobuf::Message& message);

}  // namespace modellint
