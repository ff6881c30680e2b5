#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/pattern_index.h"
#include "base/result.h"
#include "base/tree.h"
#include "config/stated_at.h"
#include "config/yaml.h"
#include "engine/custom_rule_spec.h"
#include "engine/glob.h"
#include "engine/settings.h"
#include "engine/waiver.h"
#include "model/discovery.h"

namespace modellint {

// Files and presets that one config may extend, directly or not.
inline constexpr size_t kMaxExtendedFiles = 256;

struct StatedOption {
  std::string name;
  OptionValue value;
  YamlNode written;  // A list, if the option is one.
  StatedAt origin;
  std::string part{};  // The name of a pinned signature: each is stated, and replaced, on its own.

  bool adds_up() const { return written.kind == YamlNode::Kind::kList; }
  void LayOver(Options& options) const { options.Merge({.values = {{name, value}}}); }
};

// What the config says about one rule or family.
struct RuleEntry {
  std::string name;
  std::optional<Severity> severity{};
  std::vector<StatedOption> options{};
  StatedAt origin{};  // Of the severity.
};

// Applied in order. Families come first, so that an id wins.
using RuleLayer = std::vector<RuleEntry>;

// What a key of `target` is set to, or one entry of its list.
struct TargetValue {
  std::string key;
  std::string text;
  StatedAt origin;
  std::function<void(ModelOptions&)> apply;

  bool adds_up() const { return key == "extra-ops" || key == "custom-objects" || key == "model-roots"; }
};

struct Exclusion {
  Glob glob;
  StatedAt origin;
};

// A rule written in YAML.
struct RuleDefinition {
  StatedAt origin;
  YamlNode written;
};

struct Override {
  std::vector<Glob> paths;
  RuleLayer rules;
  std::string file{};
  ConfigPosition at{};
  std::optional<TargetValue> runtime{};

  bool Matches(const GlobTarget& model) const;
};

// A path that a config gives.
struct PathMention {
  std::string key;
  std::string written;
  std::string path;  // A display path.
  std::string file;  // The config.
  ConfigPosition at;
};

// What one file says itself. All the configs that extend it share this, so it costs the same however many they are.
struct ConfigFile {
  std::string path;
  std::optional<std::pair<std::string, StatedAt>> required_version{};
  std::optional<std::pair<Severity, StatedAt>> fail_on{};
  std::vector<TargetValue> target{};
  RuleLayer rules{};
  std::vector<Exclusion> exclude{};
  std::vector<Override> overrides{};
  std::multimap<std::string, Conversion, std::less<>> conversions{};  // By the real path of the flags.
  std::multimap<std::string, Restore, std::less<>> restores{};        // By the real path of the graph.
  std::vector<PathMention> tied_files{};                              // Those flags and graphs.
  std::vector<Waiver> waivers{};
  std::optional<PathMention> baseline{};

  // Made of the lists above, by Index.
  PatternIndex exclude_index{};
  PatternIndex override_index{};
  PatternIndex waiver_index{};
  std::set<std::string, std::less<>> overridden_names{};  // Ids and families.
  std::vector<size_t> first_waivers{};                    // Of each id and family.

  void Index();
};

struct Config;
// The configs of files that lock rules. One that binds another comes before it.
using Locks = std::vector<std::shared_ptr<const Config>>;

// One config file with all that it extends. Paths are display paths.
struct Config {
  std::vector<std::string> files{};                         // Those it was read from; its own is the last.
  std::vector<std::string> real_files{};                    // The same, with links resolved.
  std::vector<std::shared_ptr<const ConfigFile>> stated{};  // What each of them says.
  std::vector<std::shared_ptr<const Rule>> custom_rules{};
  std::map<std::string, RuleDefinition, std::less<>> definitions{};  // By id.
  Settings settings{};       // For a model that no override, conversion or restore names.
  RuleLayer rule_entries{};  // Those of all its presets and files.
  std::vector<TargetValue> target{};
  std::optional<StatedAt> fail_on_origin{};
  std::vector<std::pair<std::string, StatedAt>> required_versions{};
  std::optional<PathMention> baseline{};
  std::map<std::string, StatedAt, std::less<>> locked{};  // The ids that its own file locks.
  Locks locks{};  // Those that bind it: of the configs above it, and of the files that it extends.

  // Its own. Not for the defaults, which have none.
  const std::string& file() const { return files.back(); }
  // Its locks, and then itself if it locks a rule.
  std::vector<const Config*> LockingConfigs() const;
  // Null if the file is none of its own.
  const ConfigFile* Stated(std::string_view file) const;
  // One list of all its files.
  template <typename Entry>
  std::vector<const Entry*> All(std::vector<Entry> ConfigFile::*list) const {
    std::vector<const Entry*> all;
    for (const auto& one : stated) {
      for (const Entry& entry : *one.*list) all.push_back(&entry);
    }
    return all;
  }

  // The first that matches, or null.
  const Exclusion* ExclusionOf(const GlobTarget& model) const;
  bool Excludes(const GlobTarget& model) const { return ExclusionOf(model) != nullptr; }
  bool HasExclusions() const;
  bool ExcludesAllIn(const GlobTarget& folder) const;
  std::vector<const Override*> OverridesFor(const GlobTarget& model) const;
  // Those that cover the finding, expired ones too.
  std::vector<const Waiver*> WaiversFor(const GlobTarget& model, const Diagnostic& diagnostic) const;
  Settings SettingsFor(const ModelSource& source, const GlobTarget& model) const;
  // The flags and graphs among `tied_files` that are this model.
  std::vector<const PathMention*> TiesOf(const ModelSource& source) const;
};

// The rules that a config can speak of, and the release of modellint that has them.
struct RuleBook {
  const RuleList& built_in;
  CustomRuleCompiler compile;
  std::string_view version;
};

class ConfigSources;

// An error starts with `FILE:LINE:COLUMN: `, unless the file itself cannot be read.
// `above` are the locks of the folders that it lies in. `opened` gets each file that was looked for, also if loading
// fails.
Result<Config> LoadConfig(ConfigSources& sources, const std::string& path, const RuleBook& book, const Locks& above,
                          std::vector<std::string>* opened = nullptr);
// The same for text that stands for the file `path`.
Result<Config> ParseConfig(const std::string& path, std::string text, const RuleBook& book);

// Adds the config's locks that are not there yet, and the config itself if it locks a rule.
void AddLocksOf(const std::shared_ptr<const Config>& config, Locks& locks);

void ApplyLayer(const RuleLayer& layer, Settings& settings);

}  // namespace modellint
