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
  PayloadRemover(const File& file, const PayloadChoice& choice) : choice_(choice), window_(file, file.size()) {
    constexpr uint64_t kMostReserved = uint64_t{64} << 20U;
    // The lengths of large messages grow by a few bytes.
    slim_.bytes.reserve(std::min(file.size() + file.size() / 64, kMostReserved));
  }

  // Appends the message in [offset, end).
  void AppendMessage(const google::protobuf::Descriptor& type, uint64_t offset, uint64_t end, int depth) {
    const bool holds_payload = &type == choice_.field->containing_type();
    bool is_parsed = false;
    while (offset < end && !damaged_) {
      if (const size_t copied = holds_payload ? 0 : AppendSmallFields(offset, end); copied > 0) {
        offset += copied;
        continue;
      }
      const auto header = ReadWireHeader(HeaderBytes(window_, offset, end));
      if (!header || header->body_size > end - offset - header->size) {
        slim_.bytes += '\xFF';  // No tag, so the parse fails here too, and the rest need not be read.
        damaged_ = true;
        return;
      }
      const uint64_t body = offset + header->size;
      const uint64_t next = body + header->body_size;
      if (holds_payload && header->number == choice_.parsed_if_field)
        is_parsed = header->varint == choice_.parsed_if_value;
      const auto* field = header->body_size >= kLargePayloadBytes ? FieldFor(type, *header) : nullptr;
      if (field == choice_.field && !is_parsed) {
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
  // Appends in one step the whole fields within less than a payload's size, and gives their bytes.
  size_t AppendSmallFields(uint64_t offset, uint64_t end) {
    const std::string_view ahead = window_.At(offset, std::min(kLargePayloadBytes, end - offset));
    WireFields fields(ahead);
    while (fields.Next()) {
    }
    const std::string_view whole = ahead.substr(0, ahead.size() - fields.rest().size());
    slim_.bytes += whole;
    return whole.size();
  }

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

  PayloadChoice choice_;
  FileWindow window_;
  SlimMessage slim_;
  bool damaged_ = false;
};

// Whether a field of this number and of a payload's size is anywhere in what may be messages.
bool MayHoldPayload(std::string_view bytes, int number, int depth) {
  for (WireFields fields(bytes); fields.Next();) {
    if (fields.body().size() < kLargePayloadBytes) continue;
    if (fields.number() == number || depth == kMaxMessageDepth || MayHoldPayload(fields.body(), number, depth + 1))
      return true;
  }
  return false;
}

}  // namespace

Result<SlimMessage> ReadWithoutPayloads(const File& file, const google::protobuf::Message& prototype,
                                        const MessageFamily& family) {
  // Most graphs are small and hold no payload, which can be told without the descriptors.
  constexpr uint64_t kMostReadAtOnce = uint64_t{2} << 20U;
  if (file.size() <= kMostReadAtOnce) {
    Result<std::string> bytes = file.Read(0, file.size());
    if (!bytes) return bytes.error();
    if (!MayHoldPayload(*bytes, family.payload_number, 0)) return SlimMessage{std::move(*bytes), {}};
  }
  return ReadWithoutPayloads(file, *prototype.GetDescriptor(),
                             {family.payload_field(), family.parsed_if_field, family.parsed_if_value});
}

Result<SlimMessage> ReadWithoutPayloads(const File& file, const google::protobuf::Descriptor& type,
                                        const PayloadChoice& choice) {
  PayloadRemover remover(file, choice);
  remover.AppendMessage(type, 0, file.size(), 0);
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
