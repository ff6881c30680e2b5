#include "base/unicode.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>

#include <fmt/core.h>
#include <utf8/checked.h>
#include <utf8/unchecked.h>

namespace modellint {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

bool HasUtf16Mark(std::string_view text) { return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"); }

bool IsTextByte(char c) { return static_cast<uint8_t>(c) >= 0x20 || (c >= '\t' && c <= '\r'); }

// Nothing unless the bytes are valid UTF-16 that begins with its mark.
std::optional<std::string> DecodeUtf16(std::string_view bytes) {
  if (!HasUtf16Mark(bytes)) return std::nullopt;
  const size_t high = bytes.front() == '\xFF' ? 1 : 0;
  std::u16string units;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
    units +=
        static_cast<char16_t>(static_cast<uint8_t>(bytes[i + high]) << 8U | static_cast<uint8_t>(bytes[i + 1 - high]));
  }
  std::string text;
  try {
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  } catch (const utf8::invalid_utf16&) {
    return std::nullopt;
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
  return std::ranges::all_of(DecodeUtf16(head).value_or(std::string(head)), IsTextByte);
}

TextEncoding NormalizeText(std::string& text) {
  TextEncoding encoding;
  if (std::optional<std::string> decoded = DecodeUtf16(text)) {
    encoding.utf16 = true;
    text = std::move(*decoded);
  }
  if (text.starts_with(kUtf8Mark)) {
    encoding.byte_order_mark = true;
    text.erase(0, kUtf8Mark.size());
  }
  NormalizeLineEnds(text);
  return encoding;
}

}  // namespace modellint
