#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "base/archive/archive_fault.h"
#include "base/archive/member_tree.h"

namespace modellint {

// Gives the first bytes of a member, or none if they cannot be read.
using HeadReader = std::function<std::string(uint64_t count)>;
// Sees each member before its data is passed, and says whether to read on. `unpacked_bytes` is how much will then have
// been unpacked, which is 0 without gzip.
using TarWatcher = std::function<bool(const ArchiveMember& member, uint64_t unpacked_bytes, const HeadReader& head)>;

// The oldest kind of tar has no such mark, and is still opened by OpenTar.
bool StartsLikeTar(const File& file);

// Lists a tar, as OpenZip does a zip. A member is a range of the file; a gzipped tar is first unpacked into a file
// without a name, and its checksum is compared. Null if the watcher has stopped it.
Result<std::unique_ptr<MemberTree>, ArchiveFault> OpenTar(const File& file, std::string real_path,
                                                          const TarWatcher& watcher = {});

}  // namespace modellint
