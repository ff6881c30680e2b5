#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "base/result.h"

namespace modellint {

// Runs `git` in the working directory, without a shell, and gives its standard output. The error is Git's own message.
// Git is kept from every download.
Result<std::string> RunGit(const std::vector<std::string>& arguments);

// The same with the output as a file without a name, which messages call `path`.
Result<File> RunGitIntoFile(const std::vector<std::string>& arguments, const std::string& path);
// The same for one line, without its end.
Result<std::string> GitLine(const std::vector<std::string>& arguments);
// The same for a command that lists paths and has been given `-z`.
Result<std::vector<std::string>> ListWithGit(const std::vector<std::string>& arguments);

bool IsIgnoredByGit(const std::string& path);

}  // namespace modellint
