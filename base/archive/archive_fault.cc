#include "base/archive/archive_fault.h"

#include "base/text.h"

namespace modellint {

ArchiveFault TooManyMembers() {
  return {ArchiveFault::Kind::kOverLimit, fmt::format("has more members than the limit of {}", kMaxArchiveMembers)};
}

ArchiveFault NamesTooLong() {
  return {ArchiveFault::Kind::kOverLimit,
          fmt::format("has member names past the limit of {} bytes for one, or of {} for all", kMaxMemberNameBytes,
                      HumanBytes(kMaxMemberListBytes))};
}

ArchiveFault CannotRead(const Error& cause) {
  return {ArchiveFault::Kind::kUnreadable, "cannot be read: " + cause.message};
}

}  // namespace modellint
