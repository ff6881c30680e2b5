#pragma once

#include <string>
#include <vector>

#include "base/result.h"

namespace modellint {

// Runs `git` in the working directory, without a shell, and gives its standard output. The error is Git's own message.
Result<std::string> RunGit(const std::vector<std::string>& arguments);

// The same for a command that lists paths and has been given `-z`.
Result<std::vector<std::string>> ListWithGit(const std::vector<std::string>& arguments);

}  // namespace modellint
