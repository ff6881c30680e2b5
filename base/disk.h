#pragma once

#include "base/tree.h"

namespace modellint {

// The file system. It opens no FIFO or device, and copies standard input once, so that `-` can be reopened.
// Readers and rules ask their model's tree instead.
const Tree& Disk();

}  // namespace modellint
