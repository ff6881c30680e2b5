#include "formats/tensorflow/graph/op_registry.h"

#include <algorithm>
#include <functional>
#include <string_view>

#include <gtest/gtest.h>

#include "formats/tensorflow/graph/ports.h"

namespace modellint {
namespace {

TEST(OpRegistryTest, ReleasesGoByMinorVersion) {
  EXPECT_EQ(OpRegistry::ForRelease("2.15.1")->release(), "2.15");
  EXPECT_EQ(OpRegistry::ForRelease("2.8")->graph_version(), 987);
  for (const char* unknown : {"", "2", "2.1", "2.2", "2.150", "2.15.", "2.15.x", "2.015", "2.15.1.1", "2.15.0-rc0"}) {
    EXPECT_EQ(OpRegistry::ForRelease(unknown), nullptr) << unknown;
  }
  EXPECT_TRUE(std::ranges::is_sorted(OpRegistry::All(), {}, &OpRegistry::graph_version));
}

TEST(OpRegistryTest, OpsComeAndGo) {
  EXPECT_EQ(FirstReleaseWith("DisableCopyOnRead")->release(), "2.10");
  EXPECT_EQ(OpRegistry::ForRelease("2.9")->Find("DisableCopyOnRead"), nullptr);
  EXPECT_NE(OpRegistry::ForRelease("2.10")->Find("DTensorShardedPrefix"), nullptr);
  EXPECT_EQ(OpRegistry::Newest().Find("DTensorShardedPrefix"), nullptr);
  EXPECT_EQ(FirstReleaseWith("MatMull"), nullptr);
}

TEST(OpRegistryTest, HasAgreesWithFind) {
  for (const OpRegistry& release : OpRegistry::All()) {
    for (const char* op : {"MatMul", "DisableCopyOnRead", "DTensorShardedPrefix", "MatMull", ""}) {
      EXPECT_EQ(release.Has(op), release.Find(op) != nullptr) << release.release() << ' ' << op;
    }
  }
}

TEST(OpRegistryTest, EachReleaseHasItsOwnDefinition) {
  EXPECT_EQ(FindAttrDef(*OpRegistry::ForRelease("2.8")->Find("MatMul"), "grad_a"), nullptr);
  EXPECT_NE(FindAttrDef(*OpRegistry::Newest().Find("MatMul"), "grad_a"), nullptr);
}

TEST(OpRegistryTest, InternalOpsOfAnyBuildAreInEveryRelease) {
  for (const OpRegistry& release : OpRegistry::All()) EXPECT_NE(release.Find("_MklAddN"), nullptr) << release.release();
}

TEST(OpRegistryTest, EveryListedOpParses) {
  for (const OpRegistry& release : OpRegistry::All()) {
    const auto names = release.Names();
    EXPECT_GT(names.size(), 1400U);
    EXPECT_EQ(std::ranges::adjacent_find(names, std::greater_equal<>()), names.end());
    for (const std::string_view name : names) {
      const auto* op = release.Find(name);
      ASSERT_NE(op, nullptr) << name;
      ASSERT_EQ(op->name(), name);
    }
  }
}

}  // namespace
}  // namespace modellint
