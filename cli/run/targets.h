#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/result.h"
#include "cli/arguments.h"
#include "cli/git/commit.h"
#include "model/discovery.h"

namespace modellint {

// The models that the operands (by default `.`), `--files-from`, `--changed`, `--type` and `--shard` come to. A shard
// may be empty. Under `--changed` they are read from a commit, which is left in `commit`.
Result<Discovery> SelectTargets(const Arguments& arguments, std::optional<Commit>& commit);
// For a command without `--changed`.
Result<Discovery> SelectTargets(const Arguments& arguments);

// Reads a list or report, which unlike a model may come through a pipe. The error gives the cause alone.
Result<std::string> ReadInput(const std::string& path, uint64_t max_bytes);

}  // namespace modellint
