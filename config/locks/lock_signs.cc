#include "config/locks/lock_signs.h"

#include <algorithm>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "config/config.h"
#include "config/presets.h"
#include "config/yaml.h"

namespace modellint {
namespace {

// A slip of the pen elsewhere in the file must not lift its locks.
bool HasLockedLine(std::string text) {
  NormalizeText(text);
  return std::ranges::any_of(Split(text, '\n'), [](std::string_view line) {
    return line.starts_with("locked") && Trim(line.substr(line.find('d') + 1)).starts_with(':');
  });
}

std::span<const YamlNode> ItemsOrItself(const YamlNode& node) {
  return node.kind == YamlNode::Kind::kScalar ? std::span(&node, 1) : std::span(node.items);
}

}  // namespace

bool MentionsLocks(ConfigSources& sources, const std::string& path) {
  std::set<std::string> seen;
  for (std::vector<std::string> waiting = {path}; !waiting.empty() && seen.size() <= kMaxExtendedFiles;) {
    const std::string file = std::move(waiting.back());
    waiting.pop_back();
    if (!seen.insert(sources.tree().RealPath(file)).second) continue;
    const Result<ConfigSource*> source = sources.At(DisplayPath(file));
    if (!source) continue;
    const Result<YamlNode, ConfigMistake>& root = (*source)->root;
    if (!root) {
      if (HasLockedLine((*source)->text)) return true;
      continue;
    }
    for (const auto& [key, value] : root->entries) {
      if (key.text == "locked" && !(ItemsOrItself(value).empty() && value.entries.empty())) return true;
      if (key.text != "extends") continue;
      for (const YamlNode& name : ItemsOrItself(value)) {
        if (std::ranges::count(PresetNames(), name.text) == 0) waiting.push_back(JoinPath(FolderOf(file), name.text));
      }
    }
  }
  return false;
}

}  // namespace modellint
