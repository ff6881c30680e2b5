#pragma once

#include <functional>

#include "base/file.h"
#include "formats/tensorflow/checkpoint/stored_checkpoint.h"

namespace modellint {

// Gives the bytes of one slice. Called from any thread.
using SliceOpener = std::function<Result<File>(const StoredSlice&)>;

// The elements of a tensor whose slices tile it, in the order of the whole. Read it by whole elements.
File JoinSlices(const StoredTensor& tensor, SliceOpener open);

}  // namespace modellint
