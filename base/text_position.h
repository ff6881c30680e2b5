#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace modellint {

// Both from 1; the column in characters.
struct TextPosition {
  int line = 0;
  int column = 0;
};

// A source line to show, escaped, and the position of a column in it.
struct Excerpt {
  std::string text;
  int caret = 0;
};

// The lines of a normalized text, which must outlive it.
class LineIndex {
 public:
  explicit LineIndex(std::string_view text);

  TextPosition PositionOf(size_t offset) const;
  // Protobuf counts from 0, in bytes, with tab stops of 8.
  size_t OffsetOfProtobufPosition(int line, int column) const;
  // A long line is cut to the part around the column. Empty for a line that does not exist.
  Excerpt ExcerptAt(TextPosition position) const;

 private:
  std::string_view Line(size_t index) const;

  std::string_view text_;
  std::vector<size_t> starts_;
  // A whole graph can be on one line, so counting goes on from the last answer where it can.
  mutable size_t cursor_offset_ = 0;
  mutable TextPosition cursor_{1, 1};
};

}  // namespace modellint
