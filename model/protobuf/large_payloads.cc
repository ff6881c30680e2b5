#include "model/protobuf/large_payloads.h"

#include <algorithm>

#include "base/file_window.h"
#include "base/limits.h"

namespace modellint {
namespace {

std::string_view HeaderBytes(FileWindow& window, uint64_t offset, uint64_t end) {
  return window.At(offset, std::min<uint64_t>(kMaxWireHeaderBytes, end - offset));
}

class PayloadRemover {
 public:
  PayloadRemover(const File& file, const MessageFamily& family)
      : family_(family), payload_field_(family.payload_field()), window_(file, file.size()) {
    constexpr uint64_t kMostReserved = uint64_t{64} << 20U;
    slim_.bytes.reserve(std::min(file.size(), kMostReserved));
  }

  // Appends the message in [offset, end).
  void AppendMessage(const google::protobuf::Descriptor& type, uint64_t offset, uint64_t end, int depth) {
    const bool holds_payload = &type == payload_field_->containing_type();
    bool is_parsed = false;
    while (offset < end && !damaged_) {
      const auto header = ReadWireHeader(HeaderBytes(window_, offset, end));
      if (!header || header->body_size > end - offset - header->size) {
        slim_.bytes += '\xFF';  // No tag, so the parse fails here too, and the rest need not be read.
        damaged_ = true;
        return;
      }
      const uint64_t body = offset + header->size;
      const uint64_t next = body + header->body_size;
      if (holds_payload && header->number == family_.parsed_if_field)
        is_parsed = header->varint == family_.parsed_if_value;
      const auto* field = header->body_size >= kLargePayloadBytes ? FieldFor(type, *header) : nullptr;
      if (field == payload_field_ && !is_parsed) {
        AppendVarint(uint64_t{kPayloadFieldNumber} << 3U, slim_.bytes);
        AppendVarint(slim_.payloads.size(), slim_.bytes);
        slim_.payloads.push_back({body, header->body_size});
      } else if (field != nullptr && field->message_type() != nullptr && depth < kMaxMessageDepth) {
        AppendNested(*field, body, next, depth + 1);
      } else {
        window_.ForEachPart(offset, next - offset, [&](std::string_view part) { slim_.bytes += part; });
      }
      offset = next;
    }
  }

  Result<SlimMessage> Finish() {
    if (window_.error()) return *window_.error();
    return std::move(slim_);
  }

 private:
  // The length is known only afterwards, so it gets the five bytes of the longest one.
  void AppendNested(const google::protobuf::FieldDescriptor& field, uint64_t offset, uint64_t end, int depth) {
    constexpr size_t kLengthBytes = 5;
    AppendVarint(static_cast<uint64_t>(field.number()) << 3U | static_cast<uint64_t>(WireType::kBytes), slim_.bytes);
    const size_t length_at = slim_.bytes.size();
    slim_.bytes.append(kLengthBytes, '\0');
    AppendMessage(*field.message_type(), offset, end, depth);
    uint64_t length = slim_.bytes.size() - length_at - kLengthBytes;
    for (size_t i = 0; i < kLengthBytes; ++i, length >>= 7U) {
      slim_.bytes[length_at + i] = static_cast<char>((length & 0x7FU) | (i + 1 < kLengthBytes ? 0x80U : 0U));
    }
  }

  const MessageFamily& family_;
  const google::protobuf::FieldDescriptor* payload_field_;
  FileWindow window_;
  SlimMessage slim_;
  bool damaged_ = false;
};

}  // namespace

Result<SlimMessage> ReadWithoutPayloads(const File& file, const google::protobuf::Message& prototype,
                                        const MessageFamily& family) {
  if (file.size() < kLargePayloadBytes) {
    Result<std::string> bytes = file.Read(0, file.size());
    if (!bytes) return bytes.error();
    return SlimMessage{std::move(*bytes), {}};
  }
  PayloadRemover remover(file, family);
  remover.AppendMessage(*prototype.GetDescriptor(), 0, file.size(), 0);
  return remover.Finish();
}

Result<std::optional<FramingFault>> CheckFraming(const File& file) {
  FileWindow window(file, file.size());
  int64_t open_groups = 0;
  for (uint64_t offset = 0; offset < file.size();) {
    FramingFault fault{.offset = offset};
    const auto header = ReadWireHeader(HeaderBytes(window, offset, file.size()), &fault.error);
    if (window.error()) return *window.error();
    if (!header) return std::optional(fault);
    const uint64_t left = file.size() - offset - header->size;
    if (header->body_size > left) {
      return std::optional(FramingFault{WireError::kCutShort, offset, header->body_size - left});
    }
    if (header->type == WireType::kGroupStart) ++open_groups;
    if (header->type == WireType::kGroupEnd && --open_groups < 0) return std::optional(fault);
    offset += header->size + header->body_size;
  }
  return open_groups == 0 ? std::nullopt : std::optional(FramingFault{.offset = file.size()});
}

}  // namespace modellint
