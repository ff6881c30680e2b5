#include "rules/policy/file_glob.h"

#include <set>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "engine/glob.h"

namespace modellint {

Result<FileGlob> FileGlob::Compile(std::string_view text) {
  if (text.starts_with('!')) return Fail("starts with '!', but globs cannot be negated");
  if (text.starts_with('/')) return Fail("starts with '/', but is looked for from the model's folder");
  FileGlob glob;
  for (const std::string_view name : Split(text, '/')) {
    if (name.empty() || name == ".") continue;
    Step& step = glob.steps_.emplace_back(Step{std::string(name)});
    if (name.find_first_of("*?") == std::string_view::npos) continue;
    Result<Pattern> pattern = CompileGlobName(name);
    if (!pattern) return Fail("is too long");
    step.pattern = std::move(*pattern);
  }
  if (glob.steps_.empty() || Trim(text).empty()) return Fail("names no file");
  return glob;
}

bool FileGlob::FindsAny(const Tree& tree, const std::string& folder, Folders folders) const {
  std::set<Position> seen;
  std::vector<Position> pending = {{folder, 0}};
  while (!pending.empty()) {
    const Position at = std::move(pending.back());
    pending.pop_back();
    if (!seen.insert(at).second) continue;
    const auto& [path, taken] = at;
    if (taken < steps_.size()) {
      TakeStep(tree, at, folders, pending);
    } else if (tree.IsFile(path) || !tree.EntriesOf(path).empty()) {
      return true;
    }
  }
  return false;
}

void FileGlob::TakeStep(const Tree& tree, const Position& from, Folders folders, std::vector<Position>& next) const {
  const auto& [path, taken] = from;
  const Step& step = steps_[taken];
  if (!step.pattern) {
    next.emplace_back(step.name == ".." ? DisplayPath(path + "/..") : JoinPath(path, step.name), taken + 1);
    return;
  }
  const bool is_last = taken + 1 == steps_.size();
  const bool is_deep = step.name == "**" && !is_last;
  if (is_deep) next.emplace_back(path, taken + 1);
  for (const FolderEntry& entry : tree.EntriesOf(path)) {
    const bool may_enter = folders == Folders::kAny && entry.type == EntryType::kFolder;
    if (is_deep) {
      // Links can form a loop, and hidden folders are those of tools.
      if (may_enter && !entry.is_link && !entry.name.starts_with('.'))
        next.emplace_back(JoinPath(path, entry.name), taken);
    } else if ((may_enter || (is_last && entry.type == EntryType::kFile)) && step.pattern->Matches(entry.name)) {
      next.emplace_back(JoinPath(path, entry.name), taken + 1);
    }
  }
}

bool FileGlob::MayEndIn(std::string_view name) const {
  const Step& last = steps_.back();
  return last.pattern ? last.pattern->Matches(name) : last.name == name;
}

}  // namespace modellint
