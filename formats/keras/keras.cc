#include "formats/keras/keras.h"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "formats/keras/claim.h"
#include "formats/keras/config/code.h"
#include "formats/keras/files.h"
#include "formats/keras/rebuild.h"
#include "formats/keras/summary.h"
#include "formats/keras/weights/datasets.h"
#include "model/graph_summary.h"

namespace modellint {
namespace {

void AppendFaults(std::vector<RuleFault>& faults, const std::vector<RuleFault>& more) {
  faults.insert(faults.end(), more.begin(), more.end());
}

class KerasModel final : public Model {
 public:
  KerasModel(ModelSource from, const ModelOptions& chosen, KerasFiles files)
      : Model(std::move(from), chosen), files_(std::move(files)), writer_(files_.writer) {
    if (files_.config) config_ = ParseKerasJson(*files_.config);
    if (!MatchesVersion(writer_)) writer_ = files_.config ? GuessKerasWriter(*files_.config) : "3";
  }

  std::vector<FileFault> FileFaults() const override { return files_.file_faults; }

  std::vector<RuleFault> Faults() const override {
    std::vector<RuleFault> faults = files_.container_faults;
    if (config_ && *config_) FindCodeInConfig(**config_, source().file, faults);
    for (const KerasWeightFile& file : files_.weights) FindUnreadDatasets(*file.hdf5, file.path, faults);
    AppendFaults(faults, files_.unread);
    if (!files_.IsSound()) return faults;
    if (const std::optional<RuleFault> unread = WhyConfigIsUnread()) {
      faults.push_back(*unread);
    } else {
      AddVerdict(faults);
    }
    return faults;
  }

  std::vector<FileFault> WhyIncomplete() const override {
    std::vector<RuleFault> reasons = files_.container_faults;
    if (const std::optional<RuleFault> unread = WhyConfigIsUnread(); unread && !IsFromKeras1())
      reasons.push_back(*unread);
    if (const RebuiltKerasModel* rebuilt = Shown(); rebuilt != nullptr && !rebuilt->is_built) {
      AppendFaults(reasons, rebuilt->loader.Errors());
    }
    AppendFaults(reasons, files_.unread);
    std::vector<FileFault> faults = files_.file_faults;
    for (RuleFault& reason : reasons) faults.push_back({.fault = std::move(reason.fault)});
    return faults;
  }

  void ForEachTensor(TensorChoice /*choice*/, const TensorVisitor& visit) const override {
    const RebuiltKerasModel* rebuilt = Shown();
    for (const KerasWeightFile& file : files_.weights) {
      ListDatasets(*file.hdf5, file.path, rebuilt != nullptr ? &rebuilt->stored : nullptr, visit);
    }
  }

  std::vector<NonFiniteTensor> NonFiniteTensors() const override {
    std::vector<NonFiniteTensor> found = Model::NonFiniteTensors();
    if (found.empty()) return found;
    std::map<std::string, std::string> variables;
    ForEachTensor(TensorChoice::kAll, [&](const TensorEntry& tensor) { variables[tensor.name] = tensor.variable; });
    for (NonFiniteTensor& tensor : found) {
      const std::string& variable = variables[tensor.subject];
      // The bias of a single output is no marker.
      tensor.trainable = !variable.empty() || (tensor.scan.values == 1 && !tensor.shape.IsScalar());
      if (!variable.empty()) tensor.keys = {std::exchange(tensor.subject, variable)};
    }
    return found;
  }

 private:
  static bool MatchesVersion(std::string_view text) {
    return text.size() > 1 && IsDigits(text.substr(0, 1)) && text[1] == '.';
  }
  bool IsFromKeras1() const { return writer_ < "2"; }

  std::vector<std::string> OtherFiles() const override { return files_.other_files; }

  std::vector<GraphSummary> SummarizeGraphs() const override {
    const RebuiltKerasModel* rebuilt = Shown();
    if (rebuilt == nullptr) return {};
    GraphSummary graph = SummarizeKerasModel(rebuilt->model, source().file);
    graph.written_by = files_.writer;
    return {std::move(graph)};
  }

