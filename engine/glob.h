#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/pattern.h"
#include "base/result.h"

namespace modellint {

// A model's path in the forms that globs are matched against.
struct GlobTarget {
  std::string absolute;
  std::string real;           // With links resolved.
  std::string in_repository;  // From the repository's root; outside a repository, from the file system's.

  std::string IndexedText() const { return absolute + "\n" + real; }
};

// For one name of a glob, between its slashes.
Result<Pattern> CompileGlobName(std::string_view name);

// `*` and `?` stay inside one name, `**` crosses folders, and `a/**` and `a/` also match `a`. All else is literal.
class Glob {
 public:
  // `text` is relative to `folder`, unless it starts with `**/`: then it matches wherever the model is.
  static Result<Glob> Compile(std::string_view text, std::string_view folder);

  const std::string& text() const { return text_; }
  bool Matches(const GlobTarget& model) const;
  // Whether it matches the folder and all that can be in it.
  bool MatchesAllIn(const GlobTarget& folder) const;
  // False only if it matches nothing that can be in the folder.
  bool MayMatchIn(const GlobTarget& folder) const;
  // For a PatternIndex: a pattern that is found in the IndexedText of every model that it matches.
  std::string IndexPattern() const;

 private:
  bool MatchesBelow(std::string_view path, std::string_view base) const;

  std::string text_;
  std::string base_;  // The absolute path up to the first wildcard; empty for a glob that matches anywhere.
  std::string real_base_;
  std::optional<Pattern> rest_;  // For what follows the base, each name with a slash before it.
};

// The IndexPattern of any of them; empty for none.
std::string IndexPatternOf(std::span<const Glob> globs);

}  // namespace modellint
