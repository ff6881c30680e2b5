#include "model/protobuf/wire.h"

#include <string_view>

#include <gtest/gtest.h>

namespace modellint {
namespace {

TEST(WireFields, GivesEachTypeOfValue) {
  WireFields fields("\x08\xAC\x02\x12\x02hi\x1D\x04\x03\x02\x01\x81\x01\x08\x07\x06\x05\x04\x03\x02\x01");
  ASSERT_TRUE(fields.Next());
  EXPECT_EQ(fields.integer(), 300U);
  EXPECT_FALSE(fields.NextIf(2, WireType::kVarint));
  ASSERT_TRUE(fields.NextIf(2, WireType::kBytes));
  EXPECT_EQ(fields.body(), "hi");
  EXPECT_EQ(fields.encoded(), "\x12\x02hi");
  ASSERT_TRUE(fields.Next());
  EXPECT_EQ(fields.integer(), 0x01020304U);
  ASSERT_TRUE(fields.Next());
  EXPECT_EQ(fields.number(), 16);
  EXPECT_EQ(fields.integer(), 0x0102030405060708U);
  EXPECT_FALSE(fields.Next());
  EXPECT_EQ(fields.rest(), "");
}

TEST(WireFields, StopsBeforeDamage) {
  for (const std::string_view bytes : {"\x08", "\x08\x80", "\x12\x03hi", "\x1D\x01", "\x0F", "\x02\x01x"}) {
    WireFields fields(bytes);
    EXPECT_FALSE(fields.Next());
    EXPECT_EQ(fields.rest(), bytes);
  }
}

TEST(WireFields, GivesTheStartOfACutBodyOnRequest) {
  WireFields fields("\x12\x03hi");
  ASSERT_TRUE(fields.NextEvenIfCut());
  EXPECT_EQ(fields.body(), "hi");
  EXPECT_EQ(fields.rest(), "");
}

}  // namespace
}  // namespace modellint
