#include "base/wildcard.h"

#include <string_view>

#include <gtest/gtest.h>

namespace modellint {
namespace {

TEST(Wildcards, MatchWholeNames) {
  using std::string_view_literals::operator""sv;
  constexpr std::string_view kList = "Save Restore* *Sampler";
  for (const auto name : {"Save"sv, "Restore"sv, "Restore/V2"sv, ".Sampler"sv, "\xFF\0Sampler"sv}) {
    EXPECT_TRUE(MatchesWildcards(kList, name)) << name;
  }
  for (const auto name : {""sv, "SaveV2"sv, "Restor"sv, "*"sv, "Sampler\0"sv}) {
    EXPECT_FALSE(MatchesWildcards(kList, name)) << name;
  }
}

}  // namespace
}  // namespace modellint
