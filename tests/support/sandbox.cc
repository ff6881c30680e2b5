#include "tests/support/sandbox.h"

#include <sys/wait.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <system_error>

#include <fmt/core.h>

#include "base/disk.h"
#include "base/path.h"
#include "report/wording.h"
#include "tests/support/paths.h"

namespace modellint {
namespace {

constexpr int kSecondsForACommand = 120;

constexpr std::string_view kSandboxEnvironment = R"(
unset NO_COLOR GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE PRE_COMMIT_FROM_REF PRE_COMMIT_TO_REF
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 LC_ALL=C
export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.com GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.com
)";

std::string ShellQuoted(std::string_view text) { return "'" + ReplaceEvery(text, "'", R"('\'')") + "'"; }

}  // namespace

Sandbox::Sandbox() : root_((std::filesystem::temp_directory_path() / "modellint-test-XXXXXX").string()) {
  if (mkdtemp(root_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), root_);
  root_ = Disk().RealPath(root_);
  folder_ = root_ + "/work";
  std::filesystem::create_directory(folder_);
  std::filesystem::create_directory(root_ + "/.git");  // Ends the search for configs, though Git ignores it.
  exports_ = fmt::format("{}export PATH={}:\"$PATH\"\n", kSandboxEnvironment, ShellQuoted(ProgramFolder()));
  SetVariable("GIT_CEILING_DIRECTORIES", root_);
  SetVariable("EXAMPLES", SourcePath("examples"));
#ifdef MODELLINT_SANITIZED
  SetVariable("MODELLINT_SANITIZED", "1");  // Such a program cannot start under `ulimit -v`.
#endif
}

Sandbox::~Sandbox() {
  if (std::getenv("MODELLINT_KEEP") != nullptr) {
    std::printf("kept %s\n", folder_.c_str());
    return;
  }
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string Sandbox::PathOf(std::string_view path) const { return JoinPath(folder_, path); }

Status Sandbox::Write(std::string_view path, std::string_view bytes) const {
  std::error_code ignored;
  std::filesystem::create_directories(FolderOf(PathOf(path)), ignored);
  std::ofstream file(PathOf(path), std::ios::binary);
  if (!(file << bytes << std::flush)) return Fail("cannot write '{}'", path);
  return {};
}

Result<std::string> Sandbox::Read(std::string_view path) const {
  auto bytes = Disk().Read(PathOf(path), INT32_MAX);
  if (!bytes) return Fail("cannot read '{}': {}", path, bytes.error().message);
  return bytes;
}

void Sandbox::SetVariable(std::string_view name, std::string_view value) {
  exports_ += fmt::format("export {}={}\n", name, ShellQuoted(value));
}

ShellResult Sandbox::Run(std::string_view script) const {
  if (const Status written = Write("../script", exports_ + std::string(script)); !written) {
    return {.status = -1, .out = "", .err = written.error().message};
  }
  const std::string command = fmt::format("cd {} && exec timeout -k 1 {} sh ../script </dev/null >../out 2>../err",
                                          ShellQuoted(folder_), kSecondsForACommand);
  const int status = std::system(command.c_str());
  const auto captured = [&](std::string_view path) {
    const auto text = Read(path);
    return text ? *text : text.error().message;
  };
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = captured("../out"),
          .err = captured("../err")};
}

}  // namespace modellint
