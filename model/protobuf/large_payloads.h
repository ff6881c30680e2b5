#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <google/protobuf/message.h>

#include "base/file.h"
#include "base/result.h"
#include "model/protobuf/document.h"
#include "model/protobuf/wire.h"

// Walks over a binary protobuf file that read field headers and pass over large bodies.
namespace modellint {

// Protobuf copies every payload that it parses. So a large one is taken out first, and a varint field of
// this number, unknown to the schema, gives its index among the payloads.
inline constexpr int kPayloadFieldNumber = 536870911;

struct SlimMessage {
  std::string bytes;
  std::vector<FileRange> payloads;
};

// The file's bytes without their large payloads. They parse if and only if the file does. Fails only on a read error.
Result<SlimMessage> ReadWithoutPayloads(const File& file, const google::protobuf::Message& prototype,
                                        const MessageFamily& family);

// As in MessageFamily. The field may also be a list of numbers, whose packed bytes are then not looked at.
struct PayloadChoice {
  const google::protobuf::FieldDescriptor* field = nullptr;
  int parsed_if_field = 0;
  uint64_t parsed_if_value = 0;
};

Result<SlimMessage> ReadWithoutPayloads(const File& file, const google::protobuf::Descriptor& type,
                                        const PayloadChoice& choice);

struct FramingFault {
  WireError error = WireError::kMalformed;
  uint64_t offset = 0;         // Of the field.
  uint64_t missing_bytes = 0;  // Of a field that is cut short; 0 if the cut is in its header.
};

// The first top-level field that is not well-formed.
Result<std::optional<FramingFault>> CheckFraming(const File& file);

}  // namespace modellint
