#include <atomic>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "base/disk.h"
#include "base/file.h"
#include "base/nearest.h"
#include "base/parallel.h"
#include "base/pattern.h"
#include "base/shared_values.h"
#include "base/text.h"
#include "base/unicode.h"
#include "tests/support/sandbox.h"

namespace modellint {
namespace {

TEST(ParseNumber, TakesOnlyAWholeDecimalRealThatFits) {
  EXPECT_EQ(ParseNumber<double>("-1.5e3"), -1500);
  EXPECT_EQ(ParseNumber<double>(".5"), 0.5);
  EXPECT_EQ(ParseNumber<double>("1e-310"), 1e-310);
  EXPECT_GT(ParseNumber<double>("inf"), 1e308);
  for (const std::string_view text : {"", " 1", "1 ", "+1", "0x10", "1e", "1,5", "1e999", "1e-999", "-"}) {
    EXPECT_EQ(ParseNumber<double>(text), std::nullopt) << text;
  }
}

TEST(Escape, LeavesTextAndSpellsOutTheRest) {
  EXPECT_EQ(Escape("modèle/层_1"), "modèle/层_1");
  EXPECT_EQ(Escape("a\nb\x1b[0m"), R"(a\nb\x1b[0m)");
  EXPECT_EQ(Escape("\xff\xc0\x80\xed\xa0\x80\xe2\x82"), R"(\xff\xc0\x80\xed\xa0\x80\xe2\x82)");
  EXPECT_EQ(Escape("\xe2\x80\xa8"), R"(\u2028)");
}

TEST(NormalizeText, DecodesSurrogatePairs) {
  std::string text("\xff\xfe\x3d\xd8\x00\xde\r\0\n\0", 10);
  EXPECT_TRUE(NormalizeText(text).utf16);
  EXPECT_EQ(text, "\xf0\x9f\x98\x80\n");
}

TEST(DidYouMean, SuggestsOnlyWhatIsNear) {
  const std::vector<std::string> names = {"transpose_a", "transpose_b", "logits"};
  EXPECT_EQ(DidYouMean("tranpsose_b", names), "; did you mean 'transpose_b'?");
  EXPECT_EQ(DidYouMean("LOGITS", names), "; did you mean 'logits'?");
  EXPECT_EQ(DidYouMean("labels", names), "");
}

TEST(Pattern, LetsNoNameSlipPastADot) {
  const Result<Pattern> pattern = Pattern::Compile("Read.*");
  ASSERT_TRUE(pattern);
  EXPECT_TRUE(pattern->Matches("Read\nFile\xff"));
  EXPECT_FALSE(pattern->Matches("xRead"));
}

TEST(File, SaysWhenItHasShrunk) {
  const Sandbox sandbox;
  ASSERT_TRUE(sandbox.Write("shard", "0123456789"));
  const Result<File> file = Disk().Open(sandbox.PathOf("shard"));
  ASSERT_TRUE(file);
  ASSERT_EQ(sandbox.Run("truncate -s 4 shard").status, 0);
  const Result<std::string> bytes = file->Read(0, 10);
  ASSERT_FALSE(bytes);
  EXPECT_EQ(bytes.error().message, "it became shorter while it was being read");
}

TEST(Threads, NestedLoopsRunEachTaskOnce) {
  SetJobs(4);
  std::vector<std::atomic<int>> runs(size_t{40} * 50);
  ParallelFor(40, [&](size_t outer) { ParallelFor(50, [&](size_t inner) { ++runs[outer * 50 + inner]; }); });
  for (const auto& count : runs) EXPECT_EQ(count, 1);
  SetJobs(0);
}

void ThrowAtSeven(size_t index) {
  if (index == 7) throw std::length_error("seven");
}

TEST(SharedValues, MakesAValueOnceWhileItIsAmongTheLatest) {
  SharedValues values;
  int made = 0;
  const auto get = [&](const std::string& key) {
    return *values.Get<int>(key, [&] { return std::make_shared<const int>(++made); });
  };
  EXPECT_EQ(get("cold"), 1);
  for (size_t i = 0; i < SharedValues::kMostKept; ++i) {
    EXPECT_EQ(get("hot"), 2);
    get(std::to_string(i));
  }
  EXPECT_GT(get("cold"), 2);
}

TEST(Threads, AnExceptionReachesTheCaller) {
  SetJobs(4);
  EXPECT_THROW(ParallelFor(100, ThrowAtSeven), std::length_error);
  SetJobs(0);
}

}  // namespace
}  // namespace modellint
