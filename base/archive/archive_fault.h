#pragma once

#include <cstdint>
#include <string>

#include "base/result.h"

namespace modellint {

// docs/limits.md lists these.
inline constexpr uint64_t kMaxArchiveMembers = 200'000;
inline constexpr uint64_t kMaxMemberNameBytes = 4096;
inline constexpr uint64_t kMaxMemberListBytes = uint64_t{64} << 20U;

// What is wrong with an archive. formats/archive/archive_faults.h makes a finding of it.
struct ArchiveFault {
  enum class Kind { kNoArchive, kTruncated, kDamaged, kChecksum, kOverLimit, kUnreadable };

  Kind kind = Kind::kDamaged;
  std::string predicate;        // Follows the archive's name: "is cut short: ...".
  std::string member{};         // The one at fault, if there is one. `predicate` names it too.
  bool may_be_healthy = false;  // Other programs can unpack it.
};

ArchiveFault TooManyMembers();
ArchiveFault NamesTooLong();
ArchiveFault CannotRead(const Error& cause);

}  // namespace modellint
