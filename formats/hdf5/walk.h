#pragma once

#include <cstdint>

#include "formats/hdf5/child_messages.h"

namespace modellint {

// For the child process: all that Hdf5File::Read gives, from the first `readable_bytes` of the file.
Hdf5Report WalkHdf5(const File& file, uint64_t readable_bytes, Hdf5File::RootTest is_wanted);

}  // namespace modellint
