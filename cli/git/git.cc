#include "cli/git/git.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <string_view>
#include <system_error>

#include "base/platform.h"
#include "base/text.h"

namespace modellint {
namespace {

struct StreamCloser {
  void operator()(FILE* stream) const { std::fclose(stream); }
};
using CaptureFile = std::unique_ptr<FILE, StreamCloser>;

Result<File> CapturedFile(const CaptureFile& stream, const std::string& path) {
  const int copy = fcntl(fileno(stream.get()), F_DUPFD_CLOEXEC, 0);
  return copy < 0 ? LastSystemError() : File::Adopt(path, copy);
}

Result<std::string> TextOfCapture(const Result<File>& file) {
  return file ? file->Read(0, file->size()) : file.error();
}

Error CannotRunGit(int code) { return Fail("cannot run git: {}", ToLower(std::generic_category().message(code))); }

// Left alone, Git downloads what a partial clone lacks, and git-lfs what its store lacks. The empty list of protocols
// stops a Git that is too old to know GIT_NO_LAZY_FETCH.
constexpr std::string_view kOfflineSettings[] = {"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_LFS_SKIP_SMUDGE=1"};

std::vector<std::string> OfflineEnvironment() {
  std::vector<std::string> variables(std::begin(kOfflineSettings), std::end(kOfflineSettings));
  for (char** variable = EnvironmentVariables(); *variable != nullptr; ++variable) {
    const auto replaces_it = [&](std::string_view setting) {
      return std::string_view(*variable).starts_with(setting.substr(0, setting.find('=') + 1));
    };
    if (std::ranges::none_of(kOfflineSettings, replaces_it)) variables.emplace_back(*variable);
  }
  return variables;
}

std::vector<char*> NullEndedPointers(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Result<File> RunGitIntoFile(const std::vector<std::string>& arguments, const std::string& path) {
  // Files rather than pipes, so that neither stream can fill up while the other is read.
  const CaptureFile output(std::tmpfile());
  const CaptureFile errors(std::tmpfile());
  if (!output || !errors) return CannotRunGit(errno);

  std::vector<std::string> words = {"git"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<std::string> variables = OfflineEnvironment();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(output.get()), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(errors.get()), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t child = 0;
  const int code = posix_spawnp(&child, "git", &actions, nullptr, NullEndedPointers(words).data(),
                                NullEndedPointers(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (code != 0) return CannotRunGit(code);

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return CannotRunGit(errno);
  }
  if (status == 0) return CapturedFile(output, path);
  const Result<std::string> message = TextOfCapture(CapturedFile(errors, path));
  const std::string& command = arguments.at(arguments.front() == "-C" ? 2 : 0);
  return message ? Fail("git {} failed: {}", command, Trim(Split(*message, '\n').front())) : message.error();
}

Result<std::string> RunGit(const std::vector<std::string>& arguments) {
  return TextOfCapture(RunGitIntoFile(arguments, "git"));
}

Result<std::string> GitLine(const std::vector<std::string>& arguments) {
  Result<std::string> output = RunGit(arguments);
  if (output && output->ends_with('\n')) output->pop_back();
  return output;
}

Result<std::vector<std::string>> ListWithGit(const std::vector<std::string>& arguments) {
  const auto output = RunGit(arguments);
  if (!output) return output.error();
  std::vector<std::string> paths;
  for (const std::string_view path : Split(*output, '\0')) {
    if (!path.empty()) paths.emplace_back(path);
  }
  return paths;
}

bool IsIgnoredByGit(const std::string& path) {
  return static_cast<bool>(RunGit({"check-ignore", "--quiet", "--", path}));
}

}  // namespace modellint
