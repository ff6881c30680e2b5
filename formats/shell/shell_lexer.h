#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/shell/shell_word.h"

namespace modellint {

struct ShellToken {
  enum class Kind : uint8_t {
    kWord,
    kWrittenFile,  // The target of `>`. Other redirections leave no token.
    kSeparator,    // A line end, `;`, `&`, `&&`, `||` or `|`.
    kCaseEnd,      // `;;`
    kOpen,
    kClose,
  };

  Kind kind = Kind::kWord;
  ShellWord word{};
  std::string_view spelling{};      // With its quotes, in the source.
  std::vector<ShellToken> inner{};  // The commands substituted in the word, each in parentheses.
  std::optional<Place> unclosed_quote{};
};

// A quote, a substitution or a here-document that takes in all the rest of a script.
struct OpenShellPart {
  std::string_view kind;  // "quote"
  Place place;
  std::string_view rest;  // The script's text from there on.
};

struct ShellTokens {
  std::vector<ShellToken> tokens;
  std::optional<OpenShellPart> open_part;
};

// Substitutions nested more deeply end the reading of a script.
inline constexpr int kMaxShellDepth = 64;

// Splits a POSIX or bash script into tokens, without its comments and here-documents. Takes any text.
ShellTokens ReadShellTokens(const std::shared_ptr<const SourceText>& source);
// The same for a script that is one word of another. The result has views of that word.
ShellTokens ReadShellTokens(const ShellWord& script);

}  // namespace modellint
