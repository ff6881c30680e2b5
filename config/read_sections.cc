#include "config/read_sections.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/disk.h"
#include "base/path.h"
#include "base/text.h"
#include "config/keys.h"
#include "config/read_rules.h"
#include "config/release_name.h"

namespace modellint {
namespace {

class SectionReader {
 public:
  SectionReader(const std::string& file, const Settings& known)
      : file_(file), folder_(FolderOf(file)), known_(known), stated_{file} {}

  ConfigFile Read(const Record& top) && {
    if (const YamlNode* version = top.Find("required-version"))
      stated_.required_version.emplace(version->text, StatedAt{file_, version->at});
    for (const YamlNode& item : ReadList(top.Get("exclude"), "'exclude'"))
      stated_.exclude.push_back({ReadGlob(item), {file_, item.at}});
    if (const YamlNode* level = top.Find("fail-on")) ReadFailOn(*level);
    ReadTarget(Record(top.Get("target"), "'target'", TargetKeys()));
    stated_.rules = ReadRuleLayer(top.Get("rules"), file_, known_);
    for (const YamlNode& item : ReadList(top.Get("overrides"), "'overrides'")) ReadOverride(item);
    for (const YamlNode& item : ReadList(top.Get("conversions"), "'conversions'")) ReadConversion(item);
    for (const YamlNode& item : ReadList(top.Get("restores"), "'restores'")) ReadRestore(item);
    for (const YamlNode& item : ReadList(top.Get("waivers"), "'waivers'")) ReadWaiver(item);
    if (top.Find("baseline") != nullptr) stated_.baseline = ReadPath(top, "baseline");
    stated_.Index();
    return std::move(stated_);
  }

 private:
  PathMention ReadPath(const Record& record, std::string_view key) const {
    const YamlNode& node = record.Require(key);
    const std::string& written = ReadName(node, fmt::format("'{}'", key));
    return {std::string(key), written, DisplayPath(JoinPath(folder_, written)), file_, node.at};
  }

  // The key under which Config finds what is tied to this model.
  std::string ReadTiedFile(const Record& record, std::string_view key) {
    return Disk().RealPath(stated_.tied_files.emplace_back(ReadPath(record, key)).path);
  }

  Glob ReadGlob(const YamlNode& node) const {
    return ValueOrRefuse(Glob::Compile(ReadMatcher(node, "a glob"), folder_), node);
  }

  std::vector<Glob> ReadSomeGlobs(const YamlNode& node, std::string_view what) const {
    std::vector<Glob> globs;
    for (const YamlNode& item : ReadList(node, what)) globs.push_back(ReadGlob(item));
    if (globs.empty()) Refuse(node.at, "{} is empty, so it matches no model", what);
    return globs;
  }

  void ReadFailOn(const YamlNode& node) {
    const std::string level = ToLower(ReadText(node, "'fail-on'"));
    const Severity severity = SeverityNamed(level).value_or(Severity::kOff);
    if (severity == Severity::kOff && level != "never") {
      RefuseUnknown(node, "fail-on level", {"error", "warning", "note", "never"});
    }
    stated_.fail_on.emplace(severity, StatedAt{file_, node.at});
  }

  template <typename T>
  TargetValue Replacing(std::string key, const YamlNode& node, T ModelOptions::*field, T value) const {
    return {
        std::move(key), FlowText(node), {file_, node.at}, [field, value](ModelOptions& all) { all.*field = value; }};
  }

  template <typename T>
  TargetValue Adding(std::string key, const YamlNode& node, std::vector<T> ModelOptions::*list, T entry) const {
    return {std::move(key), FlowText(node), {file_, node.at}, [list, entry](ModelOptions& all) {
              (all.*list).push_back(entry);
            }};
  }

  std::optional<TargetValue> ReadRuntime(const Record& target) const {
    const YamlNode* node = target.Find("runtime");
    if (node == nullptr) return std::nullopt;
    const ConfigKeys names = RuntimeNames();
    const auto found = std::ranges::find(names, ReadText(*node, "'runtime'"));
    if (found == names.end()) RefuseUnknown(*node, "runtime", names);
    return Replacing("runtime", *node, &ModelOptions::runtime, static_cast<TargetRuntime>(found - names.begin()));
  }

  static bool ListsAccelerator(const YamlNode& devices) {
    if (ReadList(devices, "'devices'").empty()) Refuse(devices.at, "'devices' must list CPU, GPU or TPU");
    bool has_accelerator = false;
    for (const YamlNode& item : ReadList(devices, "'devices'")) {
      const std::string device = ToLower(ReadText(item, "a device"));
      if (device != "cpu" && device != "gpu" && device != "tpu") RefuseUnknown(item, "device", {"CPU", "GPU", "TPU"});
      has_accelerator = has_accelerator || device != "cpu";
    }
    return has_accelerator;
  }

  ModelRoot ReadModelRoot(const YamlEntry& entry) const {
    std::string served = entry.key.text;
    if (!served.starts_with('/') && !Contains(served, "://")) {
      Refuse(entry.key.at, "'{}' is no absolute path; 'model-roots' leads from the server's path to the folder here",
             served);
    }
    while (served.ends_with('/')) served.pop_back();
    return {std::move(served), DisplayPath(JoinPath(folder_, ReadName(entry.value, "a model root's folder")))};
  }

