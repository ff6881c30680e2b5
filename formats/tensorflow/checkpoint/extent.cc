#include "formats/tensorflow/checkpoint/extent.h"

#include <bit>
#include <cstddef>

#include "base/text.h"

namespace modellint {
namespace {

// The fewest big-endian bytes that hold the number in 7 bits each, with that many top bits inverted.
void AppendOrderedSigned(std::string& key, int64_t value) {
  const auto bits = static_cast<uint64_t>(value);
  const size_t size = static_cast<size_t>(std::bit_width(value < 0 ? ~bits : bits)) / 7 + 1;
  for (size_t i = 0; i < size; ++i) {
    const size_t shift = 8 * (size - 1 - i);
    const uint64_t sign_fill = value < 0 ? 0xFF : 0;
    const uint64_t byte = shift < 64 ? bits >> shift : sign_fill;
    const size_t inverted = size > 8 * i ? size - 8 * i : 0;
    key += static_cast<char>(byte ^ (inverted >= 8 ? 0xFFU : 0xFF00U >> inverted));
  }
}

// TensorFlow's number parser also takes a plus sign and surrounding white space.
std::optional<int64_t> ParseSpecNumber(std::string_view text) {
  text = Trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  return ParseNumber<int64_t>(text);
}

std::vector<std::string_view> NonEmptyParts(std::string_view text, char separator) {
  std::vector<std::string_view> parts = Split(text, separator);
  std::erase(parts, std::string_view());
  return parts;
}

Result<Extent> ParseSpecExtent(std::string_view text) {
  if (text == "-") return Extent{};
  const std::vector<std::string_view> numbers = NonEmptyParts(text, ',');
  const auto start = numbers.size() == 2 ? ParseSpecNumber(numbers[0]) : std::nullopt;
  const auto length = numbers.size() == 2 ? ParseSpecNumber(numbers[1]) : std::nullopt;
  if (!start || !length) return Fail("'{}' is neither '-' nor 'start,length'", text);
  if (*start < 0 || *length <= 0) return Fail("'{}' needs a start of at least 0 and a length of at least 1", text);
  return Extent{*start, *length};
}

}  // namespace

std::vector<Extent> ExtentsOf(const tensorflow::TensorSliceProto& slice) {
  std::vector<Extent> extents;
  extents.reserve(slice.extent_size());
  for (const auto& extent : slice.extent()) {
    extents.push_back({extent.start(), extent.has_length() ? extent.length() : Extent::kWhole});
  }
  return extents;
}

std::optional<std::vector<int64_t>> SliceDims(std::span<const int64_t> full_dims, std::span<const Extent> extents) {
  if (full_dims.size() != extents.size()) return std::nullopt;
  std::vector<int64_t> dims(extents.size());
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    if (!extents[axis].FitsIn(full_dims[axis])) return std::nullopt;
    dims[axis] = extents[axis].LengthIn(full_dims[axis]);
  }
  return dims;
}

std::string SliceText(std::span<const Extent> extents) {
  std::string text = "[";
  for (const Extent& extent : extents) {
    if (text.size() > 1) text += ", ";
    int64_t end = 0;
    if (extent.whole()) {
      text += ':';
    } else if (__builtin_add_overflow(extent.start, extent.length, &end)) {
      text += fmt::format("{0}:{0}+{1}", extent.start, extent.length);
    } else {
      text += fmt::format("{}:{}", extent.start, end);
    }
  }
  return text + "]";
}

std::string SliceKeyPrefix(std::string_view tensor_name) {
  std::string key(1, '\0');
  for (const char byte : tensor_name) {
    key += byte;
    if (byte == '\0' || byte == '\xFF') key += static_cast<char>(~byte);
  }
  return key.append({'\0', '\1'});
}

std::string SliceKeySuffix(std::span<const Extent> extents) {
  std::string key;
  for (size_t rank = extents.size(); rank != 0; rank >>= 8U) key.insert(0, 1, static_cast<char>(rank));
  key.insert(0, 1, static_cast<char>(key.size()));
  for (const Extent& extent : extents) {
    AppendOrderedSigned(key, extent.start);
    AppendOrderedSigned(key, extent.length);
  }
  return key;
}

std::string TensorNameInKey(std::string_view key) {
  if (!IsSliceKey(key)) return std::string(key);
  std::string name;
  for (size_t i = 1; i < key.size() && !key.substr(i).starts_with(std::string_view("\0\1", 2)); ++i) {
    name += key[i];
    if (key[i] == '\0' || key[i] == '\xFF') ++i;
  }
  return name;
}

Result<SliceSpec> ParseSliceSpec(std::string_view text) {
  const std::vector<std::string_view> words = Split(text, ' ');
  if (words.size() < 2) return Fail("it needs the full dimensions and then the extents, as in '6 4 2,2:-'");
  SliceSpec spec;
  for (const std::string_view word : std::span(words).first(words.size() - 1)) {
    const auto dim = ParseSpecNumber(word);
    if (!dim || *dim < 0) return Fail("'{}' is no dimension", word);
    spec.full_dims.push_back(*dim);
  }
  for (const std::string_view word : NonEmptyParts(words.back(), ':')) {
    const auto extent = ParseSpecExtent(word);
    if (!extent) return extent.error();
    spec.extents.push_back(*extent);
  }
  return spec;
}

}  // namespace modellint
