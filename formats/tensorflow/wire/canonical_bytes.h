#pragma once

#include <span>
#include <string>
#include <string_view>

#include <google/protobuf/message.h>

// Protobuf's deterministic serialisation, which writes each map in the order of its keys. Our schemas hold maps as
// lists, so libprotobuf cannot do it for us.
namespace modellint {

// Sorts the maps of a serialised SavedModel, or of a message that one can hold, in place, at every depth. False if the
// bytes are malformed.
bool SortMapEntries(std::string_view type, std::span<char> bytes);

std::string CanonicalBytes(const google::protobuf::Message& message);

}  // namespace modellint
