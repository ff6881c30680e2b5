// Reads the input as a config, and as a baseline.
#include <algorithm>
#include <string>

#include "base/unicode.h"
#include "cli/run/configs.h"
#include "config/config.h"
#include "config/yaml.h"
#include "engine/baseline.h"
#include "scratch.h"

namespace {

// Such a config could read files outside the scratch folder.
bool ExtendsAnotherFolder(const std::string& text) {
  using namespace modellint;
  const auto root = ParseYaml(text);
  const auto has_folder = [](const YamlNode& name) { return name.text.find('/') != std::string::npos; };
  return root && std::ranges::any_of(root->entries, [&](const YamlEntry& entry) {
           return entry.key.text == "extends" &&
                  (has_folder(entry.value) || std::ranges::any_of(entry.value.items, has_folder));
         });
}

void RequireIndexLosesNoWaiver(const modellint::Config& config, const modellint::GlobTarget& location) {
  using namespace modellint;
  const Diagnostic diagnostic{.rule = "weights/nan", .subject = "dense/kernel"};
  for (const Waiver* waiver : config.All(&ConfigFile::waivers)) {
    if (!waiver->Covers(diagnostic) || !waiver->CoversModel(location)) continue;
    std::vector<std::string> patterns(PatternIndex::kFew, "other");
    patterns.push_back(waiver->IndexPattern());
    const PatternIndex index(patterns);
    for (int i = 0; i <= PatternIndex::kFew; ++i) {
      if (std::ranges::count(index.Candidates(Waiver::IndexedText(location, diagnostic)), PatternIndex::kFew) == 0)
        __builtin_trap();
    }
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace modellint;
  static const FuzzFolder folder;
  const std::string text(FuzzInput(data, size));
  if (ExtendsAnotherFolder(text)) return 0;
  const std::string model = folder.path() + "/models/ranker/1";

  if (const Result<Config> config = ParseConfig(folder.path() + "/modellint.yaml", text, ProgramRuleBook())) {
    const GlobTarget location = {model, model, "models/ranker/1"};
    config->Excludes(location);
    config->SettingsFor({.path = model, .file = model}, location);
    RequireIndexLosesNoWaiver(*config, location);
  }
  if (const Result<Baseline> baseline = Baseline::Parse(folder.path() + "/baseline.json", text)) {
    const std::vector<Diagnostic> diagnostics = {
        {.rule = "weights/nan", .model = model, .path = model, .subject = "kernel"}};
    baseline->Holds(model, diagnostics);
    if (!Baseline::Parse("baseline.json", baseline->ToText())) __builtin_trap();
  }
  return 0;
}
