#include "engine/glob.h"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <utility>

#include <re2/re2.h>

#include "base/archive/archive_name.h"
#include "base/disk.h"
#include "base/path.h"
#include "base/text.h"

namespace modellint {
namespace {

std::string GlobNameAsPattern(std::string_view name) {
  if (name == "**") return "(?:/.*)?";
  std::string pattern = "/";
  for (size_t i = 0; i < name.size(); ++i) {
    if (name.substr(i).starts_with("**")) {
      pattern += ".*";
      ++i;
    } else if (name[i] == '*') {
      pattern += "[^/]*";
    } else if (name[i] == '?') {
      pattern += "[^/]";
    } else {
      if (std::ispunct(static_cast<unsigned char>(name[i])) != 0) pattern += '\\';
      pattern += name[i];
    }
  }
  return pattern;
}

}  // namespace

Result<Pattern> CompileGlobName(std::string_view name) {
  return Pattern::Compile(name == "**" ? ".*" : GlobNameAsPattern(name).substr(1));
}

Result<Glob> Glob::Compile(std::string_view text, std::string_view folder) {
  if (Trim(text).empty()) return Fail("a glob is empty");
  if (text.starts_with('!')) return Fail("the glob '{}' starts with '!', but globs cannot be negated", text);
  const std::string whole = std::string(text) + (text.ends_with('/') ? "**" : "");
  std::string literal = whole.starts_with('/') ? "/" : std::string(folder);
  std::string pattern;
  for (const std::string_view name : Split(whole, '/')) {
    if (name.empty() || name == ".") continue;
    if (pattern.empty() && name.find_first_of("*?") == std::string_view::npos) {
      literal = JoinPath(literal, name);
    } else if (name == "..") {
      return Fail("the glob '{}' has '..' after a wildcard", text);
    } else {
      pattern += GlobNameAsPattern(name);
    }
  }

  Glob glob;
  glob.text_ = text;
  if (!text.starts_with("**/")) {
    glob.base_ = AbsolutePath(literal);
    glob.real_base_ = Disk().RealPath(literal);
  }
  if (!pattern.empty()) {
    Result<Pattern> rest = Pattern::Compile(pattern);
    if (!rest) return Fail("the glob is too long");
    glob.rest_ = std::move(*rest);
  }
  return glob;
}

bool Glob::Matches(const GlobTarget& model) const {
  // What names an archive also names the models in it.
  const auto any_matches = [](std::string_view path, const auto& matches) {
    return matches(path) || std::ranges::any_of(ArchivesOnPath(path), matches);
  };
  if (base_.empty()) {
    return rest_ && any_matches("/" + model.in_repository, [&](std::string_view path) { return rest_->Matches(path); });
  }
  return any_matches(model.absolute, [&](std::string_view path) { return MatchesBelow(path, base_); }) ||
         any_matches(model.real, [&](std::string_view path) { return MatchesBelow(path, real_base_); });
}

bool Glob::MatchesAllIn(const GlobTarget& folder) const {
  return (text_.ends_with('/') || NameOf(text_) == "**") && Matches(folder);
}

bool Glob::MayMatchIn(const GlobTarget& folder) const {
  const auto meets = [&](std::string_view path, std::string_view base) {
    return IsWithin(base, path) || (rest_ && IsWithin(path, base));
  };
  return base_.empty() || meets(folder.absolute, base_) || meets(folder.real, real_base_);
}

std::string Glob::IndexPattern() const {
  const auto quoted = [](const std::string& base) { return base == "/" ? "" : RE2::QuoteMeta(base); };
  const std::string bases = base_ == real_base_ ? quoted(base_) : quoted(base_) + "|" + quoted(real_base_);
  return fmt::format("(?:{}){}", bases, rest_ ? rest_->text() : "");
}

std::string IndexPatternOf(std::span<const Glob> globs) {
  std::string any;
  for (const Glob& glob : globs) any += (any.empty() ? "" : "|") + glob.IndexPattern();
  return any;
}

bool Glob::MatchesBelow(std::string_view path, std::string_view base) const {
  if (!rest_) return path == base;
  return IsWithin(path, base) && rest_->Matches(base == "/" ? path : path.substr(base.size()));
}

}  // namespace modellint
