#pragma once

#include <cstdint>
#include <string_view>

#include "formats/tensorflow/checkpoint/stored_checkpoint.h"

namespace modellint {

// The string tensor that holds a TF2 checkpoint's TrackableObjectGraph.
inline constexpr std::string_view kObjectGraphKey = "_CHECKPOINTABLE_OBJECT_GRAPH";

// Entries can claim the same bytes, which no writer does. Those of a shard may add up to this many times its size.
inline constexpr uint64_t kMaxShardReuse = 16;

// Checks the shards against the entries of a sound index, and adds the faults and scans to `stored`. Each byte is
// read once, on all free threads. Without `read_data`, the object graph is the only tensor that is read.
void VerifyV2Shards(bool read_data, StoredCheckpoint& stored);

}  // namespace modellint
