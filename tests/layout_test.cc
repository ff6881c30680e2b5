// The lines between folders that are finer than CMake's include paths.
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <re2/re2.h>

#include "base/disk.h"
#include "base/path.h"
#include "base/text.h"
#include "tests/support/paths.h"

namespace modellint {
namespace {

// By path from the project's root.
std::map<std::string, std::string> SourcesIn(const std::vector<std::string>& folders) {
  std::map<std::string, std::string> sources;
  for (const std::string& folder : folders) {
    const size_t before = sources.size();
    for (const auto& entry : std::filesystem::recursive_directory_iterator(SourcePath(folder))) {
      const std::string extension = entry.path().extension();
      if (extension != ".cc" && extension != ".h") continue;
      sources[JoinPath(folder, entry.path().lexically_relative(SourcePath(folder)).string())] =
          *Disk().Read(entry.path(), INT32_MAX);
    }
    EXPECT_GT(sources.size(), before) << folder;
  }
  return sources;
}

void ExpectNoMatchIn(const std::vector<std::string>& folders, const std::string& pattern,
                     const std::string& exempt_path = "") {
  const RE2 forbidden("(" + pattern + ")");
  ASSERT_TRUE(forbidden.ok());
  for (const auto& [path, text] : SourcesIn(folders)) {
    if (path == exempt_path) continue;
    std::string found;
    EXPECT_FALSE(RE2::PartialMatch(text, forbidden, &found)) << path << " has " << found;
  }
}

TEST(Layout, SharedRulesIncludeNoFormat) {
  ExpectNoMatchIn({"rules/file", "rules/weights", "rules/policy", "rules/breaking", "rules/custom"},
                  "#include \"(formats|rules/common)/.*");
}

TEST(Layout, NoFamilyIncludesAnother) {
  const RE2 include("#include \"rules/(\\w+)/");
  for (const auto& [path, text] : SourcesIn({"rules"})) {
    std::string family;
    for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, include, &family);) {
      EXPECT_TRUE(family == "common" || family == Split(path, '/').at(1)) << path << " includes " << family;
    }
  }
}

// The linker would merge their inline functions without a word.
TEST(Layout, NoTwoHeadersDefineATypeOfOneName) {
  const RE2 space(R"((?m)^namespace (\S+) \{)");
  const RE2 type(R"((?m)^(?:struct|class) (\w+)(?: final)? (?::|\{))");
  std::map<std::pair<std::string, std::string>, std::string> homes;
  for (const auto& [path, text] :
       SourcesIn({"base", "model", "formats", "engine", "rules", "config", "report", "cli"})) {
    std::string scope;
    if (!path.ends_with(".h") || !RE2::PartialMatch(text, space, &scope)) continue;
    std::string name;
    for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, type, &name);)
      EXPECT_EQ(homes.emplace(std::pair(scope, name), path).first->second, path) << name;
  }
  EXPECT_FALSE(homes.empty());
}

TEST(Layout, ReadersAndRulesReachFilesOnlyThroughATree) {
  ExpectNoMatchIn({"model", "formats", "rules"},
                  R"(Disk\(\)|#include <(filesystem|fstream|fcntl\.h|dirent\.h|sys/stat\.h)>|\bfopen\()");
}

TEST(Layout, TheProtobufReaderNamesNoFormatsMessage) {
  ExpectNoMatchIn({"model/protobuf"}, R"((tensorflow|tflite)::\w+|\w+\.pb\.h")");
}

TEST(Layout, CallsThatPosixLacksAreInOneFile) {
  ExpectNoMatchIn(
      {"base", "model", "formats", "engine", "rules", "config", "report", "cli"},
      R"(#include <(linux/.*|malloc\.h|endian\.h|sys/(prctl|syscall|sendfile|sysinfo|auxv)\.h)>|"/proc/|)"
      R"(\b(memfd_create|madvise|mremap|sbrk|gettid|pipe2|sched_getaffinity|posix_fadvise|fallocate)\(|)"
      R"(\b(copy_file_range|renameat2|memrchr)\(|\b(st_mtim|O_TMPFILE|O_PATH|__linux__|__GLIBC__|__APPLE__)\b)",
      "base/platform.cc");
}

TEST(Layout, NoFolderOfReadersIsCrowded) {
  std::map<std::string, int> counts;
  for (const auto& [path, text] : SourcesIn({"model", "formats"}))
    counts[FolderOf(path)] += path.ends_with(".cc") ? 1 : 0;
  for (const auto& [folder, count] : counts) EXPECT_LE(count, 20) << folder;
}

}  // namespace
}  // namespace modellint
