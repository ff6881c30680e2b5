#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/disk.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "config/config.h"
#include "config/keys.h"
#include "config/locks/locked_definitions.h"
#include "config/locks/locks.h"
#include "config/presets.h"
#include "config/read_rules.h"
#include "config/read_sections.h"
#include "config/required_version.h"
#include "config/sources.h"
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
  std::optional<StatedAt> preset{};
  ConfigSource* source = nullptr;  // Null for a preset.

  Record Top() const {
    static const YamlNode empty;
    return {source != nullptr ? *source->root : empty, "a config", TopLevelKeys()};
  }
};

// What a config shares with the locking files that it extends, each of which is loaded as a config of its own.
struct LoadContext {
  ConfigSources& sources;
  const RuleBook& book;
  Locks locks{};  // Those loaded so far.
  std::vector<std::string> opened{};
};

bool KnowsRulesOf(const ConfigFile& file, const Settings& known) {
  const auto knows = [&](std::string_view name) {
    return std::ranges::any_of(known.rules, [&](const RuleSetting& setting) { return setting.rule->GoesBy(name); });
  };
  return std::ranges::all_of(file.rules, knows, &RuleEntry::name) &&
         std::ranges::all_of(file.overridden_names, knows) &&
         std::ranges::all_of(file.first_waivers, [&](size_t i) { return knows(file.waivers[i].rule); });
}

void LayOverConfig(const std::shared_ptr<const ConfigFile>& file, Config& config) {
  config.stated.push_back(file);
  if (file->required_version) config.required_versions.push_back(*file->required_version);
  if (file->fail_on) std::tie(config.settings.fail_on, config.fail_on_origin) = *file->fail_on;
  for (const TargetValue& value : file->target) config.target.emplace_back(value).apply(config.settings.model);
  ApplyLayer(file->rules, config.settings);
  config.rule_entries.insert(config.rule_entries.end(), file->rules.begin(), file->rules.end());
  if (file->baseline) config.baseline = file->baseline;
}

class ConfigLoader {
 public:
  // `lent` are the YAML rules of a config that extends this one, to which this one may give a severity.
  explicit ConfigLoader(LoadContext& context, std::vector<std::shared_ptr<const Rule>> lent = {})
      : context_(context),
        tree_(context.sources.tree()),
        book_(context.book),
        config_{.custom_rules = std::move(lent)} {}

  Result<Config> Read(const std::string& path, const Locks& above) {
    context_.opened.push_back(path);
    const Result<ConfigSource*> source = context_.sources.At(path);
    if (!source) return Fail("{}: cannot read the config: {}", path, source.error().message);
    try {
      AddFile({path}, **source);
      for (const ConfigPart& part : parts_) {
        if (part.preset) continue;
        config_.files.push_back(part.origin.path);
        config_.real_files.push_back(part.identity);
      }
      // First, since any file may give a severity to a rule of any other.
      for (const ConfigPart& part : parts_) AddCustomRules(part);
      config_.locks = above;
      if (const Status added = AddExtendedLocks(); !added) return added.error();
      if (const Status taken = TakeLockedDefinitions(config_); !taken) return taken.error();
      RuleList rules = book_.built_in;
      for (const auto& rule : config_.custom_rules) rules.push_back(rule.get());
      config_.settings = Settings::Defaults(rules);
      for (const ConfigPart& part : parts_) Apply(part);
      ReadLocked(parts_.back());
      ApplyLocks(config_, nullptr, config_.settings);
      if (const Status kept = RefuseWeakening(config_, nullptr); !kept) return kept.error();
      return std::move(config_);
    } catch (const Refusal& refusal) {
      const ConfigMistake& mistake = refusal.mistake;
      const std::string via =
          current_.extended_at.empty() ? "" : fmt::format(" (extended at {})", current_.extended_at);
      return Fail("{}:{}:{}: {}{}", current_.path, mistake.at.line, mistake.at.column, Escape(mistake.message), via);
    }
  }

