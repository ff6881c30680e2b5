#include "base/source_text.h"

#include <algorithm>
#include <cstdint>

#include "base/unicode.h"

namespace modellint {
namespace {

// Removes up to `count` characters and gives them back.
std::string_view TakeCharacters(std::string_view& text, int count) {
  const std::string_view before = text;
  for (; count > 0 && !text.empty(); --count) TakeCodePoint(text);
  return before.substr(0, before.size() - text.size());
}

std::string EscapeSource(std::string_view source) {
  std::string text(source);
  std::ranges::replace(text, '\t', ' ');
  return Escape(text);
}

}  // namespace

const SourceText::Index& SourceText::index() const {
  if (index_) return *index_;
  Index& index = index_.emplace(Index{{0}, {}});
  for (size_t at = 0; at < text_.size();) {
    if (static_cast<uint8_t>(text_[at]) < 0x80) {
      if (text_[at++] == '\n') index.line_starts.push_back(at);
      continue;
    }
    std::string_view rest = std::string_view(text_).substr(at);
    TakeCodePoint(rest);
    while (++at < text_.size() - rest.size()) index.continuation_bytes.push_back(at);
  }
  return index;
}

std::string_view SourceText::Line(size_t number) const {
  const std::vector<size_t>& starts = index().line_starts;
  const size_t end = number < starts.size() ? starts[number] - 1 : text_.size();
  return std::string_view(text_).substr(starts[number - 1], end - starts[number - 1]);
}

size_t SourceText::CharactersBefore(size_t offset) const {
  const std::vector<size_t>& skipped = index().continuation_bytes;
  return offset - static_cast<size_t>(std::ranges::lower_bound(skipped, offset) - skipped.begin());
}

size_t SourceText::OffsetOfCharacter(size_t character) const {
  const std::vector<size_t>& skipped = index().continuation_bytes;
  const auto comes_before = [&](const size_t& offset) {
    return offset - static_cast<size_t>(&offset - skipped.data()) <= character;
  };
  return character + static_cast<size_t>(std::ranges::partition_point(skipped, comes_before) - skipped.begin());
}

TextPosition SourceText::PositionOf(size_t offset) const {
  offset = std::min(offset, text_.size());
  const std::vector<size_t>& starts = index().line_starts;
  const auto next = std::ranges::upper_bound(starts, offset);
  return {static_cast<int>(next - starts.begin()),
          static_cast<int>(CharactersBefore(offset) - CharactersBefore(*(next - 1))) + 1};
}

size_t SourceText::OffsetOfProtobufPosition(int line, int column) const {
  constexpr int kTabWidth = 8;
  if (line < 0 || line >= std::ssize(index().line_starts)) return line < 0 ? 0 : text_.size();
  const std::string_view source = Line(line + 1);
  size_t offset = 0;
  for (int at = 0; at < column && offset < source.size(); ++offset) {
    at += source[offset] == '\t' ? kTabWidth - at % kTabWidth : 1;
  }
  return index().line_starts[line] + offset;
}

Excerpt SourceText::ExcerptAt(TextPosition position) const {
  constexpr int kMostBefore = 80;
  constexpr int kMostShown = 140;
  if (position.line < 1 || position.line > std::ssize(index().line_starts)) return {};
  position.column = std::max(position.column, 1);
  const int hidden = position.column > kMostBefore ? position.column - kMostBefore / 2 : 0;
  const size_t start = index().line_starts[position.line - 1];
  std::string_view rest = Line(position.line);
  rest.remove_prefix(std::min(rest.size(), OffsetOfCharacter(CharactersBefore(start) + hidden) - start));

  const int before = position.column - 1 - hidden;
  Excerpt excerpt{.text = (hidden > 0 ? "..." : "") + EscapeSource(TakeCharacters(rest, before))};
  excerpt.caret = static_cast<int>(CountCodePoints(excerpt.text)) + 1;
  excerpt.text += EscapeSource(TakeCharacters(rest, kMostShown - before));
  if (!rest.empty()) excerpt.text += "...";
  return excerpt;
}

}  // namespace modellint
