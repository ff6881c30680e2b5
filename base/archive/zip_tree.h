#pragma once

#include <memory>
#include <string>

#include "base/archive/archive_fault.h"
#include "base/archive/member_tree.h"

namespace modellint {

// Whether the file begins like a zip. One with other bytes before it is still opened by OpenZip.
bool StartsLikeZip(const File& file);

// Reads the zip's directory, and no member. Its members are at `file.path() + "/NAME"`, and `real_path` is what
// Tree::RealPath says of the zip. A stored member is a range of the file. A compressed one is unpacked once, as far as
// it is read, into a file without a name. Checksums are compared only by Verify.
Result<std::unique_ptr<MemberTree>, ArchiveFault> OpenZip(const File& file, std::string real_path);

}  // namespace modellint
