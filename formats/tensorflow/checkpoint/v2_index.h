#pragma once

#include <string>

#include "formats/tensorflow/checkpoint/stored_checkpoint.h"

namespace modellint {

// Reads the header and the entries of a V2 index into `stored`, with their faults. Gives the number of shards.
int ReadV2Index(const std::string& path, StoredCheckpoint& stored);

}  // namespace modellint
