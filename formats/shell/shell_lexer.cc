#include "formats/shell/shell_lexer.h"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <iterator>
#include <string>
#include <utility>

namespace modellint {
namespace {

class ShellLexer {
 public:
  // Reads the source's text, or that of `outer`, which is a word of it.
  ShellLexer(const std::shared_ptr<const SourceText>& source, const ShellWord* outer)
      : source_(source), outer_(outer), text_(outer != nullptr ? outer->text() : source->text()) {}

  ShellTokens Read() && {
    ShellTokens read{ReadList(false), std::nullopt};
    if (!open_) return read;
    const size_t start = open_->kind == "quote" ? stray_quote_.value_or(open_->start) : open_->start;
    read.open_part = {open_->kind, InText(*source_, OffsetOf(start)), text_.substr(start)};
    return read;
  }

 private:
  using Kind = ShellToken::Kind;

  struct Opening {
    std::string_view kind;
    size_t start;
  };

  struct HereDocument {
    std::string delimiter;
    bool strips_tabs;
    size_t start;
  };

  // To the end of the text, or if `nested`, past the parenthesis that closes the list.
  std::vector<ShellToken> ReadList(bool nested) {
    const size_t start = position_;
    std::vector<ShellToken> tokens;
    int open_parentheses = 0;
    int open_cases = 0;  // A pattern of `case` ends in a parenthesis that closes nothing.
    while (SkipBlanks()) {
      std::optional<ShellToken> token = ReadToken();
      if (!token) continue;
      const bool first = tokens.empty() || tokens.back().kind != Kind::kWord;
      if (first && token->spelling == "case") ++open_cases;
      if (first && token->spelling == "esac" && open_cases > 0) --open_cases;
      if (token->kind == Kind::kOpen) ++open_parentheses;
      if (token->kind == Kind::kClose) {
        if (nested && open_parentheses == 0 && open_cases == 0) return tokens;
        open_parentheses = std::max(0, open_parentheses - 1);
      }
      tokens.push_back(std::move(*token));
    }
    if (nested) NoteOpen("parenthesis", start - 1);
    return tokens;
  }

  // The innermost is noted first, and is the one that keeps the others open.
  void NoteOpen(std::string_view kind, size_t start) {
    if (!open_ && !is_too_deep_) open_ = {kind, start};
  }

  size_t OffsetOf(size_t position) const { return outer_ != nullptr ? outer_->OffsetOf(position) : position; }
  void AppendUnknown(ShellToken& token) const { token.word.Append(ShellWord::kUnknownPart, OffsetOf(position_)); }
  bool AtEnd() const { return position_ >= text_.size(); }
  bool AtOneOf(std::string_view bytes) const { return !AtEnd() && bytes.find(text_[position_]) != std::string::npos; }
  bool LooksAt(std::string_view start) const { return !AtEnd() && text_.substr(position_).starts_with(start); }
  bool Take(std::string_view start) {
    if (!LooksAt(start)) return false;
    position_ += start.size();
    return true;
  }
  size_t Next(char byte) const { return std::min(text_.find(byte, position_), text_.size()); }
  void Copy(ShellToken& token) {
    token.word.Append(text_[position_], OffsetOf(position_));
    ++position_;
  }

  // Also skips a comment. False at the end of the text.
  bool SkipBlanks() {
    while (Take(" ") || Take("\t") || Take("\\\n")) {
    }
    if (LooksAt("#")) position_ = Next('\n');
    return !AtEnd();
  }

  std::optional<ShellToken> ReadToken() {
    if (Take("\n")) {
      SkipHereDocuments();
      return ShellToken{.kind = Kind::kSeparator};
    }
    if (Take(";;&") || Take(";;") || Take(";&")) return ShellToken{.kind = Kind::kCaseEnd};
    if (AtRedirection()) return ReadRedirection();
    if (Take(";") || Take("&") || Take("|")) return ShellToken{.kind = Kind::kSeparator};
    if (LooksAt("((") && SkipArithmetic()) return std::nullopt;
    if (Take("(")) return ShellToken{.kind = Kind::kOpen};
    if (Take(")")) return ShellToken{.kind = Kind::kClose};
    return ReadWord();
  }

