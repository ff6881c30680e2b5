#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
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

// The normalized text of a file, with its lines and columns. They are counted on first use, by one thread.
class SourceText {
 public:
  SourceText(std::string path, std::string text) : path_(std::move(path)), text_(std::move(text)) {}

  const std::string& path() const { return path_; }
  const std::string& text() const { return text_; }

  TextPosition PositionOf(size_t offset) const;
  // Protobuf counts from 0, in bytes, with tab stops of 8.
  size_t OffsetOfProtobufPosition(int line, int column) const;
  // A long line is cut to the part around the column. Empty for a line that does not exist.
  Excerpt ExcerptAt(TextPosition position) const;

 private:
  // A whole graph can be on one line, so a column is looked up, not counted.
  struct Index {
    std::vector<size_t> line_starts;
    std::vector<size_t> continuation_bytes;  // Of valid UTF-8: they take no column.
  };

  const Index& index() const;
  std::string_view Line(size_t number) const;
  size_t CharactersBefore(size_t offset) const;
  size_t OffsetOfCharacter(size_t character) const;

  std::string path_;
  std::string text_;
  mutable std::optional<Index> index_;
};

}  // namespace modellint
