#include "formats/tensorflow/checkpoint/checkpoint_objects.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/byte_reader.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "model/protobuf/protobuf_compat.h"

namespace modellint {
namespace {

using TrackableObject = tensorflow::TrackableObjectGraph::TrackableObject;

class CheckpointObjectsReader {
 public:
  explicit CheckpointObjectsReader(StoredCheckpoint& stored) : stored_(stored) {}

  bool Read(const StoredTensor& entry, tensorflow::TrackableObjectGraph& graph) {
    if (!Parse(entry, graph)) return false;
    node_count_ = graph.nodes_size();
    if (node_count_ == 0) AddFault(kObjectGraphKey, "has no objects, not even a root");
    for (const TrackableObject& object : graph.nodes()) CheckObject(object);
    return sound_;
  }

 private:
  void AddFault(std::string_view subject, std::string_view predicate) {
    sound_ = false;
    stored_.AddFault(CheckpointFault::Kind::kBadObjectGraph, stored_.files.front(), subject,
                     fmt::format("the checkpoint's object graph {}", predicate));
  }

  bool Parse(const StoredTensor& entry, tensorflow::TrackableObjectGraph& graph) {
    if (entry.dtype != tensorflow::DT_STRING || ElementCount(entry.dims) != 1 || !entry.slices.empty()) {
      AddFault(kObjectGraphKey,
               fmt::format("is {} {}, not one string", TypeName(entry.dtype), entry.shape().ToString()));
      return false;
    }
    if (static_cast<uint64_t>(entry.size) > kMaxMessageBytes) {
      AddFault(kObjectGraphKey, "is past protobuf's limit of 2 GiB");
      return false;
    }
    const auto file = stored_.tree->Open(stored_.ShardOf(entry));
    const Result<std::string> bytes =
        file ? file->Read(static_cast<uint64_t>(entry.offset), static_cast<uint64_t>(entry.size)) : file.error();
    if (!bytes) {
      stored_.file_faults.push_back(Unreadable(stored_.ShardOf(entry), bytes.error()));
      return false;
    }
    ByteReader reader(*bytes);
    const bool parsed = reader.Varint() && reader.Bytes(sizeof(uint32_t)) && ParseBinary(reader.rest(), graph);
    if (!parsed) AddFault(kObjectGraphKey, "does not parse as a TrackableObjectGraph");
    return parsed;
  }

  void CheckId(int id, std::string_view role, const std::string& name) {
    if (id >= 0 && id < node_count_) return;
    AddFault(name, fmt::format("gives {} '{}' the id {}, but its objects have the ids 0 to {}", role, name, id,
                               node_count_ - 1));
  }

  void CheckObject(const TrackableObject& object) {
    for (const auto& child : object.children()) CheckId(child.node_id(), "the child", child.local_name());
    for (const auto& slot : object.slot_variables()) {
      CheckId(slot.slot_variable_node_id(), "the slot", slot.slot_name());
      CheckId(slot.original_variable_node_id(), "the variable of the slot", slot.slot_name());
    }
    for (const auto& attribute : object.attributes()) {
      const std::string& key = attribute.checkpoint_key();
      if (attribute.name() == kVariableValue ? stored_.Find(key) == nullptr : !IsPartOfAKey(key)) {
        AddFault(key, fmt::format("refers to the tensor '{}', which the checkpoint does not hold", key));
      }
    }
  }

  // Tables and iterators add to the key that they name. TensorFlow's own only append, which a lookup finds. Searching
  // inside all keys takes a pass over them, so after many such searches the rest get the benefit of the doubt.
  bool IsPartOfAKey(std::string_view stem) {
    constexpr int kMostSearches = 100;
    const StoredTensor* next = stored_.LowerBound(stem);
    if ((next != nullptr && next->name.starts_with(stem)) || ++searches_ > kMostSearches) return true;
    return std::ranges::any_of(stored_.tensors,
                               [&](const StoredTensor& tensor) { return Contains(tensor.name, stem); });
  }

  StoredCheckpoint& stored_;
  int node_count_ = 0;
  int searches_ = 0;
  bool sound_ = true;
};

}  // namespace

const tensorflow::TrackableObjectGraph* ReadCheckpointObjects(StoredCheckpoint& stored,
                                                              google::protobuf::Arena& arena) {
  const StoredTensor* entry = stored.Find(kObjectGraphKey);
  if (entry == nullptr || stored.format != StoredCheckpoint::Format::kV2) return nullptr;
  auto* graph = tensorflow::TrackableObjectGraph::default_instance().New(&arena);
  return CheckpointObjectsReader(stored).Read(*entry, *graph) ? graph : nullptr;
}

}  // namespace modellint
