#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/result.h"

namespace modellint {

struct ChildFailure {
  enum class Kind { kCrashed, kStuck, kNotStarted };

  Kind kind = Kind::kCrashed;
  Error cause{};  // For kNotStarted.
};

// Runs `work` in a copy of this process, which may take `memory_bytes` more than this one has, and gives its result.
// The copy has no other threads, so `work` must take no lock that one of them may hold, and initialise no static that
// they use.
Result<std::string, ChildFailure> RunInChild(uint64_t memory_bytes, const std::function<std::string()>& work);

// For `work`: it is stuck once it has used two seconds of processor time without calling this.
void ReportChildProgress();

}  // namespace modellint