 private:
  // Without a look at the other keys, of which another version or a later release has more.
  static const YamlNode* EarlyValue(const YamlNode& root, std::string_view key) {
    const auto found =
        std::ranges::find_if(root.entries, [&](const YamlEntry& entry) { return entry.key.text == key; });
    return found == root.entries.end() ? nullptr : &found->value;
  }

  void RefuseOtherVersion(const YamlNode& root) const {
    if (const YamlNode* required = EarlyValue(root, "required-version")) RequireVersion(*required, book_.version);
    const YamlNode* version = EarlyValue(root, "version");
    if (version == nullptr || ReadText(*version, "'version'") == "1") return;
    Refuse(version->at, "unknown config version '{}'; this release of modellint reads version 1", version->text);
  }

  void AddFile(const ConfigOrigin& origin, ConfigSource& source) {
    current_ = origin;
    const Result<YamlNode, ConfigMistake>& root = source.root;
    if (!root) throw Refusal(root.error());
    RefuseOtherVersion(*root);
    open_.push_back(tree_.RealPath(origin.path));
    if (const YamlNode* extends = EarlyValue(*root, "extends")) {
      for (const YamlNode& entry : ReadList(*extends, "'extends'")) {
        Extend(origin, entry);
        current_ = origin;
      }
    }
    AddPart({.origin = origin, .identity = open_.back(), .source = &source});
    open_.pop_back();
  }

  void Extend(const ConfigOrigin& from, const YamlNode& entry) {
    const std::string& name = ReadName(entry, "an entry of 'extends'");
    if (++extended_ > kMaxExtendedFiles) {
      Refuse(entry.at, "the config extends more than the limit of {} files", kMaxExtendedFiles);
    }
    if (std::ranges::find(PresetNames(), name) != PresetNames().end()) {
      AddPart({.origin = {name}, .identity = name, .preset = StatedAt{from.path, entry.at, name}});
      return;
    }
    const std::string path = DisplayPath(JoinPath(FolderOf(from.path), name));
    if (Contains(name, "://")) Refuse(entry.at, "cannot extend '{}': modellint reads local files only", name);
    if (!tree_.Exists(path) && name.find_first_of("./") == std::string::npos)
      RefuseUnknown(entry, "preset", PresetNames());
    context_.opened.push_back(path);
    if (std::ranges::find(open_, tree_.RealPath(path)) != open_.end()) {
      Refuse(entry.at, "extending '{}' makes a cycle, since that file leads back to this one", name);
    }
    const Result<ConfigSource*> source = context_.sources.At(path);
    if (!source) Refuse(entry.at, "cannot extend {}: {}", path, source.error().message);
    const std::string here = fmt::format("{}:{}", from.path, entry.at.line);
    AddFile({path, from.extended_at.empty() ? here : from.extended_at}, **source);
  }

  // What is extended twice counts once, in the later place, where it would have won anyway.
  void AddPart(ConfigPart part) {
    std::erase_if(parts_, [&](const ConfigPart& earlier) { return earlier.identity == part.identity; });
    parts_.push_back(std::move(part));
  }

  std::vector<std::shared_ptr<const Rule>> CompileCustomRules(const ConfigPart& part,
                                                              std::span<const YamlNode> nodes) const {
    const PatternBudgetScope scope(part.source->patterns);
    std::vector<std::shared_ptr<const Rule>> rules;
    std::map<std::string, int> lines;
    for (const YamlNode& node : nodes) {
      CustomRuleSpec spec = ReadCustomRule(node, book_.built_in);
      spec.origin = NameOf(part.origin.path);
      const auto [first, is_new] = lines.emplace(spec.id, node.at.line);
      if (!is_new) Refuse(node.at, "duplicate rule '{}': it is already on line {}", spec.id, first->second);
      auto rule = book_.compile(spec);
      if (!rule) throw Refusal(rule.error());
      rules.push_back(std::move(*rule));
    }
    return rules;
  }

