#pragma once

#include <functional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include "model/model.h"
#include "model/place.h"

namespace modellint {

// How deep an Any inside an Any, or in a collection, is still unpacked. Each level copies its bytes.
inline constexpr int kMaxPackedDepth = 4;

struct Visited {
  const google::protobuf::Message& message;
  std::string_view name;  // What it goes by: its own name or key, or else that of what holds it.
  const std::function<Place()>& place;
};

// Visits each message of one type in a model: in its protobuf file, in collections and Any fields that hold it as
// bytes, in its checkpoint's index and object graph, and in a SavedModel's fingerprint.
class MessageWalk {
 public:
  explicit MessageWalk(const google::protobuf::Descriptor& type);

  void Run(const Model& model, const std::function<void(const Visited&)>& visit) const;

 private:
  class Walker;

  // How to go on from a type that is, or can hold, the wanted one.
  struct Route {
    std::vector<const google::protobuf::FieldDescriptor*> fields{};  // Only those that can lead to it.
    const google::protobuf::FieldDescriptor* name = nullptr;
    bool is_entry = false;
  };

  bool LeadsOn(const google::protobuf::Descriptor* type) const { return routes_.contains(type); }

  const google::protobuf::Descriptor& type_;
  std::unordered_map<const google::protobuf::Descriptor*, Route> routes_;
};

}  // namespace modellint
