#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/disk.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "config/config.h"
#include "config/keys.h"
#include "config/presets.h"
#include "config/read_rules.h"
#include "config/read_sections.h"
#include "config/values.h"

namespace modellint {
namespace {

struct ConfigOrigin {
  std::string path{};         // Or a preset's name.
  std::string extended_at{};  // `FILE:LINE` of the first step that leads here; empty for the config itself.
};

// A file or preset of a config.
struct ConfigPart {
  ConfigOrigin origin{};
  std::string identity{};  // A file's real path, or a preset's name.
  bool is_preset = false;
  YamlNode root{};
};

class ConfigLoader {
 public:
  ConfigLoader(const Tree& tree, const RuleBook& book) : tree_(tree), book_(book) {}

  const std::vector<std::string>& opened() const { return opened_; }

  Result<Config> Load(const std::string& path, std::string text) {
    try {
      AddFile({path}, std::move(text));
      // First, since any file may give a severity to a rule of any other.
      for (const ConfigPart& part : parts_) AddCustomRules(part);
      RuleList rules = book_.built_in;
      for (const auto& rule : config_.custom_rules) rules.push_back(rule.get());
      config_.settings = Settings::Defaults(rules);
      for (const ConfigPart& part : parts_) Apply(part);
      return std::move(config_);
    } catch (const Refusal& refusal) {
      const ConfigMistake& mistake = refusal.mistake;
      const std::string via =
          current_.extended_at.empty() ? "" : fmt::format(" (extended at {})", current_.extended_at);
      return Fail("{}:{}:{}: {}{}", current_.path, mistake.at.line, mistake.at.column, Escape(mistake.message), via);
    }
  }

 private:
  static Record TopOf(const YamlNode& root) { return {root, "a config", TopLevelKeys()}; }

  // Before the keys are looked at, since another version has other keys.
  static void RefuseOtherVersion(const YamlNode& root) {
    for (const YamlEntry& entry : root.entries) {
      if (entry.key.text != "version" || ReadText(entry.value, "'version'") == "1") continue;
      Refuse(entry.value.at, "unknown config version '{}'; this release of modellint reads version 1",
             entry.value.text);
    }
  }

  void AddFile(const ConfigOrigin& origin, std::string text) {
    current_ = origin;
    Result<YamlNode, ConfigMistake> root = ParseYaml(std::move(text));
    if (!root) throw Refusal(root.error());
    RefuseOtherVersion(*root);
    open_.push_back(tree_.RealPath(origin.path));
    for (const YamlNode& entry : ReadList(TopOf(*root).Get("extends"), "'extends'")) {
      Extend(origin, entry);
      current_ = origin;
    }
    AddPart({.origin = origin, .identity = open_.back(), .root = std::move(*root)});
    open_.pop_back();
  }

  void Extend(const ConfigOrigin& from, const YamlNode& entry) {
    const std::string& name = ReadName(entry, "an entry of 'extends'");
    if (++extended_ > kMaxExtendedFiles) {
      Refuse(entry.at, "the config extends more than the limit of {} files", kMaxExtendedFiles);
    }
    if (std::ranges::find(PresetNames(), name) != PresetNames().end()) {
      AddPart({.origin = {name}, .identity = name, .is_preset = true});
      return;
    }
    const std::string path = DisplayPath(JoinPath(FolderOf(from.path), name));
    if (Contains(name, "://")) Refuse(entry.at, "cannot extend '{}': modellint reads local files only", name);
    if (!tree_.Exists(path) && name.find_first_of("./") == std::string::npos)
      RefuseUnknown(entry, "preset", PresetNames());
    opened_.push_back(path);
    if (std::ranges::find(open_, tree_.RealPath(path)) != open_.end()) {
      Refuse(entry.at, "extending '{}' makes a cycle, since that file leads back to this one", name);
    }
    Result<std::string> text = tree_.Read(path, kMaxConfigBytes);
    if (!text) Refuse(entry.at, "cannot extend {}: {}", path, text.error().message);
    const std::string here = fmt::format("{}:{}", from.path, entry.at.line);
    AddFile({path, from.extended_at.empty() ? here : from.extended_at}, std::move(*text));
  }

  // What is extended twice counts once, in the later place, where it would have won anyway.
  void AddPart(ConfigPart part) {
    std::erase_if(parts_, [&](const ConfigPart& earlier) { return earlier.identity == part.identity; });
    parts_.push_back(std::move(part));
  }

  void AddCustomRules(const ConfigPart& part) {
    current_ = part.origin;
    std::map<std::string, int> lines;
    for (const YamlNode& node : ReadList(TopOf(part.root).Get("custom"), "'custom'")) {
      CustomRuleSpec spec = ReadCustomRule(node, book_.built_in);
      spec.origin = NameOf(part.origin.path);
      const auto [first, is_new] = lines.emplace(spec.id, node.at.line);
      if (!is_new) Refuse(node.at, "duplicate rule '{}': it is already on line {}", spec.id, first->second);
      auto rule = book_.compile(spec);
      if (!rule) throw Refusal(rule.error());
      std::erase_if(config_.custom_rules, [&](const auto& earlier) { return earlier->id == spec.id; });
      config_.custom_rules.push_back(std::move(*rule));
    }
  }

  void Apply(const ConfigPart& part) {
    current_ = part.origin;
    if (part.is_preset) {
      ApplyPreset(part.identity, config_.settings);
      return;
    }
    ReadSections(TopOf(part.root), part.origin.path, config_);
    config_.files.push_back(part.origin.path);
  }

  const Tree& tree_;
  const RuleBook& book_;
  Config config_;
  std::vector<ConfigPart> parts_;  // Later ones win.
  std::vector<std::string> open_;  // The files whose `extends` is being read.
  std::vector<std::string> opened_;
  size_t extended_ = 0;
  ConfigOrigin current_;  // The file that a refusal is about.
};

}  // namespace

Result<Config> ParseConfig(const std::string& path, std::string text, const RuleBook& book) {
  return ConfigLoader(Disk(), book).Load(path, std::move(text));
}

Result<Config> LoadConfig(const Tree& tree, const std::string& path, const RuleBook& book,
                          std::vector<std::string>* opened) {
  if (opened != nullptr) opened->push_back(path);
  Result<std::string> text = tree.Read(path, kMaxConfigBytes);
  if (!text) return Fail("{}: cannot read the config: {}", path, text.error().message);
  ConfigLoader loader(tree, book);
  Result<Config> config = loader.Load(path, std::move(*text));
  if (opened != nullptr) opened->insert(opened->end(), loader.opened().begin(), loader.opened().end());
  return config;
}

}  // namespace modellint
