#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/path.h"
#include "base/text.h"
#include "engine/rule.h"
#include "formats/server/deployment.h"
#include "formats/tensorflow/saved_model/layout.h"

namespace modellint {
namespace {

namespace serving = tensorflow::serving;

constexpr std::string_view kEarlyLabelsFlag = "allow_version_labels_for_unavailable_models";

template <typename Numbers>
std::string VersionsText(const Numbers& numbers) {
  std::vector<std::string> texts;
  texts.reserve(numbers.size());
  for (const int64_t number : numbers) texts.push_back(std::to_string(number));
  std::string list = QuotedList(texts);
  std::erase(list, '\'');
  return fmt::format("version{} {}", texts.size() == 1 ? "" : "s", list);
}

// Of equal labels, the last counts.
std::map<std::string_view, int64_t> LabelsOf(const ServedModel& served) {
  std::map<std::string_view, int64_t> labels;
  if (served.entry == nullptr) return labels;
  for (const auto& label : served.entry->version_labels()) labels[label.key()] = label.value();
  return labels;
}

std::set<int64_t> PinnedBy(const ServedModel& served) {
  const auto& pinned = served.policy().specific().versions();
  return {pinned.begin(), pinned.end()};
}

const serving::ModelConfig* FirstWithLabels(const serving::ModelServerConfig* config) {
  if (config == nullptr) return nullptr;
  for (const serving::ModelConfig& entry : config->model_config_list().config()) {
    if (!entry.version_labels().empty()) return &entry;
  }
  return nullptr;
}

void LabelsMayPrecedeLoads(const Model& model, Reporter& out) {
  for (const NamedServerFile& file : NamedServerFile::AllIn(model)) {
    const serving::ModelConfig* entry = FirstWithLabels(file.As<serving::ModelServerConfig>());
    if (entry == nullptr || file.command->arguments.Switch(kEarlyLabelsFlag) != false) continue;
    out.Add(file.place(), entry->name(),
            "'{}' gives labels to model '{}', and the server checks them before it loads any version, so it exits",
            file.path, entry->name());
  }
  const serving::ModelConfig* entry = FirstWithLabels(model.As<serving::ModelServerConfig>());
  const auto decides = [](const ServerCommand& command) {
    return command.arguments.Switch(kEarlyLabelsFlag).has_value();
  };
  if (entry == nullptr || std::ranges::any_of(model.Derived<ServerStarts>().commands, decides)) return;
  out.Add(At(*entry).Field("version_labels"), entry->name(),
          "model '{}' has labels, so a server that starts with this file exits unless it has --{}", entry->name(),
          kEarlyLabelsFlag)
      .AtMost(Severity::kNote);
}

void LabelsNameServedVersions(const ServedModel& served, Reporter& out) {
  const std::set<int64_t> pinned = PinnedBy(served);
  const std::vector<int64_t> selected = served.Selected();
  for (const auto& [label, version] : LabelsOf(served)) {
    const Place place = At(*served.entry).Key("version_labels", label);
    const std::string subject = fmt::format("{}:{}", served.name, label);
    if (!pinned.empty() && !pinned.contains(version)) {
      out.Add(place, subject, "label '{}' of model '{}' is for version {}, but the policy pins only {}", label,
              served.name, version, VersionsText(pinned));
    } else if (!selected.empty() && !std::ranges::binary_search(selected, version)) {
      out.Add(place, subject, "label '{}' of model '{}' is for version {}, {}", label, served.name, version,
              served.versions.contains(version)
                  ? fmt::format("but the policy loads only the latest: {}", VersionsText(selected))
                  : fmt::format("which is not in '{}'", served.folder->path))
          .AtMost(served.FolderCeiling());
    }
  }
}

void ReportFolderWithoutVersions(const ServedModel& served, Reporter& out) {
  const Tree& tree = served.owner->tree();
  const std::string& folder = served.folder->path;
  const bool is_model = IsSavedModelFolder(tree, folder);
  std::string problem = is_model ? "is a SavedModel, and not the folder of its versions" : "holds no numbered folder";
  std::vector<std::string> neighbours;
  if (!tree.IsFolder(folder)) {
    problem = tree.Exists(folder) ? "is no folder" : "does not exist";
    for (const FolderEntry& entry : served.owner->IsOutside(folder) ? Listing() : tree.EntriesOf(FolderOf(folder))) {
      if (entry.type == EntryType::kFolder) neighbours.push_back(entry.name);
    }
  }
  out.Add(served.base_path_place, served.name, "the server waits for ever for model '{}': '{}' {}{}", served.name,
          folder, problem, out.Suggest(NameOf(folder), neighbours))
      .AtMost(served.FolderCeiling());
}

void PolicySelectsVersions(const ServedModel& served, Reporter& out) {
  std::set<int64_t> missing = PinnedBy(served);
  const serving::ServableVersionPolicy& policy = served.policy();
  if (policy.has_specific() && missing.empty()) {
    out.Add(At(policy).Field("specific"), served.name,
            "the server waits for ever for model '{}': its policy pins no version", served.name)
        .Help("list the versions, as in specific {{ versions: 1 }}");
    return;
  }
  if (!served.folder) return;
  if (served.versions.empty()) return ReportFolderWithoutVersions(served, out);
  const bool serves_some = !served.Selected().empty();
  std::set<int64_t> present;
  for (const auto& [number, names] : served.versions) missing.erase(*present.insert(number).first);
  if (serves_some && out.IsOn("server/label-target")) {
    for (const auto& [label, version] : LabelsOf(served)) missing.erase(version);
  }
  if (missing.empty()) return;
  const auto& pinned = policy.specific().versions();
  out.Add(At(policy.specific()).Field("versions", std::ranges::find(pinned, *missing.begin()) - pinned.begin()),
          served.name, "model '{}' pins {}, but '{}' holds only {}{}", served.name, VersionsText(missing),
          served.folder->path, VersionsText(present), serves_some ? "" : ", so the server waits for ever")
      .AtMost(serves_some ? Severity::kWarning : served.FolderCeiling())
      .Help("restore the version, or change the policy");
}

bool MayPreferTflite(const ServedModel& served) {
  const auto may = [](const ServerCommand& command) {
    return command.arguments.Switch("prefer_tflite_model") != false ||
           command.arguments.Text("platform_config_file") != nullptr;
  };
  if (served.command != nullptr) return may(*served.command);
  const std::vector<ServerCommand>& commands = served.owner->Derived<ServerStarts>().commands;
  return commands.empty() || std::ranges::any_of(commands, may);
}

// Empty if it is one.
std::string WhyNoServedVersion(const ServedModel& served, const std::string& path) {
  const Tree& tree = served.owner->tree();
  if (!tree.IsFolder(path)) return "is no folder";
  const auto has_graph = [&](const std::string& folder) {
    return tree.Exists(JoinPath(folder, SavedModelLayout::kBinaryGraph)) ||
           tree.Exists(JoinPath(folder, SavedModelLayout::kTextGraph));
  };
  const Result<Listing> entries = tree.List(path);
  if (!entries || has_graph(path) || (entries->Find("model.tflite") != nullptr && MayPreferTflite(served))) return "";
  for (const FolderEntry& entry : served.owner->IsOutside(path) ? Listing() : *entries) {
    if (entry.type == EntryType::kFolder && has_graph(JoinPath(path, entry.name)))
      return fmt::format("has its saved_model.pb one folder too deep, in '{}'", entry.name);
  }
  return "holds no saved_model.pb";
}

void VersionsAreSavedModels(const ServedModel& served, Reporter& out) {
  // Another platform has its own files.
  const std::string_view platform = served.entry != nullptr ? std::string_view(served.entry->model_platform()) : "";
  if (!platform.empty() && platform != "tensorflow") return;
  for (const int64_t number : served.Selected()) {
    const std::vector<std::string>& names = served.versions.at(number);
    const std::string subject = fmt::format("{}:{}", served.name, number);
    const std::string path = JoinPath(served.folder->path, names.back());
    if (names.size() > 1) {
      out.Add(served.base_path_place, subject, "{} in '{}' are all version {} of model '{}', and only one is served",
              QuotedList(names), served.folder->path, number, served.name)
          .AtMost(Severity::kWarning)
          .Help("keep one folder for each number");
    } else if (const std::string why = WhyNoServedVersion(served, path); !why.empty()) {
      out.Add(served.base_path_place, subject, "the server cannot load version {} of model '{}': '{}' {}", number,
              served.name, path, why)
          .AtMost(served.FolderCeiling());
    }
  }
}

constexpr Rule kServerVersionRules[] = {
    {
        .id = "server/label-at-start",
        .summary = "The server is started with version labels that it cannot yet assign.",
        .details = "It checks `version_labels` before it loads any model, and exits unless it has "
                   "`--allow_version_labels_for_unavailable_models`. A reload may add labels without the flag. The "
                   "error is reported in the script. If no command for the config is known, the config gets a note.",
        .help = "start the server with --allow_version_labels_for_unavailable_models",
        .check = Each<LabelsMayPrecedeLoads>,
    },
    {
        .id = "server/label-target",
        .summary = "A label names a version that is not served.",
        .details = "The version is not among those that `specific` pins or, where the folder is known, not among those "
                   "that the policy finds there. The default policy loads only the latest. Each request for the "
                   "label fails.",
        .help = "point the label at a served version, or add the version to the policy and the folder",
        .check = Each<LabelsNameServedVersions>,
    },
    {
        .id = "server/no-version",
        .summary = "The server finds no version of a model.",
        .details = "The policy is an empty `specific`, or the folder that `target.model-roots` gives is missing or "
                   "holds no version that the policy selects. The server then waits, and opens no port. It is a "
                   "warning if only some pinned versions are missing, or if the folder is known only from a mount.",
        .help = "put each version into a numbered folder below the base path, such as NAME/1/saved_model.pb",
        .check = Each<PolicySelectsVersions>,
    },
    {
        .id = "server/bad-version",
        .summary = "A version that the server would load is no SavedModel.",
        .details = "Any entry whose name is a number is a version. If a selected one holds no `saved_model.pb`, the "
                   "server tries five more times, a minute apart, and exits; it does not fall back on an older one. "
                   "It is a warning for two names of one number, such as `1` and `01`, or if the folder is known only "
                   "from a mount.",
        .help = "export a SavedModel into the folder, or remove it",
        .check = Each<VersionsAreSavedModels>,
    },
};

}  // namespace

RuleTable ServerVersionRules() { return kServerVersionRules; }

}  // namespace modellint
