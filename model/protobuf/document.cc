#include "model/protobuf/document.h"

#include <google/protobuf/unknown_field_set.h>

#include "model/protobuf/large_payloads.h"
#include "model/protobuf/protobuf_compat.h"

namespace modellint {
namespace {

std::optional<uint64_t> PayloadIndexOf(const google::protobuf::Message& owner) {
  const auto& unknown = owner.GetReflection()->GetUnknownFields(owner);
  for (int i = unknown.field_count(); i-- > 0;) {
    const auto& field = unknown.field(i);
    if (field.number() == kPayloadFieldNumber && field.type() == google::protobuf::UnknownField::TYPE_VARINT) {
      return field.varint();
    }
  }
  return std::nullopt;
}

}  // namespace

bool Document::IsPayloadField(const google::protobuf::FieldDescriptor& field) const {
  return &field == parts_.family.payload_field();
}

TensorContent Document::ContentOf(const google::protobuf::Message& owner, std::string_view parsed) const {
  const std::optional<uint64_t> index = has_payloads() && parsed.empty() ? PayloadIndexOf(owner) : std::nullopt;
  if (index && *index < parts_.payloads.size()) {
    const FileRange& range = parts_.payloads[*index];
    return {.size = range.size, .file = &parts_.file, .offset = range.offset};
  }
  return {.size = parsed.size(), .bytes = parsed};
}

const google::protobuf::Message* Document::ParseEmbedded(const google::protobuf::Message& prototype,
                                                         std::string_view bytes, Place holder) const {
  const google::protobuf::Message* message = ParseOnArena(prototype, bytes);
  if (message != nullptr) NoteEmbedded(*message, std::move(holder));
  return message;
}

const google::protobuf::Message* Document::ParseOnArena(const google::protobuf::Message& prototype,
                                                        std::string_view bytes) const {
  google::protobuf::Message* message = prototype.New(parts_.arena.get());
  return ParseBinary(bytes, *message) ? message : nullptr;
}

void Document::NoteEmbedded(const google::protobuf::Message& message, Place holder) const {
  embedded_.push_back({&message, std::move(holder)});
}

}  // namespace modellint
