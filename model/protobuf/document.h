#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <google/protobuf/arena.h>
#include <google/protobuf/message.h>

#include "base/file.h"
#include "base/result.h"
#include "base/source_text.h"
#include "base/unicode.h"
#include "model/file_fault.h"
#include "model/place.h"
#include "model/protobuf/message_family.h"
#include "model/tensor_content.h"

namespace modellint {

// Only a payload of at least this size is left in the file.
inline constexpr uint64_t kLargePayloadBytes = 16384;

// One protobuf file, parsed. It owns every message in it. model/protobuf/parse_document.h makes one.
class Document {
 public:
  // What a reader fills in.
  struct Parts {
    File file;
    const MessageFamily& family;
    std::unique_ptr<google::protobuf::Arena> arena{};
    const google::protobuf::Message* root = nullptr;
    std::optional<SourceText> text{};  // None for a binary file.
    TextEncoding encoding{};
    std::vector<FileRange> payloads{};
  };

  // A message that was stored as bytes, such as a VariableDef in a collection.
  struct Embedded {
    const google::protobuf::Message* message;
    Place holder;
  };

  explicit Document(Parts parts) : parts_(std::move(parts)) {}

  const File& file() const { return parts_.file; }
  const std::string& path() const { return parts_.file.path(); }
  const std::optional<SourceText>& text() const { return parts_.text; }
  TextEncoding encoding() const { return parts_.encoding; }
  const google::protobuf::Message& root() const { return *parts_.root; }

  // The root if it is a `T`, or null.
  template <typename T>
  const T* As() const {
    return dynamic_cast<const T*>(parts_.root);
  }

  bool IsPayloadField(const google::protobuf::FieldDescriptor& field) const;
  // The value of `owner`'s payload field, which holds `parsed`: that is empty where the value was left in the file.
  TensorContent ContentOf(const google::protobuf::Message& owner, std::string_view parsed) const;
  // Whether any content was left in the file, so that the messages alone do not serialize to the whole.
  bool has_payloads() const { return !parts_.payloads.empty(); }

  // Parses bytes found at `holder` into a message that lives as long as the document and can be pointed at with At().
  // Null if they do not parse.
  template <typename T>
  const T* ParseEmbedded(std::string_view bytes, Place holder) const {
    return static_cast<const T*>(ParseEmbedded(T::default_instance(), bytes, std::move(holder)));
  }
  const google::protobuf::Message* ParseEmbedded(const google::protobuf::Message& prototype, std::string_view bytes,
                                                 Place holder) const;
  // The same in two steps, of which the first is safe from any thread.
  const google::protobuf::Message* ParseOnArena(const google::protobuf::Message& prototype,
                                                std::string_view bytes) const;
  void NoteEmbedded(const google::protobuf::Message& message, Place holder) const;
  std::span<const Embedded> embedded() const { return embedded_; }

 private:
  Parts parts_;
  mutable std::vector<Embedded> embedded_;
};

using DocumentOrFault = Result<std::unique_ptr<Document>, FileFault>;

}  // namespace modellint
