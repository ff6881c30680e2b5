#include "base/text_position.h"

#include <algorithm>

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

LineIndex::LineIndex(std::string_view text) : text_(text), starts_{0} {
  for (size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
    starts_.push_back(at + 1);
  }
}

std::string_view LineIndex::Line(size_t index) const {
  const size_t end = index + 1 < starts_.size() ? starts_[index + 1] - 1 : text_.size();
  return text_.substr(starts_[index], end - starts_[index]);
}

TextPosition LineIndex::PositionOf(size_t offset) const {
  offset = std::min(offset, text_.size());
  const auto line = static_cast<int>(std::ranges::upper_bound(starts_, offset) - starts_.begin());
  if (cursor_.line != line || cursor_offset_ > offset) {
    cursor_ = {line, 1};
    cursor_offset_ = starts_[line - 1];
  }
  cursor_.column += static_cast<int>(CountCodePoints(text_.substr(cursor_offset_, offset - cursor_offset_)));
  cursor_offset_ = offset;
  return cursor_;
}

size_t LineIndex::OffsetOfProtobufPosition(int line, int column) const {
  constexpr int kTabWidth = 8;
  if (line < 0 || static_cast<size_t>(line) >= starts_.size()) return line < 0 ? 0 : text_.size();
  const std::string_view source = Line(line);
  size_t offset = 0;
  for (int at = 0; at < column && offset < source.size(); ++offset) {
    at += source[offset] == '\t' ? kTabWidth - at % kTabWidth : 1;
  }
  return starts_[line] + offset;
}

Excerpt LineIndex::ExcerptAt(TextPosition position) const {
  constexpr int kMostBefore = 80;
  constexpr int kMostShown = 140;
  if (position.line < 1 || static_cast<size_t>(position.line) > starts_.size()) return {};
  position.column = std::max(position.column, 1);
  const int hidden = position.column > kMostBefore ? position.column - kMostBefore / 2 : 0;
  const std::string_view line = Line(position.line - 1);
  if (cursor_.line != position.line || cursor_.column > hidden + 1) {
    cursor_ = {position.line, 1};
    cursor_offset_ = starts_[position.line - 1];
  }
  std::string_view rest = line.substr(cursor_offset_ - starts_[position.line - 1]);
  const std::string_view passed = TakeCharacters(rest, hidden + 1 - cursor_.column);
  cursor_offset_ += passed.size();
  cursor_.column += static_cast<int>(CountCodePoints(passed));

  const int before = position.column - 1 - hidden;
  Excerpt excerpt{.text = (hidden > 0 ? "..." : "") + EscapeSource(TakeCharacters(rest, before))};
  excerpt.caret = static_cast<int>(CountCodePoints(excerpt.text)) + 1;
  excerpt.text += EscapeSource(TakeCharacters(rest, kMostShown - before));
  if (!rest.empty()) excerpt.text += "...";
  return excerpt;
}

}  // namespace modellint
