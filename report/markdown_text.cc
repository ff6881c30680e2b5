#include "report/markdown_text.h"

#include <algorithm>
#include <vector>

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/text.h"
#include "base/unicode.h"
#include "report/wording.h"

namespace modellint {
namespace {

// Where a word lies in a text, without the punctuation around it.
struct ProseWord {
  size_t begin;
  size_t end;
};

ProseWord WithoutPunctuation(std::string_view text, std::string_view word) {
  if (word.starts_with('(')) word.remove_prefix(1);
  word = word.substr(0, word.find_last_not_of("),;.:?") + 1);
  const auto begin = static_cast<size_t>(word.data() - text.data());
  return {begin, begin + word.size()};
}

bool IsPlainWord(std::string_view word) {
  static const RE2 plain(R"([A-Za-z]+(['-][a-z]+)*|\d{1,6}(\.\d+)?%?)");
  return RE2::FullMatch(re2::StringPiece(word.data(), word.size()), plain) && ToLower(word) != "www";
}

// `is_marked` is for each byte: whether it is code in any case.
std::string WithCodeSpans(std::string_view text, const std::vector<bool>& is_marked) {
  std::vector<ProseWord> spans;
  bool follows_code = false;
  for (const std::string_view whole : Split(text, ' ')) {
    if (whole.empty()) continue;
    ProseWord word = WithoutPunctuation(text, whole);
    if (word.begin == word.end) {
      word.begin = static_cast<size_t>(whole.data() - text.data());
      word.end = word.begin + whole.size();
    }
    const bool is_code = is_marked[word.begin] || !IsPlainWord(text.substr(word.begin, word.end - word.begin));
    if (is_code && follows_code) {
      spans.back().end = word.end;
    } else if (is_code) {
      spans.push_back(word);
    }
    follows_code = is_code;
  }
  std::string markdown;
  size_t copied = 0;
  for (auto [begin, end] : spans) {
    const std::string_view code = text.substr(begin, end - begin);
    if (text.substr(end).starts_with(')') && std::ranges::count(code, '(') > std::ranges::count(code, ')')) ++end;
    markdown.append(text.substr(copied, begin - copied)).append(MarkdownCode(text.substr(begin, end - begin)));
    copied = end;
  }
  return markdown.append(text.substr(copied));
}

}  // namespace

std::string MarkdownCode(std::string_view text) {
  // Renderers give up on a long fence.
  constexpr size_t kLongestFence = 16;
  std::string code = WithoutRunnerCommands(Escape(text));
  if (Contains(code, std::string(kLongestFence, '`'))) code = ReplaceEvery(code, "`", "\\x60");
  if (code.empty()) code = "''";
  std::string fence = "`";
  while (Contains(code, fence)) fence += '`';
  // A renderer takes one space from each end.
  const bool needs_padding = fence.size() > 1 || (code.starts_with(' ') && code.ends_with(' '));
  return fmt::format("{0}{1}{2}{1}{0}", fence, needs_padding ? " " : "", code);
}

std::string MarkdownCodeInTable(std::string_view text) { return ReplaceEvery(MarkdownCode(text), "|", "\\|"); }

std::string MarkdownProse(std::string_view text) { return WithCodeSpans(text, std::vector<bool>(text.size())); }

std::string MarkdownHelp(std::string_view text) {
  if (std::ranges::count(text, '`') % 2 != 0) return MarkdownProse(text);
  std::string bare;
  std::vector<bool> is_marked;
  bool is_code = false;
  for (const std::string_view part : Split(text, '`')) {
    bare += part;
    is_marked.resize(bare.size(), is_code);
    is_code = !is_code;
  }
  return WithCodeSpans(bare, is_marked);
}

}  // namespace modellint
