#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/pattern.h"
#include "base/result.h"
#include "base/tree.h"
#include "config/config.h"
#include "config/yaml.h"

namespace modellint {

// One config file, with what has been made of it so far.
struct ConfigSource {
  explicit ConfigSource(std::string bytes) : text(std::move(bytes)), root(ParseYaml(text)) {}

  std::string text;
  Result<YamlNode, ConfigMistake> root;
  PatternBudget patterns;
  std::optional<std::vector<std::shared_ptr<const Rule>>> custom_rules;  // In the order of `custom`.
  std::shared_ptr<const ConfigFile> sections;
};

// Reads and parses each config file once, however many extend it. Not for several threads.
class ConfigSources {
 public:
  explicit ConfigSources(const Tree& tree) : tree_(tree) {}

  const Tree& tree() const { return tree_; }

  // `path` is a display path. The error gives the cause alone.
  Result<ConfigSource*> At(const std::string& path) {
    if (const auto known = by_path_.find(path); known != by_path_.end()) return &known->second;
    Result<std::string> text = tree_.Read(path, kMaxConfigBytes);
    return text ? Result<ConfigSource*>(Add(path, std::move(*text))) : text.error();
  }
  // For text that stands for the file.
  ConfigSource* Add(const std::string& path, std::string&& text) {
    return &by_path_.try_emplace(path, std::move(text)).first->second;
  }

 private:
  const Tree& tree_;
  std::map<std::string, ConfigSource> by_path_;
};

}  // namespace modellint
