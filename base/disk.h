#pragma once

#include <string>
#include <vector>

#include "base/tree.h"

namespace modellint {

// The file system. It opens no FIFO or device, and copies standard input once, so that `-` can be reopened.
// Readers and rules ask their model's tree instead.
const Tree& Disk();

// The names of the folders in a folder, without links. Where the file system counts them, a folder that has none is not
// listed, however many files it holds.
std::vector<std::string> SubfoldersOnDisk(const std::string& folder);

}  // namespace modellint
