#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "model/model.h"

namespace modellint {

// The message for many faults at once: "BEFORE12 THINGS (OF'a', 'b', 'c' and 9 more)AFTER".
struct CauseWording {
  std::string before{};
  std::string_view things{};
  std::string_view of{};  // For subjects that are not the things themselves: "of ".
  std::string after{};
  size_t least = 2;
};

// For a wording that leaves out what each fault's own message says: a few are better shown one by one.
inline constexpr size_t kManyFaults = 4;

// For Finding::Because. Within one model, equal wordings give the very same cause.
std::shared_ptr<const SharedCause> CauseIn(const Model& model, const CauseWording& wording);

}  // namespace modellint
