#include "rules/saver/warm_start.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "base/text.h"
#include "base/wildcard.h"
#include "formats/keras/keras.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/restore/missing_keys.h"
#include "formats/tensorflow/restore/restore_plan.h"
#include "formats/tensorflow/tensorflow.h"
#include "rules/common/shared_causes.h"
#include "rules/saver/object_paths.h"

namespace modellint {
namespace {

// No loader insists on these: an optimizer starts afresh.
bool IsTrainingState(std::string_view key) {
  return key.starts_with("optimizer/") || key.starts_with("optimizer_weights/") || key.starts_with("metrics/");
}

struct WeightSource : RestoreSource {
  explicit WeightSource(const RestoreSource& source) : RestoreSource(source), paths(source.checkpoint) {}
  ObjectPaths paths;
};

struct WeightsToRestore {
  explicit WeightsToRestore(const Model& model) {
    if (model.options().restores.empty() || !model.source().promises.tensors || !Program::AllIn(model).empty() ||
        !model.WhyIncomplete().empty())
      return;
    for (const RestoreSource& source : RestoreSource::AllIn(model)) {
      if (source.checkpoint.sound() && source.checkpoint.prefix() != model.path()) sources.emplace_back(source);
    }
    model.ForEachTensor(TensorChoice::kWeights, [&](const TensorEntry& tensor) {
      if (!tensor.is_bookkeeping) tensors.push_back(tensor);
    });
    if (const Checkpoint& own = Checkpoint::Of(model); own.object_graph() != nullptr) {
      NameByPaths(ObjectPaths(own).OfModelVariables());
    } else {
      std::erase_if(tensors, [](const TensorEntry& tensor) { return IsTrainingState(tensor.name); });
    }
  }

  void NameByPaths(const std::map<std::string_view, std::string>& paths) {
    std::erase_if(tensors, [&](const TensorEntry& tensor) { return !paths.contains(tensor.name); });
    for (TensorEntry& tensor : tensors) {
      const std::string& path = paths.at(tensor.name);
      if (path.empty()) continue;
      tensor.name = path + tensor.name.substr(WithoutVariableValue(tensor.name).size());
      tensor.description = fmt::format("variable '{}'", path);
    }
  }

