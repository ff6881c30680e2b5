#include "formats/tensorflow/checkpoint/checkpoint.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <random>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "base/crc32c.h"
#include "base/disk.h"
#include "base/file_window.h"
#include "base/parallel.h"
#include "formats/tensorflow/checkpoint/tiling.h"
#include "tests/support/encoders.h"
#include "tests/support/sandbox.h"
#include "tests/support/table_encoder.h"

namespace modellint {
namespace {

using namespace std::string_literals;

constexpr std::string_view kTestShard = "model.data-00000-of-00001";

std::string RandomBytes(size_t count, std::mt19937& random) {
  std::string bytes(count, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

TEST(Crc32c, GivesTheKnownMaskedValues) {
  EXPECT_EQ(MaskCrc32c(Crc32c("")), 0xA282EAD8U);
  EXPECT_EQ(MaskCrc32c(Crc32c("123456789")), 0xC78AB0E5U);
}

TEST(Crc32c, ExtendsAndCombinesAtEveryCut) {
  std::mt19937 random(1);
  const std::string bytes = RandomBytes(300, random);
  for (size_t cut = 0; cut <= bytes.size(); ++cut) {
    const uint32_t first = Crc32c(bytes.substr(0, cut));
    EXPECT_EQ(ExtendCrc32c(first, bytes.substr(cut)), Crc32c(bytes));
    EXPECT_EQ(CombineCrc32c(first, Crc32c(bytes.substr(cut)), bytes.size() - cut), Crc32c(bytes));
  }
}

// The test encoder shares these functions, so only fixed bytes can show that they agree with TensorFlow.
TEST(SliceKey, IsSpelledAsTensorFlowDoes) {
  EXPECT_EQ(SliceKeyPrefix("a\0\xFF"s), "\0a\0\xFF\xFF\0\0\1"s);
  EXPECT_EQ(TensorNameInKey(SliceKeyPrefix("a\0\xFF"s) + "\1\2"), "a\0\xFF"s);
  EXPECT_EQ(SliceKeySuffix({}), "\0"s);
  EXPECT_EQ(SliceKeySuffix(std::vector<Extent>{{63, 64}, {}}), "\1\2\xBF\xC0\x40\x80\x7F"s);
  EXPECT_EQ(SliceKeySuffix(std::vector<Extent>{{8192, std::numeric_limits<int64_t>::max()}}),
            "\1\1\xE0\x20\0\xFF\xC0\x7F\xFF\xFF\xFF\xFF\xFF\xFF\xFF"s);
}

TEST(ValueScan, FindsOneNanAtEveryPosition) {
  const std::vector<std::pair<DataType, std::string>> nans = {
      {tensorflow::DT_FLOAT, "\1\0\x80\x7F"s},   {tensorflow::DT_DOUBLE, "\1\0\0\0\0\0\xF0\xFF"s},
      {tensorflow::DT_HALF, "\1\x7C"s},          {tensorflow::DT_BFLOAT16, "\x81\x7F"s},
      {tensorflow::DT_FLOAT8_E5M2, "\xFD"s},     {tensorflow::DT_FLOAT8_E4M3FN, "\xFF"s},
      {tensorflow::DT_FLOAT8_E4M3FNUZ, "\x80"s}, {tensorflow::DT_COMPLEX64, "\0\0\0\0\0\0\xC0\x7F"s}};
  constexpr int64_t kValues = 301;
  for (const auto& [dtype, nan] : nans) {
    const std::string finite(kValues * nan.size(), '\x7B');
    EXPECT_TRUE(ScanValues(dtype, finite).all_finite()) << TypeName(dtype);
    for (int64_t position = 0; position < kValues; ++position) {
      const ValueScan scan = ScanValues(dtype, std::string(finite).replace(position * nan.size(), nan.size(), nan));
      ASSERT_EQ(scan.nans, 1) << TypeName(dtype) << " at " << position;
      ASSERT_EQ(scan.first_nan, position);
      ASSERT_EQ(scan.infinities, 0);
    }
  }
}

void WriteEncoded(const Sandbox& sandbox, const Result<EncodedFiles>& files) {
  ASSERT_TRUE(files) << files.error().message;
  for (const auto& [path, bytes] : *files) ASSERT_TRUE(sandbox.Write(path, bytes));
}

void ExpectEveryFlipIsReported(const Sandbox& sandbox, std::string_view path, size_t unchecked_tail = 0) {
  const std::string bytes = *sandbox.Read(path);
  ASSERT_TRUE(Checkpoint(Disk(), sandbox.PathOf("model"), ReadDepth::kValues).sound());
  for (size_t bit = 0; bit < 8 * (bytes.size() - unchecked_tail); ++bit) {
    std::string flipped = bytes;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ (1U << (bit % 8)));
    ASSERT_TRUE(sandbox.Write(path, flipped));
    const Checkpoint checkpoint(Disk(), sandbox.PathOf("model"), ReadDepth::kValues);
    ASSERT_FALSE(checkpoint.sound()) << "bit " << bit << " of " << path;
    ASSERT_EQ(checkpoint.faults().size() + checkpoint.file_faults().size(), 1U) << "bit " << bit << " of " << path;
  }
}

constexpr size_t kTableFooter = 48;  // Mostly padding.

TEST(Checkpoint, ReportsAnyFlippedBitOfABundle) {
  const Sandbox sandbox;
  WriteEncoded(sandbox, EncodeBundle("model",
                                     "a float32 [3] = 1 2 3\n"
                                     "b string [3] = alpha '' \\xff\n"
                                     "c variant [2] = one two\n"
                                     "d int8 [4] slice=0,1\n"
                                     "d int8 [4] slice=1,3\n"));
  const std::string shard = *sandbox.Read(kTestShard);
  ExpectEveryFlipIsReported(sandbox, kTestShard);
  ASSERT_TRUE(sandbox.Write(kTestShard, shard));
  ExpectEveryFlipIsReported(sandbox, "model.index", kTableFooter);
}

TEST(Checkpoint, ReportsAnyFlippedBitOfAV1File) {
  const Sandbox sandbox;
  WriteEncoded(sandbox, EncodeV1Table("model", "a float32 [3] = 1 2 3\n"));
  ExpectEveryFlipIsReported(sandbox, "model", kTableFooter);
}

// A float32 tensor behind three bytes of another, so that its parts start at odd offsets.
void WriteLargeTensor(const Sandbox& sandbox, const std::string& data) {
  WriteEncoded(sandbox,
               EncodeBundle("model", fmt::format("a int8 [3]\nw float32 [1] | shape {{ dim {{ size: {} }} }} size: {} "
                                                 "crc32c: {}",
                                                 data.size() / 4, data.size(), MaskCrc32c(Crc32c(data)))));
  ASSERT_TRUE(sandbox.Write(kTestShard, "\1\1\1" + data));
}

TEST(Checkpoint, GivesTheSameResultForATensorThatThreadsShare) {
  std::string data(2 * kBytesPerTask + 1000, '\x3C');
  for (const size_t at : {kBytesPerTask + FileWindow::kBytes, data.size() - 4}) data.replace(at, 4, "\0\0\xC0\x7F"s);
  data.replace(kBytesPerTask - 4, 4, "\0\0\x80\xFF"s);
  const Sandbox sandbox;
  WriteLargeTensor(sandbox, data);
  for (const int jobs : {1, 4, 0}) {
    SetJobs(jobs);
    const Checkpoint checkpoint(Disk(), sandbox.PathOf("model"), ReadDepth::kValues);
    ASSERT_TRUE(checkpoint.sound());
    const ValueScan scan = checkpoint.ScanOf(*checkpoint.Find("w"));
    EXPECT_EQ(scan.values, data.size() / 4);
    EXPECT_EQ(scan.nans, 2);
    EXPECT_EQ(scan.first_nan, (kBytesPerTask + FileWindow::kBytes) / 4);
    EXPECT_EQ(scan.infinities, 1);
    EXPECT_EQ(scan.first_infinity, kBytesPerTask / 4 - 1);
  }
  for (const size_t at : {size_t{0}, size_t{kBytesPerTask}, data.size() - 1}) {
    ASSERT_TRUE(sandbox.Write(kTestShard, "\1\1\1" + std::string(data).replace(at, 1, "\1")));
    EXPECT_FALSE(Checkpoint(Disk(), sandbox.PathOf("model"), ReadDepth::kValues).sound()) << "byte " << at;
  }
}

TEST(Checkpoint, VerifiesStringsThatOutgrowTheWindow) {
  const Sandbox sandbox;
  WriteEncoded(sandbox, EncodeBundle("model", "long string [2] = a " + std::string(FileWindow::kBytes + 1, 'b')));
  EXPECT_TRUE(Checkpoint(Disk(), sandbox.PathOf("model"), ReadDepth::kValues).sound());
}

TEST(FileWindow, FailsOnAFileThatShrinks) {
  const Sandbox sandbox;
  ASSERT_TRUE(sandbox.Write("shard", std::string(100, 'x')));
  const auto file = Disk().Open(sandbox.PathOf("shard"));
  ASSERT_TRUE(file);
  std::filesystem::resize_file(sandbox.PathOf("shard"), 50);
  FileWindow window(*file, 100);
  EXPECT_EQ(window.At(0, 100), "");
  EXPECT_TRUE(window.error());
}

TEST(Table, RefusesKeysThatExpandPastTheLimit) {
  constexpr size_t kKeyBytes = 4000;
  std::string block = "\0"s + EncodeVarint(kKeyBytes) + '\0' + std::string(kKeyBytes, 'k');
  for (size_t shared = kKeyBytes; shared < kKeyBytes + 200; ++shared) block += EncodeVarint(shared) + "\1\0k"s;
  const Sandbox sandbox;
  ASSERT_TRUE(sandbox.Write("model.index", EncodeTableOfBlock(block + EncodeFixed(0, 4) + EncodeFixed(1, 4), 0)));
  const Checkpoint checkpoint(Disk(), sandbox.PathOf("model"), ReadDepth::kValues);
  ASSERT_EQ(checkpoint.faults().size(), 1U);
  EXPECT_NE(checkpoint.faults()[0].fault.message.find("past the limit"), std::string::npos);
}

using TestBox = std::vector<Extent>;

// Cuts the tensor at random, and then may drop, move or add a slice.
std::vector<TestBox> RandomSlices(const std::vector<int64_t>& dims, std::mt19937& random) {
  const auto below = [&](auto bound) { return static_cast<int64_t>(random() % static_cast<uint64_t>(bound)); };
  std::vector<TestBox> boxes(1);
  for (const int64_t dim : dims) boxes[0].push_back({0, dim});
  for (int64_t cuts = below(120); cuts > 0; --cuts) {
    TestBox& box = boxes[below(boxes.size())];
    const int64_t axis = below(dims.size());
    if (box[axis].length < 2) continue;
    TestBox rest = box;
    box[axis].length = 1 + below(box[axis].length - 1);
    rest[axis] = {box[axis].start + box[axis].length, rest[axis].length - box[axis].length};
    boxes.push_back(rest);
  }
  std::shuffle(boxes.begin(), boxes.end(), random);
  if (below(3) == 0 && boxes.size() > 1) boxes.pop_back();
  if (below(6) == 0) boxes.push_back(boxes.front());
  if (below(3) == 0) {
    const int64_t axis = below(dims.size());
    Extent& extent = boxes[below(boxes.size())][axis];
    extent.start = below(dims[axis]);
    extent.length = 1 + below(dims[axis] - extent.start);
  }
  return boxes;
}

// The row-major positions of a box's elements.
std::vector<int64_t> CellsOfBox(const std::vector<int64_t>& dims, const TestBox& box) {
  std::vector<int64_t> cells = {0};
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    std::vector<int64_t> longer;
    for (const int64_t cell : cells) {
      for (int64_t i = 0; i < box[axis].length; ++i) longer.push_back(cell * dims[axis] + box[axis].start + i);
    }
    cells = std::move(longer);
  }
  return cells;
}

void ExpectTilingAgreesWithCounting(const std::vector<int64_t>& dims, const std::vector<TestBox>& boxes) {
  Tiling tiling(dims);
  std::vector<int> covers(ElementCount(dims).value_or(0));
  for (const TestBox& box : boxes) {
    tiling.Add(box);
    for (const int64_t cell : CellsOfBox(dims, box)) ++covers[cell];
  }
  const auto overlap = tiling.FindOverlap();
  ASSERT_TRUE(overlap);
  ASSERT_EQ(overlap->has_value(), std::ranges::max(covers) > 1);
  if (const auto& pair = *overlap) {
    EXPECT_LT(pair->first, pair->second);
    EXPECT_FALSE(CellsOfBox(dims, tiling.Intersection(*pair)).empty());
    return;
  }
  EXPECT_EQ(tiling.CoveredElements(), std::ranges::count(covers, 1));
  const auto gap = tiling.FindGap();
  ASSERT_EQ(gap.has_value(), std::ranges::min(covers) == 0);
  if (!gap) return;
  const std::vector<int64_t> cells = CellsOfBox(dims, *gap);
  ASSERT_FALSE(cells.empty());
  EXPECT_EQ(cells.front(), std::ranges::find(covers, 0) - covers.begin());
  for (const int64_t cell : cells) EXPECT_EQ(covers[cell], 0);
}

TEST(Tiling, AgreesWithBruteForce) {
  for (unsigned seed = 0; seed < 1500 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<int64_t> dims(1 + seed % 4);
    for (int64_t& dim : dims) dim = 1 + static_cast<int64_t>(random() % (20 / dims.size()));
    ExpectTilingAgreesWithCounting(dims, RandomSlices(dims, random));
  }
}

TEST(Tiling, AgreesWithBruteForceOnManySlices) {
  std::mt19937 random(1);
  for (const int64_t columns : {1, 3}) {
    const std::vector<int64_t> dims = {1200, columns};
    std::vector<TestBox> boxes;
    for (int64_t i = 0; i < 600 * columns; ++i) boxes.push_back({{i / columns * 2, 2}, {i % columns, 1}});
    std::ranges::shuffle(boxes, random);
    ExpectTilingAgreesWithCounting(dims, boxes);
    boxes.push_back({{777, 1}, {0, 1}});
    ExpectTilingAgreesWithCounting(dims, boxes);
  }
}

TEST(ValueScan, WithTheChecksumInOnePassGivesWhatTwoGive) {
  std::mt19937 random(1);
  std::string bytes = RandomBytes(FileWindow::kBytes + 80, random);
  for (char& byte : bytes) byte &= 0x3F;  // Finite in every type.
  for (const DataType type :
       {tensorflow::DT_HALF, tensorflow::DT_FLOAT, tensorflow::DT_COMPLEX128, tensorflow::DT_INT8}) {
    for (size_t at = 0; at < bytes.size(); at += size_t{16} * 1021) {
      const std::string with_nan = std::string(bytes).replace(at, 8, 8, '\xFF');
      uint32_t crc = Crc32c("before");
      const ValueScan scan = ScanAndChecksum(type, with_nan, /*big_endian=*/false, crc);
      const ValueScan expected = ScanValues(type, with_nan);
      ASSERT_EQ(crc, Crc32c("before" + with_nan));
      ASSERT_EQ(std::tie(scan.values, scan.nans, scan.first_nan),
                std::tie(expected.values, expected.nans, expected.first_nan));
    }
  }
}

}  // namespace
}  // namespace modellint
