#include <algorithm>
#include <string_view>

#include <gtest/gtest.h>

#include "formats/tensorflow/graph/op_registry.h"
#include "formats/tensorflow/kernels/registry.h"

namespace modellint {
namespace {

TEST(KernelRegistryTest, KnowsOnlyWholeNames) {
  for (const KernelRegistry& release : KernelRegistry::All()) {
    for (const char* op : {"", "#", "Ab", "Abs ", "MatMull", "_MklAddN", "zzz", "Abs\nAcos"}) {
      EXPECT_FALSE(release.Knows(op)) << op;
    }
    for (const char* op : {"Abort", "Add", "AddN", "ZipDataset"}) EXPECT_FALSE(release.KernelsOf(op).empty()) << op;
    EXPECT_TRUE(release.Knows("CudnnRNN"));
    EXPECT_TRUE(release.KernelsOf("CudnnRNN").empty());
  }
}

// The rule looks up the definition of each op that has known kernels.
TEST(KernelRegistryTest, KnowsNearlyEveryOpOfItsReleaseAndNoOther) {
  for (const KernelRegistry* release : {&KernelRegistry::All().front(), &KernelRegistry::All().back()}) {
    const auto names = release->ops().Names();
    const auto is_public = [](std::string_view op) { return !op.starts_with('_'); };
    const auto known = std::ranges::count_if(names, [&](std::string_view op) { return release->Knows(op); });
    EXPECT_GT(known * 100, std::ranges::count_if(names, is_public) * 95);
    for (const std::string_view op : OpRegistry::Newest().Names()) {
      EXPECT_TRUE(release->ops().Has(op) || !release->Knows(op)) << op;
    }
  }
}

}  // namespace
}  // namespace modellint
