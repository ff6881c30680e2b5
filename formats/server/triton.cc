#include "formats/server/triton.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/path.h"
#include "base/text.h"
#include "formats/server/sniff.h"
#include "formats/tensorflow/model_kind.h"
#include "formats/tensorflow/saved_model/layout.h"
#include "formats/tensorflow/tensorflow.h"
#include "model/protobuf/map_entries.h"
#include "model/protobuf/text_fields.h"

namespace modellint {
namespace {

bool IsNumberedFolder(const FolderEntry& entry) { return entry.type == EntryType::kFolder && IsDigits(entry.name); }

bool HasVersionWith(const Tree& tree, const std::string& folder, std::string_view name) {
  return std::ranges::any_of(tree.EntriesOf(folder), [&](const FolderEntry& entry) {
    return IsNumberedFolder(entry) && tree.Exists(JoinPath(JoinPath(folder, entry.name), name));
  });
}

std::string ContractOf(const SignatureSpec* signature) {
  if (signature == nullptr) return "";
  std::set<std::string> ports;
  for (const PortSpec& port : signature->inputs.ports) ports.insert("<" + port.key + port.spec.ToString());
  for (const PortSpec& port : signature->outputs.ports) ports.insert(">" + port.key + port.spec.ToString());
  return QuotedList(std::vector(ports.begin(), ports.end()), ports.size());
}

class TritonSignatures {
 public:
  explicit TritonSignatures(const Model& model) {
    for (const TritonModel& triton : TritonModel::AllIn(model)) {
      for (auto version = triton.selected.rbegin(); version != triton.selected.rend(); ++version)
        Add(triton, version->saved_model);
    }
  }

  std::vector<TritonSignature> all;

 private:
  void Add(const TritonModel& triton, const std::string& folder) {
    const Tree& tree = triton.owner.tree();
    const auto layout = SavedModelLayout::In(tree, folder);
    if (!layout || !layout->HasLoadableGraph() || triton.owner.IsOutside(layout->graph_file)) return;
    std::unique_ptr<Model> saved = Model::Load({.tree = &tree,
                                                .format = &kTensorFlowFormat,
                                                .kind = ModelKind::kSavedModel,
                                                .path = folder,
                                                .file = layout->graph_file,
                                                .is_folder = true},
                                               {.depth = ReadDepth::kPromises});
    if (saved == nullptr) return;
    const std::string* tag = triton.Parameter("TF_GRAPH_TAG");
    const auto graph =
        std::ranges::find(saved->Graphs(), std::vector{tag != nullptr ? *tag : "serve"}, &GraphSummary::tags);
    if (graph == saved->Graphs().end()) return;
    const std::string* asked = triton.Parameter("TF_SIGNATURE_DEF");
    const auto found =
        std::ranges::find(graph->signatures, asked != nullptr ? *asked : "serving_default", &SignatureSpec::name);
    const SignatureSpec* signature = found != graph->signatures.end() ? &*found : nullptr;
    if (signature == nullptr && asked == nullptr) {
      // Triton then takes any, which is certain only if there is one.
      if (graph->signatures.size() != 1) return;
      signature = &graph->signatures.front();
    }
    if (!contracts_.insert(ContractOf(signature)).second) return;
    all.push_back({triton.config, folder, *graph, signature});
    loaded_.push_back(std::move(saved));
  }

  std::vector<std::unique_ptr<Model>> loaded_;
  std::set<std::string> contracts_;
};

}  // namespace

bool IsTritonConfig(const Tree& tree, const std::string& path) {
  if (NameOf(path) != kTritonConfigName || !tree.IsFile(path)) return false;
  const std::string text = ServerFileText(tree, path);
  std::map<std::string_view, std::string_view> values;
  for (const TextField& field : ScanTextFields(text)) values[field.name] = Unquoted(field.value);
  if (values.contains("platform")) return values["platform"] == "tensorflow_savedmodel";
  if (values.contains("node") || (values.contains("backend") && values["backend"] != "tensorflow")) return false;
  return HasVersionWith(tree, FolderOf(path), kTritonSavedModelName) ||
         (values.contains("backend") && HasVersionWith(tree, FolderOf(path), SavedModelLayout::kBinaryGraph));
}

std::optional<std::string> TritonConfigAbove(const Tree& tree, const std::string& path) {
  for (std::string part = path; part != "." && part != "/" && NameOf(part) != ".."; part = FolderOf(part)) {
    std::string config = JoinPath(FolderOf(part), kTritonConfigName);
    if (IsDigits(NameOf(part)) && IsTritonConfig(tree, config)) return config;
  }
  return std::nullopt;
}

const std::string* TritonModel::Parameter(std::string_view key) const {
  const inference::ModelParameter* parameter = Lookup(config.parameters(), key);
  return parameter != nullptr && !parameter->string_value().empty() ? &parameter->string_value() : nullptr;
}

std::vector<TritonModel> TritonModel::AllIn(const Model& model) {
  const auto* config = model.As<inference::ModelConfig>();
  if (config == nullptr || NameOf(model.source().file) != kTritonConfigName) return {};
  TritonModel triton{model, *config};
  const inference::ModelVersionPolicy& policy = config->version_policy();
  const std::string folder = FolderOf(model.source().file);
  std::set<int64_t> numbers;
  for (const FolderEntry& entry : model.tree().EntriesOf(folder)) {
    if (!IsNumberedFolder(entry)) continue;
    triton.has_versions = true;
    const std::optional<int64_t> number = ParseNumber<int64_t>(entry.name);
    if (!number || std::to_string(*number) != entry.name) continue;
    if (!policy.has_specific() || std::ranges::count(policy.specific().versions(), *number) > 0)
      numbers.insert(*number);
  }
  const size_t latest = policy.has_latest() ? policy.latest().num_versions() : 1;
  while (!policy.has_all() && !policy.has_specific() && numbers.size() > latest) numbers.erase(numbers.begin());
  const std::string& own_name = config->default_model_filename();
  for (const int64_t number : numbers) {
    const std::string version = JoinPath(folder, std::to_string(number));
    triton.selected.push_back(
        {version, DisplayPath(version + "/" + (own_name.empty() ? std::string(kTritonSavedModelName) : own_name))});
  }
  return {std::move(triton)};
}

const std::vector<TritonSignature>& TritonSignature::AllIn(const Model& model) {
  return model.Derived<TritonSignatures>().all;
}

}  // namespace modellint
