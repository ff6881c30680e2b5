#include <algorithm>
#include <cctype>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "model/protobuf/protobuf_compat.h"
#include "tests/support/case_file.h"
#include "tests/support/case_runner.h"
#include "tests/support/paths.h"

namespace modellint {
namespace {

class FunctionAsTest : public testing::Test {
 public:
  explicit FunctionAsTest(std::function<void()> body) : body_(std::move(body)) {}

 private:
  void TestBody() override { body_(); }

  std::function<void()> body_;
};

// In a --gtest_filter, `-` and `:` have a meaning.
std::string AsTestName(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '/'; }, '_');
  return text;
}

void RegisterFunction(const std::string& suite, const std::string& name, const std::string& path, size_t line,
                      const std::function<void()>& body) {
  testing::RegisterTest(AsTestName(suite).c_str(), AsTestName(name).c_str(), nullptr, nullptr, path.c_str(),
                        static_cast<int>(line), [body]() -> testing::Test* { return new FunctionAsTest(body); });
}

// `suite` is the path below tests/, without the ending.
void RegisterCaseFile(const std::string& suite) {
  const std::string path = SourcePath("tests/" + suite + ".case");
  auto read = ReadCaseFile(path);
  if (!read || read->cases.empty()) {
    const std::string problem = read ? path + " has no case" : read.error().message;
    RegisterFunction(suite, "is well formed", path, 1, [problem] { ADD_FAILURE() << problem; });
    return;
  }
  const auto file = std::make_shared<const CaseFile>(std::move(*read));
  const std::string rule = suite.starts_with("rules/") ? suite.substr(suite.find('/') + 1) : "";
  for (const TestCase& test : file->cases) {
    RegisterFunction(suite, test.kind + " " + test.title, path, test.lines.begin + 1,
                     [file, &test, rule] { RunTestCase(*file, test, rule); });
  }
}

void RegisterCaseFiles() {
  const std::filesystem::path root = SourcePath("tests");
  std::vector<std::string> suites;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    const std::string suite = entry.path().lexically_relative(root).replace_extension().string();
    if (entry.path().extension() == ".case" && !suite.starts_with("fixtures/")) suites.push_back(suite);
  }
  std::ranges::sort(suites);
  std::ranges::for_each(suites, RegisterCaseFile);
}

}  // namespace
}  // namespace modellint

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  modellint::SilenceProtobufLog();
  modellint::RegisterCaseFiles();
  const int status = RUN_ALL_TESTS();
  if (const auto rewritten = modellint::ApplyCaseRewrites(); !rewritten) {
    std::fprintf(stderr, "%s\n", rewritten.error().message.c_str());
    return 1;
  }
  return status;
}
