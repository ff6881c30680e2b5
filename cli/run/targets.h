#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/result.h"
#include "cli/arguments.h"
#include "cli/git/commit.h"
#include "model/discovery.h"

namespace modellint {

// The models that the operands (by default `.`), `--files-from`, `--type` and `--shard` come to. A shard may be empty.
Result<Discovery> SelectTargets(const Arguments& arguments);
// The same for `check`, which does not search large excluded folders. Under `--changed` the models are read from a
// commit, which is left in `commit`.
Result<Discovery> SelectTargetsToCheck(const Arguments& arguments, std::optional<Commit>& commit);

// Reads a list or report, which unlike a model may come through a pipe. The error gives the cause alone.
Result<std::string> ReadInput(const std::string& path, uint64_t max_bytes);

}  // namespace modellint
