#include "formats/shell/shell_word.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace modellint {

ShellWord::ShellWord(std::shared_ptr<const SourceText> source, size_t start)
    : source_(std::move(source)), start_(start) {}

ShellWord ShellWord::Verbatim(const std::shared_ptr<const SourceText>& source, size_t start, size_t end) {
  ShellWord word(source, start);
  for (size_t i = start; i < end; ++i) word.Append(source->text()[i], i);
  return word;
}

void ShellWord::Append(char byte, size_t offset) {
  text_.push_back(byte);
  offsets_.push_back(static_cast<uint32_t>(offset));
}

size_t ShellWord::OffsetOf(size_t position) const {
  if (position < offsets_.size()) return offsets_[position];
  return offsets_.empty() ? start_ : size_t{offsets_.back()} + 1;
}

ShellWord ShellWord::UnknownAfter() const {
  ShellWord word = Part(text_.size());
  word.Append(kUnknownPart, word.start_);
  return word;
}

ShellWord ShellWord::Part(size_t position, size_t count) const {
  if (position >= text_.size()) return {source_, OffsetOf(position)};
  ShellWord part(source_, offsets_[position]);
  const size_t end = position + std::min(count, text_.size() - position);
  for (size_t i = position; i < end; ++i) part.Append(text_[i], offsets_[i]);
  return part;
}

ShellWord ShellWord::Trimmed() const {
  const std::string_view trimmed = Trim(text_);
  return Part(trimmed.empty() ? 0 : static_cast<size_t>(trimmed.data() - text_.data()), trimmed.size());
}

std::vector<ShellWord> ShellWord::SplitAt(char separator) const {
  std::vector<ShellWord> parts;
  size_t position = 0;
  for (const std::string_view part : Split(text_, separator)) {
    parts.push_back(Part(position, part.size()));
    position += part.size() + 1;
  }
  return parts;
}

}  // namespace modellint
