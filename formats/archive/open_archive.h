#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/archive/archive_fault.h"
#include "base/archive/member_tree.h"

namespace modellint {

enum class ArchiveEffort {
  kGlance,  // Gives up on a large archive that shows no sign of a model.
  kWhole,
};

struct EscapingMember {
  std::string name;
  std::string link_target{};  // Empty if it is the name that leads outside.
};

// What stays known of an archive once it is closed.
struct ArchiveSurvey {
  std::optional<ArchiveFault> fault{};
  std::string why_passed_over{};
  bool shows_model = false;  // See model_signs.h.
  bool has_links = false;
  uint64_t member_bytes = 0;
  std::vector<EscapingMember> escapes{};
};

struct OpenedArchive {
  ArchiveSurvey survey{};
  std::shared_ptr<const MemberTree> members{};  // Null if it has a fault or was passed over.
};

// A zip, tar or gzipped tar, whichever its content is, with all its checksums compared.
OpenedArchive OpenArchive(const File& file, std::string real_path, ArchiveEffort effort);

}  // namespace modellint
