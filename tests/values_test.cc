#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "model/weights/compare_values.h"
#include "model/weights/decode.h"
#include "model/weights/statistics.h"

namespace modellint {
namespace {

template <typename Number>
TensorEntry TensorOfNumbers(DataType dtype, const std::vector<Number>& numbers) {
  const std::string_view bytes(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number));
  return {.name = "t",
          .description = "tensor 't'",
          .place = {},
          .dtype = dtype,
          .shape = Shape(std::vector<int64_t>{std::ssize(numbers)}),
          .content = {.size = bytes.size(), .bytes = bytes}};
}

ValueStatistics StatisticsOfTensor(const TensorEntry& tensor) {
  const auto statistics = StatisticsOf(tensor);
  EXPECT_TRUE(statistics && statistics->has_value());
  return statistics ? statistics->value_or(ValueStatistics()) : ValueStatistics();
}

TEST(Values, FloatsGiveWhatTheSameDoublesGive) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal(0.5F, 3);
  for (const size_t count : {2, 31, 32, 33, 1023, 1024, 2049, 4097, 70001}) {
    std::vector<float> floats(count);
    for (size_t i = 0; i < count; ++i) floats[i] = i % 7 == 1 ? 0 : normal(random);
    const std::vector<double> doubles(floats.begin(), floats.end());
    const ValueStatistics quick = StatisticsOfTensor(TensorOfNumbers(tensorflow::DT_FLOAT, floats));
    const ValueStatistics plain = StatisticsOfTensor(TensorOfNumbers(tensorflow::DT_DOUBLE, doubles));
    SCOPED_TRACE(count);
    EXPECT_EQ(quick.range.min, std::ranges::min(floats));
    EXPECT_EQ(quick.range.max, std::ranges::max(floats));
    EXPECT_EQ(quick.range.zeros, static_cast<uint64_t>(std::ranges::count(floats, 0)));
    EXPECT_NEAR(quick.range.Mean(), std::reduce(doubles.begin(), doubles.end()) / static_cast<double>(count), 1e-12);
    EXPECT_NEAR(quick.deviation, plain.deviation, 1e-12);
    EXPECT_EQ(quick.histogram, plain.histogram);
  }
}

TEST(Values, ASmallSpreadAroundALargeMeanKeepsItsDigits) {
  std::vector<float> numbers(3'000'000);
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = i % 2 == 0 ? 16'000'000.0F : 16'000'001.0F;
  const ValueStatistics statistics = StatisticsOfTensor(TensorOfNumbers(tensorflow::DT_FLOAT, numbers));
  EXPECT_EQ(statistics.range.Mean(), 16'000'000.5);
  EXPECT_EQ(statistics.deviation, 0.5);
  EXPECT_EQ(statistics.histogram.front(), numbers.size() / 2);
  EXPECT_EQ(statistics.histogram.back(), numbers.size() / 2);
}

TEST(Values, AValueOnABorderIsInTheUpperBin) {
  std::vector<float> numbers(97 * 64);
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<float>(i % 97) - 7;
  Histogram expected;
  expected.fill(3 * 64);
  expected.back() += 64;
  EXPECT_EQ(StatisticsOfTensor(TensorOfNumbers(tensorflow::DT_FLOAT, numbers)).histogram, expected);
}

TEST(Values, OneNanAmongManyIsCountedAndLeftOut) {
  std::vector<float> numbers(5000, 2);
  numbers[0] = -2;
  numbers[3000] = std::nanf("");
  const ValueStatistics statistics = StatisticsOfTensor(TensorOfNumbers(tensorflow::DT_FLOAT, numbers));
  EXPECT_EQ(statistics.range.nans, 1U);
  EXPECT_EQ(statistics.range.max, 2);
  EXPECT_EQ(statistics.histogram.back(), 4998U);
}

TEST(Values, AChangeIsFoundAtAnyPlace) {
  const std::vector<float> before(10'000, 1);
  for (const size_t place : {0, 15, 4095, 4096, 9999}) {
    std::vector<float> after = before;
    after[place] = 51;
    const auto change =
        CompareValues(TensorOfNumbers(tensorflow::DT_FLOAT, before), TensorOfNumbers(tensorflow::DT_FLOAT, after));
    ASSERT_TRUE(change);
    EXPECT_EQ(change->changed, 1);
    EXPECT_EQ(change->max_abs, 50);
    EXPECT_EQ(change->relative, 0.5);
  }
}

TEST(Values, NarrowTypesDecodeToTheirLimits) {
  const auto decoded = [](DataType type, int packed_bits, std::string_view bytes) {
    std::vector<double> numbers(2);
    NumberDecoder(type, packed_bits).Decode(bytes, numbers);
    return numbers;
  };
  using Numbers = std::vector<double>;
  EXPECT_EQ(decoded(tensorflow::DT_FLOAT8_E4M3FN, 0, "\xFE\x01"), (Numbers{-448, 0x1p-9}));
  EXPECT_EQ(decoded(tensorflow::DT_FLOAT8_E4M3FNUZ, 0, "\x7F\x01"), (Numbers{240, 0x1p-10}));
  EXPECT_EQ(decoded(tensorflow::DT_FLOAT8_E5M2, 0, "\x7B\x01"), (Numbers{57344, 0x1p-16}));
  EXPECT_EQ(decoded(tensorflow::DT_FLOAT4_E2M1FN, 4, "\x1F"), (Numbers{-6, 0.5}));
  EXPECT_EQ(decoded(tensorflow::DT_INT4, 4, "\x78"), (Numbers{-8, 7}));
}

}  // namespace
}  // namespace modellint
