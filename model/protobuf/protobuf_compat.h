#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <google/protobuf/arena.h>
#include <google/protobuf/message.h>

// All that differs between the protobuf releases we build with.
namespace modellint {

// Descriptors' names are strings in some releases and views in others.
template <typename Name>
std::string_view View(const Name& name) {
  return {name.data(), name.size()};
}

// Keeps protobuf from writing to standard error about the input it refuses. Call once, before any thread starts.
void SilenceProtobufLog();

// Parses binary bytes of any size; more than protobuf can take is a failure.
bool ParseBinary(std::string_view bytes, google::protobuf::Message& message);

// The first error of a text parse, at protobuf's position: from 0, in bytes, with tab stops of 8.
struct TextParseError {
  int line = 0;
  int column = 0;
  std::string message;
};

// Limits the nesting, which protobuf does not do by itself.
bool ParseText(std::string_view text, google::protobuf::Message& message, TextParseError& error);

}  // namespace modellint
