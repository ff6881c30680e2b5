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
#include "base/unicode.h"
#include "model/place.h"
#include "proto/tensor.pb.h"

namespace modellint {

// Only a `tensor_content` of at least this size is left in the file, and never one of strings.
inline constexpr uint64_t kLargePayloadBytes = 16384;

// A tensor's `tensor_content`. A large one is not copied out of a binary file.
struct TensorContent {
  uint64_t size = 0;
  std::string_view bytes{};    // If `file` is null.
  const File* file = nullptr;  // Otherwise the content starts at `offset` in it.
  uint64_t offset = 0;
};

struct FileRange {
  uint64_t offset = 0;
  uint64_t size = 0;
};

// One protobuf file, parsed. It owns every message in it. formats/tensorflow/read_document.h makes one.
class Document {
 public:
  // What a reader fills in.
  struct Parts {
    File file;
    std::unique_ptr<google::protobuf::Arena> arena{};
    const google::protobuf::Message* root = nullptr;
    std::optional<std::string> text{};  // Normalized; none for a binary file.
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
  const std::optional<std::string>& text() const { return parts_.text; }
  TextEncoding encoding() const { return parts_.encoding; }
  const google::protobuf::Message& root() const { return *parts_.root; }

  // The root if it is a `T`, or null.
  template <typename T>
  const T* As() const {
    return dynamic_cast<const T*>(parts_.root);
  }

  // Use this, never `tensor.tensor_content()`, which is empty for a large tensor.
  TensorContent ContentOf(const tensorflow::TensorProto& tensor) const;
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
  std::span<const Embedded> embedded() const { return embedded_; }

 private:
  Parts parts_;
  mutable std::vector<Embedded> embedded_;
};

}  // namespace modellint
