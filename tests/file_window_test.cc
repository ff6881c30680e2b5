#include "base/file_window.h"

#include <string_view>

#include <gtest/gtest.h>

#include "base/disk.h"
#include "base/file.h"
#include "tests/support/sandbox.h"

namespace modellint {
namespace {

TEST(FileWindow, EachLiveWindowHasItsOwnBuffer) {
  const Sandbox sandbox;
  ASSERT_TRUE(sandbox.Write("shard", "leftright"));
  const auto file = Disk().Open(sandbox.PathOf("shard"));
  ASSERT_TRUE(file);
  // The second round takes the buffers that the first has left.
  for (int round = 0; round < 2; ++round) {
    FileWindow first(*file, file->size());
    FileWindow second(*file, file->size());
    const std::string_view left = first.At(0, 4);
    EXPECT_EQ(second.At(4, 5), "right");
    EXPECT_EQ(left, "left");
    EXPECT_EQ(first.At(2, 4), "ftri");
  }
}

}  // namespace
}  // namespace modellint