  std::optional<RuleFault> WhyConfigIsUnread() const {
    if (!config_) return std::nullopt;
    if (!*config_) {
      return RuleFault{"keras/bad-config", {InFile(source().file), "config", "the config " + config_->error().message}};
    }
    if (!IsFromKeras1()) return std::nullopt;
    return RuleFault{
        "keras/not-read",
        {InFile(source().file), "config", "the config is from Keras 1, and is not compared with the weights",
         "load it with Keras 2.0 to 2.2, and save it again"}};
  }

  KerasLoader::Setup SetupFor(const std::string& version) const {
    return {.version = version,
            .writer = writer_,
            .file = source().file,
            .weights_file = files_.weights.empty() ? source().file : files_.weights.front().path,
            .is_h5 = files_.layout == KerasFiles::Layout::kHdf5,
            .custom_objects = options().custom_objects};
  }

  const std::string& Target() const { return options().keras.empty() ? writer_ : options().keras; }

  // Null without a config that can be judged.
  const RebuiltKerasModel* RebuiltBy(const std::string& version) const {
    if (!config_ || WhyConfigIsUnread()) return nullptr;
    return &rebuilt_.try_emplace(version, files_, **config_, SetupFor(version)).first->second;
  }

  // What the model holds does not depend on whether the target can load it.
  const RebuiltKerasModel* Shown() const {
    const RebuiltKerasModel* rebuilt = RebuiltBy(Target());
    return rebuilt != nullptr && !rebuilt->is_built ? RebuiltBy(writer_) : rebuilt;
  }

  KerasLoader VerdictOf(const std::string& version) const {
    if (const RebuiltKerasModel* rebuilt = RebuiltBy(version)) return rebuilt->loader;
    KerasLoader loader(SetupFor(version));
    if (!loader.is_h5()) return loader;
    CheckHdf5Ending(source().file, loader);
    if (const Hdf5Node* group = OrderedWeightsIn(*files_.weights.front().hdf5)) {
      ReadOrderedWeights(*files_.weights.front().hdf5, *group, loader);
    }
    return loader;
  }

  void AddVerdict(std::vector<RuleFault>& faults) const {
    const KerasLoader verdict = VerdictOf(Target());
    AppendFaults(faults, verdict.Errors());
    AppendFaults(faults, verdict.Warnings());
    if (verdict.has_errors()) return;
    const auto has_backslashes = [](const KerasWeightFile& file) { return HasBackslashGroups(*file.hdf5); };
    if (std::ranges::any_of(files_.weights, has_backslashes)) {
      faults.push_back({"keras/not-portable",
                        {InFile(source().file), "backslashes",
                         "its weights are in groups named with backslashes, so Keras finds them only on Windows",
                         "load it on Windows, and save it again with a later release or as .h5"}});
      return;
    }
    const KerasRelease& newest = KerasRelease::Newest();
    if (!options().keras.empty() || KerasRelease::Named(writer_) == &newest) return;
    const std::vector<RuleFault> errors = VerdictOf(std::string(newest.name())).Errors();
    if (errors.empty()) return;
    const std::string more =
        errors.size() > 1 ? fmt::format("; and {}", Counted(std::ssize(errors) - 1, "more fault")) : "";
    const std::string& first = errors.front().fault.message;
    const std::string refusal =
        first.starts_with("Keras ") ? first : fmt::format("Keras {} cannot load it: {}", newest.name(), first);
    faults.push_back(
        {"keras/not-portable",
         {InFile(source().file), "release", fmt::format("Keras {} wrote it, and {}{}", writer_, refusal, more)}});
  }

  KerasFiles files_;
  std::string writer_;  // At least a major version.
  std::optional<Result<KerasJson>> config_;
  mutable std::map<std::string, RebuiltKerasModel> rebuilt_;
};

std::unique_ptr<Model> LoadKerasModel(const ModelSource& source, const ModelOptions& options) {
  KerasFiles files = ReadKerasFiles(source, options);
  if (files.layout == KerasFiles::Layout::kNoModel) return nullptr;
  ModelSource known = source;
  if (files.layout == KerasFiles::Layout::kHdf5 && files.IsSound()) {
    known.kind = files.config ? kKerasKind : kKerasWeightsKind;
    known.promises.signatures = files.config.has_value();
  }
  return std::make_unique<KerasModel>(std::move(known), options, std::move(files));
}

}  // namespace

const Format kKerasFormat = {.claim = ClaimKerasEntry, .load = LoadKerasModel, .is_model_folder = IsKerasFolder};

}  // namespace modellint
