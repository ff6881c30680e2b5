#pragma once

#include <optional>

#include "base/archive/archive_fault.h"
#include "model/file_fault.h"
#include "model/model.h"

// An ArchiveFault as a finding on the archive. Exactly one of the two gives something.
namespace modellint {

// For Model::FileFaults. Of a file that is no archive, it says what it is instead: empty, an LFS pointer, a web page.
std::optional<FileFault> AsFileFault(const File& archive, const ArchiveFault& fault);
// For Model::Faults: `checkpoint/checksum-mismatch`.
std::optional<RuleFault> AsChecksumFault(const File& archive, const ArchiveFault& fault);

}  // namespace modellint
