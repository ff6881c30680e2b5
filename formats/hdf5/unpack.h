#pragma once

#include <vector>

#include "base/archive/spool.h"
#include "formats/hdf5/child_messages.h"

namespace modellint {

// For the child process: writes the values of each dataset to the range of the spool that its `content` names. The
// report has the same nodes, with `why_unread` where that was not done.
Hdf5Report UnpackHdf5(const File& file, std::vector<Hdf5Node> datasets, const Spool& spool);

}  // namespace modellint
