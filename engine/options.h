#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "base/pattern.h"
#include "model/dtype.h"
#include "model/tensor_spec.h"

namespace modellint {

// An option that a rule takes in the config, without its C++ type: see Option.
struct OptionSpec {
  // In the order of OptionValue.
  enum class Type { kText, kTexts, kPatterns, kCount, kSize, kDtypes, kSignatures, kNumber, kPercent };

  std::string_view name;
  Type type;
  std::string_view description;
};

// For the manual: "list of patterns".
std::string_view OptionTypeName(OptionSpec::Type type);

// By key. A shape of unknown rank leaves the shape free.
using TensorContracts = std::map<std::string, TensorSpec, std::less<>>;

// What a signature must look like. A side that is not given is free.
struct SignatureContract {
  std::optional<TensorContracts> inputs{};
  std::optional<TensorContracts> outputs{};
};
using SignatureContracts = std::map<std::string, SignatureContract, std::less<>>;

struct ByteSize {
  int64_t bytes = 0;
};

struct Percent {
  double value = 0;  // 10 for `10%`.
};

using OptionValue = std::variant<std::string, std::vector<std::string>, std::vector<Pattern>, int64_t, ByteSize,
                                 std::vector<DataType>, SignatureContracts, double, Percent>;

// The one declaration of an option. A rule lists it in `options`, and asks Reporter::Get for its value.
template <typename T>
struct Option : OptionSpec {
  constexpr Option(std::string_view key, std::string_view about) : OptionSpec{key, TypeFor(), about} {}

 private:
  template <size_t Index = 0>
  static constexpr Type TypeFor() {
    if constexpr (std::is_same_v<std::variant_alternative_t<Index, OptionValue>, T>) {
      return static_cast<Type>(Index);
    } else {
      return TypeFor<Index + 1>();
    }
  }
};

// The options that the config gives one rule.
struct Options {
  std::map<std::string, OptionValue, std::less<>> values;

  // Lists add up, signatures merge by name, and other values are replaced.
  void Merge(const Options& later);
};

}  // namespace modellint
