#pragma once

#include <fnmatch.h>

#include <algorithm>
#include <string>
#include <string_view>

namespace modellint {

// Whether `name` is in a list such as "Save Restore* *Sampler": words between spaces, with `*` for any text. For our
// own tables of names, where compiling a pattern would take longer than checking a small model. A word with a `*` costs
// a call of fnmatch, so test each op against such a list, and not each node.
inline bool MatchesWildcards(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    const std::string_view word = list.substr(0, list.find(' '));
    list.remove_prefix(std::min(word.size() + 1, list.size()));
    // The first and last letters rule out nearly every word, at a fraction of the cost.
    if (word.empty() || (word.front() != '*' && !name.starts_with(word.front()))) continue;
    if (word.back() != '*' && !name.ends_with(word.back())) continue;
    if (word == name) return true;
    if (word.find('*') == std::string_view::npos) continue;
    // fnmatch would end the name at a zero byte. No word holds a space, so only a `*` matches one.
    std::string text(name);
    std::ranges::replace(text, '\0', ' ');
    if (fnmatch(std::string(word).c_str(), text.c_str(), 0) == 0) return true;
  }
  return false;
}

}  // namespace modellint
