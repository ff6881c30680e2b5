#include "formats/safetensors/header.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include <nlohmann/json.hpp>

#include "base/limits.h"
#include "base/nearest.h"
#include "base/text.h"
#include "base/unicode.h"
#include "model/narrow_dtypes.h"

namespace modellint {
namespace {

constexpr auto kSafetensorsTypes = std::to_array<SafetensorsType>({
    {"F32", tensorflow::DT_FLOAT, 32},
    {"F16", tensorflow::DT_HALF, 16},
    {"BF16", tensorflow::DT_BFLOAT16, 16},
    {"F64", tensorflow::DT_DOUBLE, 64},
    {"C64", tensorflow::DT_COMPLEX64, 64},
    {"BOOL", tensorflow::DT_BOOL, 8},
    {"I8", tensorflow::DT_INT8, 8},
    {"I16", tensorflow::DT_INT16, 16},
    {"I32", tensorflow::DT_INT32, 32},
    {"I64", tensorflow::DT_INT64, 64},
    {"U8", tensorflow::DT_UINT8, 8},
    {"U16", tensorflow::DT_UINT16, 16},
    {"U32", tensorflow::DT_UINT32, 32},
    {"U64", tensorflow::DT_UINT64, 64},
    {"F8_E5M2", tensorflow::DT_FLOAT8_E5M2, 8},
    {"F8_E4M3", tensorflow::DT_FLOAT8_E4M3FN, 8},
    {"F8_E4M3FNUZ", tensorflow::DT_FLOAT8_E4M3FNUZ, 8},
    {"F8_E5M2FNUZ", tensorflow::DT_FLOAT8_E5M2FNUZ, 8},
    {"F8_E8M0", kFloat8E8m0, 8},
    {"F6_E2M3", kFloat6E2m3, 6},
    {"F6_E3M2", kFloat6E3m2, 6},
    {"F4", tensorflow::DT_FLOAT4_E2M1FN, 4},
});

std::string SuggestSafetensorsType(std::string_view name) {
  for (const SafetensorsType& type : kSafetensorsTypes) {
    if (ToLower(name) == TypeName(type.dtype) || ToLower(name) == ToLower(type.name))
      return fmt::format("; did you mean '{}'?", type.name);
  }
  return DidYouMean(name, kSafetensorsTypes, &SafetensorsType::name);
}

// Takes the parser's events. A tree of values would lose a key that is there twice, and be several times slower.
class HeaderEvents {
 public:
  HeaderEvents(SafetensorsHeader& header, size_t size) : header_(header), size_(size) {}

