#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/tree.h"
#include "engine/custom_rule_spec.h"
#include "engine/glob.h"
#include "engine/settings.h"
#include "engine/waiver.h"
#include "model/discovery.h"

namespace modellint {

// Files and presets that one config may extend, directly or not.
inline constexpr size_t kMaxExtendedFiles = 256;

// What the config says about one rule or family.
struct RuleEntry {
  std::string name;
  std::optional<Severity> severity{};
  Options options{};
};

// Applied in order. Families come first, so that an id wins.
using RuleLayer = std::vector<RuleEntry>;

struct Override {
  std::vector<Glob> paths;
  RuleLayer rules;
  std::string file{};
  ConfigPosition at{};
  std::optional<TargetRuntime> runtime{};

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

// One config file with all that it extends. Paths are display paths.
struct Config {
  std::vector<std::string> files{};  // Those it was read from; its own is the last.
  std::vector<std::shared_ptr<const Rule>> custom_rules{};
  Settings settings{};  // For a model that no override, conversion or restore names.
  std::vector<Glob> exclude{};
  std::vector<Override> overrides{};
  std::multimap<std::string, Conversion, std::less<>> conversions{};  // By the real path of the flags.
  std::multimap<std::string, Restore, std::less<>> restores{};        // By the real path of the graph.
  std::vector<PathMention> tied_files{};                              // Those flags and graphs.
  std::vector<Waiver> waivers{};
  std::optional<PathMention> baseline{};

  bool Excludes(const GlobTarget& model) const;
  Settings SettingsFor(const ModelSource& source, const GlobTarget& model) const;
};

// The rules that a config can speak of.
struct RuleBook {
  const RuleList& built_in;
  CustomRuleCompiler compile;
};

// An error starts with `FILE:LINE:COLUMN: `, unless the file itself cannot be read.
// `opened` gets each file that was looked for, also if loading fails.
Result<Config> LoadConfig(const Tree& tree, const std::string& path, const RuleBook& book,
                          std::vector<std::string>* opened = nullptr);
// The same for text that stands for the file `path`.
Result<Config> ParseConfig(const std::string& path, std::string text, const RuleBook& book);

void ApplyLayer(const RuleLayer& layer, Settings& settings);

}  // namespace modellint
