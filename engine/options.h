#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/pattern.h"
#include "model/dtype.h"
#include "model/shape.h"

namespace modellint {

// An option that a rule takes in the config.
struct OptionSpec {
  enum class Type {
    kText,        // std::string
    kTexts,       // std::vector<std::string>
    kPatterns,    // std::vector<Pattern>
    kCount,       // int64_t
    kSize,        // int64_t, in bytes
    kDtypes,      // std::vector<DataType>
    kSignatures,  // SignatureContracts
  };

  std::string_view name;
  Type type;
  std::string_view description;
};

// For the manual: "list of patterns".
std::string_view OptionTypeName(OptionSpec::Type type);

// Stands in the place of the dtype for a ragged or other composite tensor, which has none.
inline constexpr std::string_view kCompositeContract = "composite";

// `float32[?,4]`
struct TensorContract {
  DataType type = tensorflow::DT_INVALID;  // DT_INVALID for a composite tensor.
  std::optional<Shape> shape{};            // Nothing leaves it free.
};
using TensorContracts = std::map<std::string, TensorContract, std::less<>>;

// What a signature must look like. A side that is not given is free.
struct SignatureContract {
  std::optional<TensorContracts> inputs{};
  std::optional<TensorContracts> outputs{};
};
using SignatureContracts = std::map<std::string, SignatureContract, std::less<>>;

using OptionValue = std::variant<std::string, std::vector<std::string>, std::vector<Pattern>, int64_t,
                                 std::vector<DataType>, SignatureContracts>;

// The options that the config gives one rule.
struct Options {
  std::map<std::string, OptionValue, std::less<>> values;

  // Null if the option is not given.
  template <typename T>
  const T* Get(std::string_view name) const {
    const auto found = values.find(name);
    return found == values.end() ? nullptr : std::get_if<T>(&found->second);
  }

  // Lists add up, signatures merge by name, and other values are replaced.
  void Merge(const Options& later);
};

}  // namespace modellint