  // NOLINTBEGIN(readability-identifier-naming): nlohmann's names.
  bool null() { return Take(Token::kNull); }
  bool boolean(bool /*value*/) { return Take(Token::kOther); }
  bool number_integer(int64_t /*value*/) { return Take(Token::kOther); }
  bool number_float(double /*value*/, const std::string& /*text*/) { return Take(Token::kOther); }
  bool binary(nlohmann::json::binary_t& /*value*/) { return Take(Token::kOther); }
  bool number_unsigned(uint64_t value) {
    number_ = value;
    return Take(Token::kSize);
  }
  bool string(std::string& value) {
    text_ = value;
    return Take(Token::kString);
  }
  bool start_object(size_t /*elements*/) { return Take(Token::kObject) && Descend(); }
  bool start_array(size_t /*elements*/) { return Take(Token::kList) && Descend(); }
  bool end_object() { return Ascend(); }
  bool end_array() { return Ascend(); }
  bool key(std::string& name) { return TakeKey(name); }
  bool parse_error(size_t position, const std::string& /*token*/, const nlohmann::json::exception& /*error*/) {
    return BadHeader(position > size_ ? "is not JSON: it breaks off"
                                      : fmt::format("is not JSON: it goes wrong at its byte {}", position));
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  enum class Token { kNull, kSize, kString, kObject, kList, kOther };
  // An entry that is written as a list has the first three in this order.
  enum Field : size_t { kDtype, kShape, kOffsets, kUnknownField };
  enum Depth : int { kOutside, kInHeader, kInEntry, kInField };

  static constexpr std::array<std::string_view, kUnknownField> kFieldNames = {"dtype", "shape", "data_offsets"};
  static constexpr int kDeepest = 127;  // The library's own limit.

  bool BadHeader(std::string predicate) {
    header_.fault = {std::nullopt, std::move(predicate)};
    return false;
  }
  bool BadEntry(std::string predicate) {
    header_.fault = {entry().name, std::move(predicate)};
    return false;
  }
  SafetensorsEntry& entry() { return header_.entries.back(); }

  bool Descend() { return ++depth_ <= kDeepest || BadHeader(fmt::format("nests more than {} levels deep", kDeepest)); }

  bool Ascend() {
    if (--depth_ != kInHeader || in_metadata_) return true;
    for (size_t field = 0; field < kFieldNames.size(); ++field) {
      if (!has_field_.at(field)) return BadEntry(fmt::format("has no '{}'", kFieldNames.at(field)));
    }
    if (entry().type == nullptr) return BadEntry("has a dtype that is no name");
    return offsets_ == 2 || BadEntry(fmt::format("has {} in 'data_offsets', not 2", Counted(offsets_, "number")));
  }

  bool TakeKey(std::string& name) {
    if (depth_ == kInHeader) {
      in_metadata_ = name == "__metadata__";
      if (in_metadata_) return !std::exchange(has_metadata_, true) || BadHeader("has '__metadata__' twice");
      header_.entries.push_back({.name = name});
      has_field_ = {};
      offsets_ = 0;
    } else if (in_metadata_) {
      metadata_key_ = name;
    } else if (depth_ == kInEntry) {
      field_ = static_cast<size_t>(std::ranges::find(kFieldNames, name) - kFieldNames.begin());
    } else if (depth_ == kInField && field_ == kDtype) {
      return SetType(name);  // The library also takes {"F32": null}.
    }
    return true;
  }

  bool Take(Token token) {
    if (depth_ == kOutside) return token == Token::kObject || BadHeader("is no JSON object");
    if (in_metadata_) return TakeMetadata(token);
    if (depth_ == kInHeader) {
      is_list_ = token == Token::kList;
      position_ = 0;
      return is_list_ || token == Token::kObject || BadEntry("has no dtype, shape and offsets");
    }
    return depth_ == kInEntry ? StartField(token) : field_ == kUnknownField || TakeInField(token);
  }

  bool TakeMetadata(Token token) {
    if (depth_ == kInHeader)
      return token == Token::kObject || token == Token::kNull || BadHeader("has a '__metadata__' that is no object");
    return token == Token::kString || BadHeader(fmt::format("has metadata '{}' that is no string", metadata_key_));
  }

  bool StartField(Token token) {
    if (is_list_) field_ = position_++;
    if (field_ == kUnknownField) return !is_list_ || BadEntry("is a list of more than dtype, shape and offsets");
    if (std::exchange(has_field_.at(field_), true))
      return BadHeader(fmt::format("gives '{}' twice for tensor '{}'", kFieldNames.at(field_), entry().name));
    if (field_ != kDtype)
      return token == Token::kList || BadEntry(fmt::format("has a '{}' that is no list", kFieldNames.at(field_)));
    if (token == Token::kString) return SetType(text_);
    return token == Token::kObject || BadEntry("has a dtype that is no name");
  }

  bool SetType(std::string_view name) {
    if (entry().type != nullptr) return BadEntry("has two dtypes");
    const auto* type = std::ranges::find(kSafetensorsTypes, name, &SafetensorsType::name);
    if (type == kSafetensorsTypes.end())
      return BadEntry(fmt::format("has the unknown dtype '{}'{}", name, SuggestSafetensorsType(name)));
    entry().type = type;
    return true;
  }

  bool TakeInField(Token token) {
    if (field_ == kDtype) return token == Token::kNull || BadEntry("has a dtype that is no name");
    if (token != Token::kSize)
      return BadEntry(fmt::format("has a value in '{}' that is no whole number of 0 or more", kFieldNames.at(field_)));
    if (field_ == kOffsets) {
      (offsets_++ == 0 ? entry().begin : entry().end) = number_;
      return true;
    }
    if (number_ > uint64_t{std::numeric_limits<int64_t>::max()})
      return BadEntry(fmt::format("has the impossible dimension {}", number_));
    entry().dims.push_back(static_cast<int64_t>(number_));
    return std::ssize(entry().dims) <= kMaxRank || BadEntry(fmt::format("has more than {} dimensions", kMaxRank));
  }

  SafetensorsHeader& header_;
  size_t size_;
  int depth_ = kOutside;
  uint64_t number_ = 0;
  std::string_view text_;

  bool in_metadata_ = false;
  bool has_metadata_ = false;
  std::string metadata_key_;

  // Of the current entry.
  bool is_list_ = false;
  size_t position_ = 0;
  size_t field_ = kUnknownField;
  std::array<bool, kUnknownField> has_field_{};
  int64_t offsets_ = 0;
};

}  // namespace

SafetensorsHeader ParseSafetensorsHeader(std::string_view text) {
  SafetensorsHeader header;
  // The parser would pass over the mark, and take a zero byte for the end.
  if (text.starts_with("\xEF\xBB\xBF")) {
    header.fault = {std::nullopt, "begins with a byte order mark"};
  } else if (text.find('\0') != std::string_view::npos) {
    header.fault = {std::nullopt, "holds zero bytes; only spaces may pad it"};
  } else if (HeaderEvents events(header, text.size()); !nlohmann::json::sax_parse(text, &events)) {
    if (!IsValidUtf8(text)) header.fault = {std::nullopt, "is not UTF-8"};
  }
  return header;
}

}  // namespace modellint