  void SetTarget(TargetValue value) { stated_.target.push_back(std::move(value)); }

  void ReadTargetPatterns(const Record& target, const std::string& key, std::vector<Pattern> ModelOptions::*list) {
    for (const YamlNode& item : ReadList(target.Get(key), fmt::format("'{}'", key)))
      SetTarget(Adding(key, item, list, ReadPattern(item, "a pattern")));
  }

  void ReadTarget(const Record& target) {
    for (const YamlEntry& entry : ReadMap(target.Get("model-roots"), "'model-roots'")) {
      const ModelRoot root = ReadModelRoot(entry);
      const YamlNode shown = {
          .kind = YamlNode::Kind::kScalar, .at = entry.key.at, .text = entry.key.text + ": " + root.folder};
      SetTarget(Adding("model-roots", shown, &ModelOptions::model_roots, root));
    }
    if (std::optional<TargetValue> runtime = ReadRuntime(target)) SetTarget(std::move(*runtime));
    if (const YamlNode* release = target.Find("tensorflow")) {
      SetTarget(Replacing("tensorflow", *release, &ModelOptions::tensorflow,
                          ValueOrRefuse(ReleaseNamed(ReadText(*release, "'tensorflow'")), *release)));
    }
    ReadTargetPatterns(target, "extra-ops", &ModelOptions::extra_ops);
    if (const YamlNode* devices = target.Find("devices"))
      SetTarget(Replacing("devices", *devices, &ModelOptions::has_accelerator, ListsAccelerator(*devices)));
    if (const YamlNode* release = target.Find("keras")) {
      SetTarget(Replacing("keras", *release, &ModelOptions::keras,
                          ValueOrRefuse(KerasReleaseNamed(ReadText(*release, "'keras'")), *release)));
    }
    ReadTargetPatterns(target, "custom-objects", &ModelOptions::custom_objects);
  }

  void ReadOverride(const YamlNode& node) {
    const Record given(node, "an override", OverrideKeys());
    stated_.overrides.push_back(
        {ReadSomeGlobs(given.Require("paths"), "'paths'"), ReadRuleLayer(given.Get("rules"), file_, known_), file_,
         node.at, ReadRuntime(Record(given.Get("target"), "an override's 'target'", OverrideTargetKeys()))});
  }

  void ReadConversion(const YamlNode& node) {
    const Record given(node, "a conversion", ConversionKeys());
    std::string flags = ReadTiedFile(given, "flags");
    Conversion conversion;
    if (given.Find("model") != nullptr) conversion.model = ReadPath(given, "model").path;
    if (given.Find("output") != nullptr) conversion.output = ReadPath(given, "output").path;
    if (conversion.model.empty() && conversion.output.empty()) Refuse(node.at, "a conversion needs the key 'model'");
    stated_.conversions.emplace(std::move(flags), std::move(conversion));
  }

  void ReadRestore(const YamlNode& node) {
    const Record given(node, "a restore", RestoreKeys());
    std::string graph = ReadTiedFile(given, "graph");
    Restore restore{.checkpoint = ReadPath(given, "checkpoint").path,
                    .may_differ = ReadPatterns(given.Get("may-differ"), "'may-differ'")};
    if (const YamlNode* share = given.Find("min-restored")) {
      restore.min_restored = ReadPercent(*share, "'min-restored'");
      if (*restore.min_restored > 100) Refuse(share->at, "'min-restored' is above 100%, so nothing can pass");
    }
    for (const YamlEntry& entry : ReadMap(given.Get("rename"), "'rename'")) {
      restore.rename.emplace_back(entry.key.text, ReadText(entry.value, "the checkpoint's prefix"));
    }
    stated_.restores.emplace(std::move(graph), std::move(restore));
  }

  void ReadWaiver(const YamlNode& node) {
    const Record given(node, "a waiver", WaiverKeys());
    Waiver waiver{.rule = ReadRuleName(given.Require("rule"), known_),
                  .reason = std::string(Trim(ReadName(given.Require("reason"), "'reason'"))),
                  .file = file_,
                  .at = node.at};
    if (Split(waiver.rule, '/').front() == "config") {
      Refuse(node.at, "'{}' is about the config, not a model, so it cannot be waived; turn it off under 'rules'",
             waiver.rule);
    }
    if (const YamlNode* path = given.Find("path")) waiver.paths = ReadSomeGlobs(*path, "'path'");
    if (const YamlNode* subject = given.Find("subject")) waiver.subject = ReadPattern(*subject, "'subject'");
    if (const YamlNode* until = given.Find("until")) {
      waiver.until = ReadText(*until, "'until'");
      if (!IsDate(waiver.until)) Refuse(until->at, "'{}' is not a date of the form YYYY-MM-DD", waiver.until);
    }
    if (const YamlNode* owner = given.Find("owner")) waiver.owner = Trim(ReadName(*owner, "'owner'"));
    stated_.waivers.push_back(std::move(waiver));
  }

  const std::string& file_;
  std::string folder_;
  const Settings& known_;
  ConfigFile stated_;
};

}  // namespace

ConfigFile ReadSections(const Record& top, const std::string& file, const Settings& known) {
  return SectionReader(file, known).Read(top);
}

}  // namespace modellint
