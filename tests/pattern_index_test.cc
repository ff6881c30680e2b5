#include "base/pattern_index.h"

#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/pattern.h"

namespace modellint {
namespace {

template <size_t kCount>
std::string RandomRunOf(const std::array<std::string_view, kCount>& parts, std::mt19937& random) {
  std::string text;
  for (size_t left = 1 + random() % 3; left > 0; --left) text += parts.at(random() % kCount);
  return text;
}

TEST(PatternIndex, LeavesOutNoPatternThatMatches) {
  constexpr auto kPatternParts = std::to_array<std::string_view>(
      {"a", "B", "ab", "/", ".*", ".", "[ab]", "a?", "(a|b/)", "b+", "(?i)k", "(?i:s)", "(?i)\u00C9", "\u00E9", "^"});
  constexpr auto kTextParts =
      std::to_array<std::string_view>({"a", "b", "B", "/", "K", "\u212A", "\u017F", "\u00E9", "\u00C9", "\n", "\xFF"});
  std::mt19937 random(1);
  std::vector<std::string> texts;
  std::vector<Pattern> patterns;
  while (patterns.size() < 300)
    patterns.push_back(*Pattern::Compile(texts.emplace_back(RandomRunOf(kPatternParts, random))));
  const PatternIndex index(texts);
  int matches = 0;
  for (int round = 0; round < 500; ++round) {
    const std::string name = RandomRunOf(kTextParts, random);
    const std::vector<int> candidates = index.Candidates(name);
    ASSERT_TRUE(std::ranges::is_sorted(candidates));
    for (int i = 0; i < std::ssize(patterns); ++i) {
      if (!patterns[i].Matches(name)) continue;
      ++matches;
      ASSERT_TRUE(std::ranges::binary_search(candidates, i)) << texts[i] << " on " << name;
    }
  }
  EXPECT_GT(matches, 1000);
}

TEST(PatternIndex, LeavesOutThoseWhoseLiteralsAreAbsent) {
  std::vector<std::string> patterns = {"(", ".*"};
  for (int i = 2; i < 1000; ++i) patterns.push_back(fmt::format(".*/layer_{}/.*bias", i));
  const PatternIndex index(patterns);
  for (int i = 0; i < PatternIndex::kFew; ++i) EXPECT_EQ(index.Candidates("").size(), patterns.size());
  EXPECT_EQ(index.Candidates("model/layer_123/bias"), (std::vector{0, 1, 123}));
}

}  // namespace
}  // namespace modellint
