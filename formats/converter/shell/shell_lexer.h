#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/converter/shell/shell_word.h"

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

// Substitutions nested more deeply end the reading of a script.
inline constexpr int kMaxShellDepth = 64;

// Splits a POSIX or bash script into tokens, without its comments and here-documents. Takes any text.
std::vector<ShellToken> ReadShellTokens(const std::shared_ptr<const SourceText>& source);

}  // namespace modellint
