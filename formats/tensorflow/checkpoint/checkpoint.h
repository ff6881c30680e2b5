#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <google/protobuf/arena.h>

#include "formats/tensorflow/checkpoint/stored_checkpoint.h"
#include "formats/tensorflow/checkpoint/v2_shards.h"
#include "model/model.h"
#include "proto/checkpoint.pb.h"

namespace modellint {

// The attribute under which an object graph names a variable's tensor.
inline constexpr std::string_view kVariableValue = "VARIABLE_VALUE";

// A V1 or V2 checkpoint, read and checked.
class Checkpoint {
 public:
  Checkpoint(const Tree& tree, const std::string& prefix, ReadDepth depth);
  // A list of tensors from elsewhere.
  explicit Checkpoint(StoredCheckpoint stored) : stored_(std::move(stored)), sound_(stored_.sound()) {}
  // For Model::Derived; call Of.
  explicit Checkpoint(const Model& model);

  // The model's own checkpoint, which may not exist. Its data is read if the model's options say so.
  static const Checkpoint& Of(const Model& model) { return model.Derived<Checkpoint>(); }

  const std::string& prefix() const { return stored_.prefix; }
  // Whether any file has the prefix.
  bool exists() const { return stored_.format != StoredCheckpoint::Format::kNone; }
  // Whether it exists and TensorFlow can read all of it. If not, a rule reports why, and `tensors` may lack some.
  bool sound() const { return sound_; }
  bool is_v1() const { return stored_.format == StoredCheckpoint::Format::kV1; }
  bool is_big_endian() const { return stored_.big_endian; }
  // The index and then the shards, or the V1 files. Report at the first when nothing more exact is known.
  const std::vector<std::string>& files() const { return stored_.files; }
  // The file that holds the data of a tensor of a sound checkpoint, if that is known; otherwise the first.
  const std::string& FileOf(const StoredTensor& tensor) const;

  // Sorted by name, with slices taken together. The object graph is one of them, under kObjectGraphKey.
  const std::deque<StoredTensor>& tensors() const { return stored_.tensors; }
  const StoredTensor* Find(std::string_view name) const { return stored_.Find(name); }
  const StoredTensor* LowerBound(std::string_view name) const { return stored_.LowerBound(name); }
  // Counts nothing for a tensor that is stored whole and all finite, or whose data was not read.
  ValueScan ScanOf(const StoredTensor& tensor) const;
  bool all_finite() const;
  // Null if there is none, or it is broken.
  const tensorflow::TrackableObjectGraph* object_graph() const { return object_graph_; }

  // Reads the tables of a sound checkpoint again and visits each value: for V2 the BundleHeaderProto, whose name is
  // empty, and each BundleEntryProto; for V1 each SavedTensorSlices. A slice's value goes by its tensor's name.
  // The message lasts for the call only, so report InFile(file).
  using RowMessageVisitor =
      std::function<void(const std::string& file, std::string_view name, const google::protobuf::Message& message)>;
  void ForEachMessage(const RowMessageVisitor& visit) const;

  std::span<const CheckpointFault> faults() const { return stored_.faults; }
  std::span<const FileFault> file_faults() const { return stored_.file_faults; }

 private:
  void CheckSlices();

  StoredCheckpoint stored_;
  google::protobuf::Arena arena_;
  const tensorflow::TrackableObjectGraph* object_graph_ = nullptr;
  bool sound_ = false;
};

}  // namespace modellint
