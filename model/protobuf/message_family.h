#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

namespace modellint {

// See MergeAtDepth.
using MergeFields = bool (*)(std::string_view fields, int depth, google::protobuf::Message& message);

// What a format tells the parser about its messages, beyond their schemas.
struct MessageFamily {
  // The bytes field whose large values stay in the file. A function, since descriptors are slow to build.
  const google::protobuf::FieldDescriptor* (*payload_field)();
  int payload_number;  // That field's.
  // A payload is parsed after all if this integer field of its message comes before it with this value.
  int parsed_if_field;
  uint64_t parsed_if_value;
  // Whether the message is from a writer newer than the schemas, so that unknown names in its text are no fault.
  bool (*is_newer_than_schema)(const google::protobuf::Message& root);
  // False for proto2, whose strings may hold any bytes.
  bool (*has_utf8_strings)(const google::protobuf::Descriptor& root);
  // For schemas that leave parts out: overwrites those in a text with blanks. May be null.
  void (*blank_unread_parts)(std::string& text, const google::protobuf::Descriptor& root) = nullptr;
  // For ParseInPieces. May be null.
  MergeFields merge_entries = nullptr;
};

}  // namespace modellint