  bool AtRedirection() const {
    const size_t sign = text_.find_first_not_of("0123456789", position_);
    if (sign == std::string::npos) return false;
    const std::string_view rest = text_.substr(sign);
    return LooksAt("&>") || ((rest[0] == '<' || rest[0] == '>') && !rest.substr(1).starts_with('('));
  }

  std::optional<ShellToken> ReadRedirection() {
    while (AtOneOf("0123456789&")) ++position_;
    const size_t start = position_;
    const bool writes = LooksAt(">");
    const bool here_document = !Take("<<<") && Take("<<");
    const bool strips_tabs = here_document && Take("-");
    if (AtOneOf("<>")) ++position_;
    if (AtOneOf(">&|")) ++position_;
    if (!SkipBlanks()) return std::nullopt;
    ShellToken target = ReadWord();
    if (here_document) here_documents_.push_back({target.word.text(), strips_tabs, start});
    if (!writes) return std::nullopt;
    target.kind = Kind::kWrittenFile;
    return target;
  }

  void SkipHereDocuments() {
    for (const auto& [delimiter, strips_tabs, start] : std::exchange(here_documents_, {})) {
      bool is_closed = false;
      while (!is_closed && !AtEnd()) {
        while (strips_tabs && Take("\t")) {
        }
        const size_t end = Next('\n');
        const std::string_view line = text_.substr(position_, end - position_);
        position_ = std::min(end + 1, text_.size());
        is_closed = line == delimiter;
      }
      if (!is_closed) NoteOpen("here-document", start);
    }
  }

  // At `((`. False, without moving, if these are two subshells.
  bool SkipArithmetic() {
    constexpr size_t kLongestExpression = 512;
    const std::string_view rest = text_.substr(position_, kLongestExpression);
    int open = 0;
    for (size_t i = 1; i < rest.size(); ++i) {
      if (rest[i] == '(') ++open;
      if (rest[i] != ')' || --open > 0) continue;
      if (!rest.substr(i).starts_with("))")) return false;
      position_ += i + 2;
      return true;
    }
    return false;
  }

  ShellToken ReadWord() {
    const size_t start = position_;
    ShellToken token{.word = ShellWord(source_, OffsetOf(start))};
    while (!AtEnd()) {
      if (LooksAt("<(") || LooksAt(">(")) {
        AppendUnknown(token);
        position_ += 2;
        ReadSubstitution(token);
      } else if (LooksAt("(") && position_ > start &&
                 std::string_view("=@?*+").find(text_[position_ - 1]) != std::string::npos) {
        // An array or an extended glob, whose words are no commands.
        AppendUnknown(token);
        ++position_;
        ShellToken discarded;
        ReadSubstitution(discarded);
      } else if (AtOneOf(" \t\n;&|()<>")) {
        break;
      } else {
        ReadUnquoted(token);
      }
    }
    token.spelling = text_.substr(start, position_ - start);
    return token;
  }

  void ReadUnquoted(ShellToken& token) {
    if (Take("\\\n")) return;
    if (Take("\\")) {
      if (!AtEnd()) Copy(token);
    } else if (LooksAt("$'")) {
      AppendUnknown(token);
      ++position_;
      SkipEscapedText('\'');
    } else if (AtOneOf("'\"")) {
      ReadQuoted(token);
    } else if (AtOneOf("$`")) {
      ReadExpansion(token);
    } else {
      Copy(token);
    }
  }

