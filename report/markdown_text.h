#pragma once

#include <string>
#include <string_view>

// Text for GitHub Flavored Markdown, on one line. Backslashes would not do: GitHub finds @mentions, #references, emoji
// and e-mail addresses in the rendered text, and leaves only code alone.
namespace modellint {

std::string MarkdownCode(std::string_view text);
// The same, for a cell of a table.
std::string MarkdownCodeInTable(std::string_view text);
// Plain words and numbers stay as they are, and all else becomes code.
std::string MarkdownProse(std::string_view text);
// The same for a rule's help, whose backquotes mark code.
std::string MarkdownHelp(std::string_view text);

}  // namespace modellint
