#include "formats/converter/shell/shell_lexer.h"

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
  ShellLexer(const std::shared_ptr<const SourceText>& source, size_t start, size_t end, int depth)
      : source_(source), text_(std::string_view(source->text()).substr(0, end)), position_(start), depth_(depth) {}

  // To the end of the text, or if `nested`, past the parenthesis that closes the list.
  std::vector<ShellToken> ReadList(bool nested) {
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
        if (nested && open_parentheses == 0 && open_cases == 0) break;
        open_parentheses = std::max(0, open_parentheses - 1);
      }
      tokens.push_back(std::move(*token));
    }
    return tokens;
  }

 private:
  using Kind = ShellToken::Kind;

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
    token.word.Append(text_[position_], position_);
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
    const bool writes = LooksAt(">");
    const bool here_document = !Take("<<<") && Take("<<");
    const bool strips_tabs = here_document && Take("-");
    if (AtOneOf("<>")) ++position_;
    if (AtOneOf(">&|")) ++position_;
    if (!SkipBlanks()) return std::nullopt;
    ShellToken target = ReadWord();
    if (here_document) here_documents_.emplace_back(target.word.text(), strips_tabs);
    if (!writes) return std::nullopt;
    target.kind = Kind::kWrittenFile;
    return target;
  }

  void SkipHereDocuments() {
    for (const auto& [delimiter, strips_tabs] : std::exchange(here_documents_, {})) {
      while (!AtEnd()) {
        while (strips_tabs && Take("\t")) {
        }
        const size_t end = Next('\n');
        const std::string_view line = text_.substr(position_, end - position_);
        position_ = std::min(end + 1, text_.size());
        if (line == delimiter) break;
      }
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
    ShellToken token{.word = ShellWord(source_, start)};
    while (!AtEnd()) {
      if (LooksAt("<(") || LooksAt(">(")) {
        token.word.Append(ShellWord::kUnknownPart, position_);
        position_ += 2;
        ReadSubstitution(token);
      } else if (LooksAt("(") && position_ > start &&
                 std::string_view("=@?*+").find(text_[position_ - 1]) != std::string::npos) {
        // An array or an extended glob, whose words are no commands.
        token.word.Append(ShellWord::kUnknownPart, position_++);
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
      token.word.Append(ShellWord::kUnknownPart, position_++);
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
      if (Take(quote)) return;
      if (quote == "'") {
        Copy(token);
      } else if (AtOneOf("$`")) {
        ReadExpansion(token);
      } else if (!Take("\\\n")) {
        if (LooksAt("\\\"") || LooksAt("\\\\") || LooksAt("\\$") || LooksAt("\\`")) ++position_;
        Copy(token);
      }
    }
    token.unclosed_quote = InText(*source_, start);
  }

  // From the opening byte to past `closer`. Gives the closer's position.
  size_t SkipEscapedText(char closer) {
    ++position_;
    while (!AtEnd() && text_[position_] != closer) position_ += text_[position_] == '\\' ? 2 : 1;
    const size_t end = std::min(position_, text_.size());
    position_ = std::min(end + 1, text_.size());
    return end;
  }

  void ReadExpansion(ShellToken& token) {
    token.word.Append(ShellWord::kUnknownPart, position_);
    if (LooksAt("`")) {
      const size_t start = position_ + 1;
      const size_t end = SkipEscapedText('`');
      if (depth_ < kMaxShellDepth) AddInner(ShellLexer(source_, start, end, depth_ + 1).ReadList(false), token);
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
      return false;
    }
    ++depth_;
    return true;
  }

  void SkipParameter() {
    if (!Descend()) return;
    ShellToken discarded;
    while (!AtEnd() && !Take("}")) {
      // Inside double quotes an apostrophe is plain text, as in "${1:?it's needed}".
      if (LooksAt("'")) {
        ++position_;
      } else {
        ReadUnquoted(discarded);
      }
    }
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
  std::string_view text_;
  size_t position_;
  int depth_;
  std::vector<std::pair<std::string, bool>> here_documents_;  // Delimiter, and whether tabs may stand before it.
};

}  // namespace

std::vector<ShellToken> ReadShellTokens(const std::shared_ptr<const SourceText>& source) {
  return ShellLexer(source, 0, source->text().size(), 0).ReadList(false);
}

}  // namespace modellint