  void ReadQuoted(ShellToken& token) {
    const size_t start = position_;
    const std::string_view quote = text_.substr(position_++, 1);
    while (!AtEnd()) {
      if (Take(quote)) {
        NoteIfStray(start);
        return;
      }
      if (quote == "'") {
        Copy(token);
      } else if (AtOneOf("$`")) {
        ReadExpansion(token);
      } else if (!Take("\\\n")) {
        if (LooksAt("\\\"") || LooksAt("\\\\") || LooksAt("\\$") || LooksAt("\\`")) ++position_;
        Copy(token);
      }
    }
    token.unclosed_quote = InText(*source_, OffsetOf(start));
    NoteOpen("quote", start);
  }

  // A stray quote pairs with the next one that was meant to open, so the last of the script is not the one to blame.
  void NoteIfStray(size_t start) {
    if (stray_quote_ || AtEnd() || AtOneOf(" \t\n;&|)<>'\"\\")) return;
    if (text_.substr(start, position_ - start).find('\n') != std::string::npos) stray_quote_ = start;
  }

  // From the opening byte to past `closer`. Gives the closer's position.
  size_t SkipEscapedText(char closer) {
    const size_t start = position_++;
    while (!AtEnd() && text_[position_] != closer) position_ += text_[position_] == '\\' ? 2 : 1;
    if (AtEnd()) NoteOpen("quote", start);
    const size_t end = std::min(position_, text_.size());
    position_ = std::min(end + 1, text_.size());
    return end;
  }

  void ReadExpansion(ShellToken& token) {
    AppendUnknown(token);
    if (LooksAt("`")) {
      const size_t start = position_ + 1;
      const size_t end = SkipEscapedText('`');
      if (depth_ >= kMaxShellDepth) return;
      ShellLexer inner(source_, outer_);
      inner.text_ = text_.substr(0, end);
      inner.position_ = start;
      inner.depth_ = depth_ + 1;
      AddInner(inner.ReadList(false), token);
      return;
    }
    ++position_;
    if (LooksAt("((") && SkipArithmetic()) return;
    if (Take("(")) {
      ReadSubstitution(token);
    } else if (Take("{")) {
      SkipParameter();
    } else if (AtOneOf("@*#?$!-")) {
      ++position_;
    } else {
      while (!AtEnd() && (std::isalnum(static_cast<unsigned char>(text_[position_])) != 0 || LooksAt("_"))) ++position_;
    }
  }

  // False, at the end of the text, past the limit.
  bool Descend() {
    if (depth_ >= kMaxShellDepth) {
      position_ = text_.size();
      is_too_deep_ = true;
      return false;
    }
    ++depth_;
    return true;
  }

  void SkipParameter() {
    if (!Descend()) return;
    const size_t start = position_ - 1;
    ShellToken discarded;
    while (!AtEnd() && !LooksAt("}")) {
      // Inside double quotes an apostrophe is plain text, as in "${1:?it's needed}".
      if (LooksAt("'")) {
        ++position_;
      } else {
        ReadUnquoted(discarded);
      }
    }
    if (!Take("}")) NoteOpen("brace", start);
    --depth_;
  }

  void ReadSubstitution(ShellToken& token) {
    if (!Descend()) return;
    AddInner(ReadList(true), token);
    --depth_;
  }

  static void AddInner(std::vector<ShellToken> list, ShellToken& token) {
    token.inner.push_back({.kind = Kind::kOpen});
    std::ranges::move(list, std::back_inserter(token.inner));
    token.inner.push_back({.kind = Kind::kClose});
  }

  const std::shared_ptr<const SourceText>& source_;
  const ShellWord* outer_;
  std::string_view text_;
  size_t position_ = 0;
  int depth_ = 0;
  bool is_too_deep_ = false;
  std::vector<HereDocument> here_documents_;
  std::optional<Opening> open_;
  std::optional<size_t> stray_quote_;
};

}  // namespace

ShellTokens ReadShellTokens(const std::shared_ptr<const SourceText>& source) {
  return ShellLexer(source, nullptr).Read();
}

ShellTokens ReadShellTokens(const ShellWord& script) { return ShellLexer(script.source(), &script).Read(); }

}  // namespace modellint