  void AddCustomRules(const ConfigPart& part) {
    if (part.preset) return;
    current_ = part.origin;
    const std::span<const YamlNode> nodes = ReadList(part.Top().Get("custom"), "'custom'");
    auto& rules = part.source->custom_rules;
    if (!rules) rules = CompileCustomRules(part, nodes);
    for (size_t i = 0; i < nodes.size(); ++i) {
      const std::shared_ptr<const Rule>& rule = (*rules)[i];
      std::erase_if(config_.custom_rules, [&](const auto& earlier) { return earlier->id == rule->id; });
      config_.custom_rules.push_back(rule);
      config_.definitions.insert_or_assign(std::string(rule->id),
                                           RuleDefinition{{part.origin.path, nodes[i].at}, nodes[i]});
    }
  }

  Status AddExtendedLocks() {
    for (const ConfigPart& part : std::span(parts_).first(parts_.size() - 1)) {
      current_ = part.origin;
      if (ReadList(part.Top().Get("locked"), "'locked'").empty()) continue;
      const auto is_it = [&](const auto& lock) { return lock->real_files.back() == part.identity; };
      auto lock = std::ranges::find_if(context_.locks, is_it);
      if (lock == context_.locks.end()) {
        Result<Config> loaded = ConfigLoader(context_, config_.custom_rules).Read(part.origin.path, {});
        if (!loaded) return loaded.error();
        lock = context_.locks.insert(context_.locks.end(), std::make_shared<const Config>(std::move(*loaded)));
      }
      AddLocksOf(*lock, config_.locks);
    }
    return {};
  }

  void ReadLocked(const ConfigPart& own) {
    for (const YamlNode& item : ReadList(own.Top().Get("locked"), "'locked'")) {
      const std::string& name = ReadRuleName(item, config_.settings);
      bool is_defined = false;
      for (const RuleSetting& setting : config_.settings.rules) {
        const Rule& rule = *setting.rule;
        if (!rule.GoesBy(name) || (rule.definition != nullptr && !config_.definitions.contains(rule.id))) continue;
        config_.locked.emplace(rule.id, StatedAt{own.origin.path, item.at});
        is_defined = true;
      }
      if (!is_defined) Refuse(item.at, "to lock '{}', this file must define it or extend the file that does", name);
    }
  }

  void Apply(const ConfigPart& part) {
    current_ = part.origin;
    if (part.preset) {
      std::ranges::move(ApplyPreset(*part.preset, config_.settings), std::back_inserter(config_.rule_entries));
      return;
    }
    // Whether a name is a rule depends on the config, and reading the file again says where one is not.
    std::shared_ptr<const ConfigFile>& sections = part.source->sections;
    if (sections == nullptr || !KnowsRulesOf(*sections, config_.settings)) {
      const PatternBudgetScope scope(part.source->patterns);
      sections = std::make_shared<const ConfigFile>(ReadSections(part.Top(), part.origin.path, config_.settings));
    }
    LayOverConfig(sections, config_);
  }

  LoadContext& context_;
  const Tree& tree_;
  const RuleBook& book_;
  Config config_;
  std::vector<ConfigPart> parts_;  // Later ones win.
  std::vector<std::string> open_;  // The files whose `extends` is being read.
  size_t extended_ = 0;
  ConfigOrigin current_;  // The file that a refusal is about.
};

}  // namespace

Result<Config> ParseConfig(const std::string& path, std::string text, const RuleBook& book) {
  ConfigSources sources(Disk());
  sources.Add(path, std::move(text));
  return LoadConfig(sources, path, book, {});
}

Result<Config> LoadConfig(ConfigSources& sources, const std::string& path, const RuleBook& book, const Locks& above,
                          std::vector<std::string>* opened) {
  LoadContext context{sources, book, above};
  Result<Config> config = ConfigLoader(context).Read(path, above);
  if (opened != nullptr) opened->insert(opened->end(), context.opened.begin(), context.opened.end());
  return config;
}

}  // namespace modellint
