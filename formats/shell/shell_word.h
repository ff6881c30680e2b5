#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/source_text.h"
#include "model/place.h"

namespace modellint {

// One argument as a program receives it, or a part of one. It knows where each of its bytes was written.
class ShellWord {
 public:
  // Stands for what only a running shell knows, such as `$NAME`. No real argument can hold this byte.
  static constexpr char kUnknownPart = '\0';

  ShellWord() = default;
  // Empty, at `start`.
  ShellWord(std::shared_ptr<const SourceText> source, size_t start);
  // The bytes from `start` to `end`, as they stand.
  static ShellWord Verbatim(const std::shared_ptr<const SourceText>& source, size_t start, size_t end);

  void Append(char byte, size_t offset);

  const std::string& text() const { return text_; }
  bool empty() const { return text_.empty(); }
  bool known() const { return text_.find(kUnknownPart) == std::string::npos; }
  // Only for a word that was made from a source.
  const std::string& file() const { return source_->path(); }
  Place place() const { return InText(*source_, start_); }

  const std::shared_ptr<const SourceText>& source() const { return source_; }
  // Where a byte of the text was written; past the text, where it ends.
  size_t OffsetOf(size_t position) const;
  // The source from the first byte of the text on, which shows what an unknown part there stands for.
  std::string_view SourceFromStart() const { return std::string_view(source_->text()).substr(OffsetOf(0)); }

  // What follows `=`, or else the whole word.
  ShellWord AfterEqualsSign() const { return Part(text_.find('=') + 1); }
  // A word that only a run can tell, at the end of this one.
  ShellWord UnknownAfter() const;
  ShellWord Part(size_t position, size_t count = std::string::npos) const;
  ShellWord Trimmed() const;
  // Keeps empty parts.
  std::vector<ShellWord> SplitAt(char separator) const;

 private:
  std::shared_ptr<const SourceText> source_;
  size_t start_ = 0;
  std::string text_;
  std::vector<uint32_t> offsets_;
};

}  // namespace modellint
