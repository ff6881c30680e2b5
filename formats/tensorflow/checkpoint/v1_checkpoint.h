#pragma once

#include "formats/tensorflow/checkpoint/stored_checkpoint.h"

namespace modellint {

// Reads the V1 tables `stored.files` into `stored`, with their faults. Without `read_data`, only their lists of
// tensors.
void ReadV1Tables(bool read_data, StoredCheckpoint& stored);

}  // namespace modellint
