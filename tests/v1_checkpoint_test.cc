#include <limits>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include "base/disk.h"
#include "base/memory_file.h"
#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/checkpoint/sorted_table.h"
#include "tests/support/sandbox.h"
#include "tests/support/table_encoder.h"

// Tensors that are too large to be held, and so are read in parts.
namespace modellint {
namespace {

constexpr int kLargeV1Count = 700'000;

std::string V1FileWith(DataType dtype, const tensorflow::TensorProto& values, const TableLayout& layout = {}) {
  tensorflow::SavedTensorSlices list;
  tensorflow::SavedSliceMeta& meta = *list.mutable_meta()->add_tensor();
  meta.set_name("w");
  meta.set_type(dtype);
  meta.mutable_shape()->add_dim()->set_size(kLargeV1Count);
  meta.add_slice()->add_extent();
  tensorflow::SavedTensorSlices record;
  *record.mutable_data()->mutable_data() = values;
  const std::string key = SliceKeyPrefix("w") + SliceKeySuffix(ExtentsOf(meta.slice(0)));
  return EncodeTable({{"", list.SerializeAsString()}, {key, record.SerializeAsString()}}, layout);
}

// The first fault, or else where the first NaN is.
std::string VerdictOnV1(const std::string& bytes) {
  const Sandbox sandbox;
  EXPECT_TRUE(sandbox.Write("model", bytes));
  const Checkpoint checkpoint(Disk(), sandbox.PathOf("model"), ReadDepth::kValues);
  if (!checkpoint.faults().empty()) return checkpoint.faults().front().fault.message;
  return std::to_string(checkpoint.ScanOf(*checkpoint.Find("w")).first_nan);
}

TEST(LargeV1Tensor, OfFloatsIsCountedScannedAndChecksummed) {
  tensorflow::TensorProto values;
  values.mutable_float_val()->Resize(kLargeV1Count, 0.5F);
  EXPECT_EQ(VerdictOnV1(V1FileWith(tensorflow::DT_FLOAT, values)), "-1");
  values.set_float_val(400'000, std::numeric_limits<float>::quiet_NaN());
  std::string bytes = V1FileWith(tensorflow::DT_FLOAT, values);
  EXPECT_EQ(VerdictOnV1(bytes), "400000");
  EXPECT_EQ(VerdictOnV1(V1FileWith(tensorflow::DT_FLOAT, values, {.block_type = 1})), "400000");
  bytes[bytes.size() / 2] ^= 1;
  EXPECT_EQ(VerdictOnV1(bytes), "'model' is damaged: the block at byte 0 fails its checksum");
  values.mutable_float_val()->RemoveLast();
  EXPECT_EQ(VerdictOnV1(V1FileWith(tensorflow::DT_FLOAT, values)),
            "the record of tensor 'w' holds 699999 values, but its shape [700000] needs 700000");
}

TEST(LargeV1Tensor, OfVarintsIsCutBetweenNumbers) {
  tensorflow::TensorProto values;
  values.mutable_half_val()->Resize(kLargeV1Count, 0x4000);  // Three bytes each.
  values.set_half_val(kLargeV1Count - 1, 0x7E00);
  EXPECT_EQ(VerdictOnV1(V1FileWith(tensorflow::DT_HALF, values)), "699999");
}

TEST(LargeV1Tensor, StaysInTheFileOnlyAtTheEndOfItsBlock) {
  const std::string large = std::string(2 * kLargestHeldBlock, 'x') + "end";
  for (const bool is_last : {true, false}) {
    TableRows rows = {{"a", "small"}, {"b", large}};
    if (!is_last) rows.emplace_back("c", "small");
    TableRows read;
    int left_in_file = 0;
    const auto visit = [&](std::string_view key, std::string_view value) {
      read.emplace_back(key, value);
      return true;
    };
    EXPECT_TRUE(ReadTable(FileInMemory(EncodeTable(rows)), visit, {}, [&](std::string_view key, const File& value) {
      ++left_in_file;
      return visit(key, *value.Read(0, value.size()));
    }));
    EXPECT_TRUE(read == rows);
    EXPECT_EQ(left_in_file, is_last ? 1 : 0);
  }
}

}  // namespace
}  // namespace modellint