  std::vector<WeightSource> sources;
  std::vector<TensorEntry> tensors;
};

// Keras pairs the weights of an old .h5 file by their order, and those of a new one by their layers' classes. Unless
// both sides are new, other names are no proof of a fault.
bool MayBePairedByOrder(const Model& model, const std::vector<TensorEntry>& tensors, const Checkpoint& stored) {
  const auto is_new = [](const auto& tensor) { return Contains(tensor.name, "/vars/"); };
  if (model.source().format != &kKerasFormat || !MatchesWildcards("*.h5 *.hdf5 *.keras", stored.prefix())) return false;
  if (std::ranges::any_of(tensors, is_new) && std::ranges::any_of(stored.tensors(), is_new)) return false;
  std::map<std::vector<int64_t>, int64_t> spare;
  for (const StoredTensor& tensor : stored.tensors()) ++spare[tensor.shape().dims()];
  return std::ranges::all_of(tensors, [&](const TensorEntry& tensor) { return spare[tensor.shape.dims()]-- > 0; });
}

bool IsExempt(const TensorEntry& tensor, const RestoreSource& source) {
  return source.MayDiffer(tensor.name) || source.MayDiffer(WithoutVariableValue(tensor.name)) ||
         (!tensor.variable.empty() && source.MayDiffer(tensor.variable));
}

const StoredTensor* StoredFor(const TensorEntry& tensor, const WeightSource& source) {
  const std::string key = source.StoredKey(tensor.name);
  const StoredTensor* stored = source.paths.Find(WithoutVariableValue(key));
  if (stored == nullptr) stored = source.checkpoint.Find(key);
  // TensorFlow's own restore never looks at a variable's name.
  const bool may_go_by_name = source.crosses_formats || !tensor.name.ends_with("/VARIABLE_VALUE");
  if (stored != nullptr || !may_go_by_name || tensor.variable.empty()) return stored;
  return source.checkpoint.Find(source.StoredKey(tensor.variable));
}

Finding& ReportWeight(const TensorEntry& tensor, std::string message, Reporter& out) {
  Finding& finding = out.Add({tensor.place, tensor.name, std::move(message)});
  if (!tensor.variable.empty()) finding.fault.aliases = {tensor.variable};
  return finding;
}

}  // namespace

bool IsRestoredByItsWeights(const Model& model) {
  const auto& weights = model.Derived<WeightsToRestore>();
  return !weights.sources.empty() && !weights.tensors.empty();
}

void ReportWeightsNotStored(const Model& model, Reporter& out) {
  const auto& weights = model.Derived<WeightsToRestore>();
  for (const WeightSource& source : weights.sources) {
    MissingKeys keys(source);
    std::vector<const TensorEntry*> missing;
    for (const TensorEntry& tensor : weights.tensors) {
      if (const StoredTensor* stored = StoredFor(tensor, source)) {
        keys.AddFound(*stored);
      } else if (!IsExempt(tensor, source)) {
        missing.push_back(&tensor);
        keys.AddMissing(std::string(source.crosses_formats ? WithoutVariableValue(tensor.name) : tensor.name),
                        tensor.shape);
      }
    }
    if (!missing.empty() && MayBePairedByOrder(model, weights.tensors, source.checkpoint)) {
      out.Add(InFile(model.source().file), source.checkpoint.prefix(),
              "{} has tensors of all the model's shapes, but lacks {} of their names, so it fits only if the layers "
              "are in the same order",
              source.Describe(), missing.size())
          .Help("save both sides as .weights.h5, which can be compared exactly")
          .AtMost(Severity::kWarning);
      continue;
    }
    keys.Guess();
    for (size_t i = 0; i < missing.size(); ++i) {
      const std::string shared = keys.SharedSuggestion(i);
      ReportWeight(*missing[i],
                   fmt::format("{} is not in {}{}", missing[i]->description, source.Describe(), keys.Suggestion(i)),
                   out)
          .Because(CauseIn(model, {.things = "tensors",
                                   .after = fmt::format(" are not in {}{}", source.Describe(), shared),
                                   .least = shared.empty() ? kManyFaults : 2}))
          .fault.help = keys.Help(i);
    }
  }
}

void ReportWeightsStoredOtherwise(const Model& model, Reporter& out) {
  const auto& weights = model.Derived<WeightsToRestore>();
  for (const WeightSource& source : weights.sources) {
    for (const TensorEntry& tensor : weights.tensors) {
      const StoredTensor* stored = StoredFor(tensor, source);
      if (stored == nullptr || IsExempt(tensor, source)) continue;
      const bool fits = tensor.shape.CompatibleWith(stored->shape());
      if (fits && tensor.dtype == stored->dtype) continue;
      const std::string needed = fits ? TypeName(tensor.dtype) : tensor.shape.ToString();
      const std::string held = fits ? TypeName(stored->dtype) : stored->shape().ToString();
      // Only TensorFlow refuses another dtype.
      const bool is_cast = fits && model.source().format != &kTensorFlowFormat;
      const std::string_view effect = is_cast ? ", which a loader casts" : "";
      ReportWeight(tensor,
                   fmt::format("{} is {}, but {} holds {} for it{}", tensor.description, needed, source.Describe(),
                               held, effect),
                   out)
          .Because(CauseIn(model, {.things = "tensors",
                                   .after = fmt::format(" are {}, but {} holds {} for them{}", needed,
                                                        source.Describe(), held, effect)}))
          .AtMost(is_cast ? Severity::kWarning : Severity::kError)
          .Help("{}", is_cast ? "if the cast is meant, waive this" : kMayDifferHelp);
    }
  }
}

bool ComparesWarmStart(const Model& model, const Settings& settings) {
  const auto compares = [](const RuleSetting& setting) {
    return setting.severity != Severity::kOff && !setting.rule->reports_unreadable &&
           (setting.rule->family() == "saver" || setting.rule->family() == "variable");
  };
  if (model.options().restores.empty() || std::ranges::none_of(settings.rules, compares)) return false;
  return IsRestoredByItsWeights(model) ||
         std::ranges::any_of(RestorePlan::AllIn(model), [](const RestorePlan& plan) { return !plan.needs.empty(); }) ||
         std::ranges::any_of(Program::AllIn(model), &Program::is_object_based);
}

}  // namespace modellint
