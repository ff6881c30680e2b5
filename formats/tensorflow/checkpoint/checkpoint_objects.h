#pragma once

#include <google/protobuf/arena.h>

#include "formats/tensorflow/checkpoint/stored_checkpoint.h"
#include "proto/checkpoint.pb.h"

namespace modellint {

// Parses and checks the object graph of a checkpoint whose shards are sound, and adds its faults to `stored`.
// Null if there is none or it has a fault.
const tensorflow::TrackableObjectGraph* ReadCheckpointObjects(StoredCheckpoint& stored, google::protobuf::Arena& arena);

}  // namespace modellint
