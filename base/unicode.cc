#include "base/unicode.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>

#include <fmt/core.h>
#include <utf8/unchecked.h>

namespace modellint {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

enum class Utf16 { kNo, kLittleEndian, kBigEndian };

bool HasUtf16Mark(std::string_view text) { return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"); }

bool IsTextByte(char c) { return static_cast<uint8_t>(c) >= 0x20 || (c >= '\t' && c <= '\r'); }

Utf16 DetectUtf16(std::string_view text) {
  if (HasUtf16Mark(text)) return text[0] == '\xFF' ? Utf16::kLittleEndian : Utf16::kBigEndian;
  // Without a mark, ASCII shows as every other byte being zero.
  constexpr size_t kProbe = 16;
  if (text.size() < kProbe) return Utf16::kNo;
  const size_t zero = text[0] == '\0' ? 0 : 1;
  for (size_t i = 0; i < kProbe; i += 2) {
    if (text[i + zero] != '\0' || !IsTextByte(text[i + 1 - zero])) return Utf16::kNo;
  }
  return zero == 1 ? Utf16::kLittleEndian : Utf16::kBigEndian;
}

// A lone surrogate, which utfcpp has no replacement for, becomes U+FFFD.
std::string DecodeUtf16(std::string_view bytes, Utf16 order) {
  const size_t high = order == Utf16::kLittleEndian ? 1 : 0;
  const auto unit_at = [&](size_t i) {
    return static_cast<char16_t>(static_cast<uint8_t>(bytes[i + high]) << 8U |
                                 static_cast<uint8_t>(bytes[i + 1 - high]));
  };
  std::string text;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const char16_t unit = unit_at(i);
    if (unit < 0x80) {
      text += static_cast<char>(unit);
    } else if ((unit & 0xFC00U) == 0xD800 && i + 3 < bytes.size() && (unit_at(i + 2) & 0xFC00U) == 0xDC00) {
      i += 2;
      const std::array pair = {unit, unit_at(i)};
      utf8::unchecked::utf16to8(pair.begin(), pair.end(), std::back_inserter(text));
    } else {
      utf8::unchecked::append((unit & 0xF800U) == 0xD800 ? 0xFFFD : unit, std::back_inserter(text));
    }
  }
  return text;
}

bool IsAsciiByte(char c) { return static_cast<uint8_t>(c) < 0x80; }

char32_t TakeValidCodePoint(std::string_view& text) {
  const char* next = text.data();
  const char32_t code = utf8::unchecked::next(next);
  text.remove_prefix(next - text.data());
  return code;
}

std::string_view ValidUtf8Prefix(std::string_view text) {
  return {text.begin(), utf8::find_invalid(std::ranges::find_if_not(text, IsAsciiByte), text.end())};
}

void NormalizeLineEnds(std::string& text) {
  size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (size_t i = kept; i < text.size(); ++i) {
    const bool is_return = text[i] == '\r';
    if (is_return && text[i + 1] == '\n') continue;
    text[kept++] = is_return ? '\n' : text[i];
  }
  text.resize(kept);
}

// C1 controls, zero-width and direction marks, line separators, and what XML forbids.
bool IsInvisible(char32_t code) {
  return (code >= 0x80 && code <= 0xA0) || (code >= 0x200B && code <= 0x200F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2060 && code <= 0x2069) || code == 0xFEFF || code == 0xFFFE || code == 0xFFFF;
}

void AppendEscaped(std::string_view valid, std::string& escaped) {
  while (!valid.empty()) {
    const std::string_view before = valid;
    const char32_t code = TakeValidCodePoint(valid);
    if (code == U'\n') {
      escaped += "\\n";
    } else if (code == U'\r') {
      escaped += "\\r";
    } else if (code == U'\t') {
      escaped += "\\t";
    } else if (code < 0x20 || code == 0x7F) {
      escaped += fmt::format("\\x{:02x}", static_cast<uint32_t>(code));
    } else if (IsInvisible(code)) {
      escaped += fmt::format("\\u{:04x}", static_cast<uint32_t>(code));
    } else {
      escaped += before.substr(0, before.size() - valid.size());
    }
  }
}

}  // namespace

std::optional<char32_t> TakeCodePoint(std::string_view& text) {
  const char* next = text.data();
  if (!IsAsciiByte(*next)) {
    // utf8::next would throw on each invalid byte, which binary data is full of.
    constexpr size_t kLongestSequence = 4;
    if (utf8::find_invalid(next, next + std::min(text.size(), kLongestSequence)) == next) {
      text.remove_prefix(1);
      return std::nullopt;
    }
  }
  return TakeValidCodePoint(text);
}

bool IsValidUtf8(std::string_view text) { return ValidUtf8Prefix(text).size() == text.size(); }

size_t CountCodePoints(std::string_view text) {
  for (size_t count = 0;; ++count) {
    const std::string_view valid = ValidUtf8Prefix(text);
    count += utf8::unchecked::distance(valid.begin(), valid.end());
    if (valid.size() == text.size()) return count;
    text.remove_prefix(valid.size() + 1);
  }
}

std::string Escape(std::string_view text) {
  std::string escaped;
  escaped.reserve(text.size());
  while (true) {
    const std::string_view valid = ValidUtf8Prefix(text);
    AppendEscaped(valid, escaped);
    if (valid.size() == text.size()) return escaped;
    escaped += fmt::format("\\x{:02x}", static_cast<uint8_t>(text[valid.size()]));
    text.remove_prefix(valid.size() + 1);
  }
}

bool LooksLikeText(std::string_view head) {
  constexpr size_t kProbe = 4096;
  head = head.substr(0, kProbe);
  const Utf16 order = DetectUtf16(head);
  return order == Utf16::kNo ? std::ranges::all_of(head, IsTextByte)
                             : std::ranges::all_of(DecodeUtf16(head, order), IsTextByte);
}

TextEncoding NormalizeText(std::string& text) {
  TextEncoding encoding;
  if (const Utf16 order = DetectUtf16(text); order != Utf16::kNo) {
    encoding.utf16 = true;
    text = DecodeUtf16(text, order);
  }
  if (text.starts_with(kUtf8Mark)) {
    encoding.byte_order_mark = true;
    text.erase(0, kUtf8Mark.size());
  }
  NormalizeLineEnds(text);
  return encoding;
}

}  // namespace modellint
