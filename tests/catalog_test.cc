#include "rules/catalog.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/disk.h"
#include "tests/support/case_file.h"
#include "tests/support/paths.h"
#include "tests/support/sandbox.h"

namespace modellint {
namespace {

void ExpectPageIsCurrent(std::string_view page, std::string_view family) {
  const ShellResult generated = Sandbox().Run(fmt::format("modellint rules --no-config --format markdown {}", family));
  ASSERT_EQ(generated.status, 0) << generated.err;
  const auto committed = Disk().Read(SourcePath(fmt::format("docs/rules/{}.md", page)), INT32_MAX);
  EXPECT_TRUE(committed && *committed == generated.out) << "run scripts/update-docs for docs/rules/" << page << ".md";
}

TEST(Catalog, EveryRuleHasAFaultCaseAndAHealthyCase) {
  for (const Rule* rule : Catalog()) {
    const auto file = ReadCaseFile(SourcePath(fmt::format("tests/rules/{}.case", rule->id)));
    if (!file) {
      ADD_FAILURE() << file.error().message;
      continue;
    }
    for (const std::string kind : {"fault", "healthy"}) {
      EXPECT_GT(std::ranges::count(file->cases, kind, &TestCase::kind), 0) << rule->id << " has no " << kind << " case";
    }
  }
}

TEST(Catalog, EveryRuleCaseFileNamesARule) {
  const std::filesystem::path root = SourcePath("tests/rules");
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    if (entry.is_directory()) continue;
    const std::string id = entry.path().lexically_relative(root).replace_extension().string();
    EXPECT_EQ(std::ranges::count(Catalog(), id, &Rule::id), 1) << entry.path();
  }
}

TEST(Catalog, EveryRuleHasItsTexts) {
  for (const Rule* rule : Catalog()) {
    EXPECT_TRUE(rule->summary.ends_with('.')) << rule->id << ": the summary is a sentence";
    EXPECT_FALSE(rule->details.empty()) << rule->id << " has no details";
    EXPECT_FALSE(rule->help.empty() || rule->help.ends_with('.')) << rule->id << ": help has no full stop";
  }
}

TEST(Catalog, TheManualIsCurrent) {
  std::set<std::string_view> families;
  for (const Rule* rule : Catalog()) families.insert(rule->family());
  for (const std::string_view family : families) ExpectPageIsCurrent(family, family);
  ExpectPageIsCurrent("README", "");
}

}  // namespace
}  // namespace modellint
