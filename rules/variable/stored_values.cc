// Whether the variables of an object-based SavedModel are in its checkpoint.
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/restore/missing_keys.h"
#include "formats/tensorflow/restore/object_match.h"
#include "formats/tensorflow/restore/restore_source.h"
#include "rules/common/restore_tally.h"
#include "rules/common/shape_causes.h"
#include "rules/common/shared_causes.h"
#include "rules/common/variable_pairs.h"

namespace modellint {
namespace {

class SavedVariableComparison {
 public:
  SavedVariableComparison(const Program& program, const RestoreSource& source, Reporter& out)
      : model_(program.model()),
        saved_(program.meta_graph()->object_graph_def()),
        source_(source),
        stored_(source.checkpoint.object_graph()),
        pairs_(program, source),
        match_(pairs_.match()),
        ceiling_(CeilingOfUnrestored(model_, source)),
        missing_keys_(source),
        out_(out) {}

  void Run() {
    for (const int id : match_.variables()) Compare(id);
    shape_causes_.Assign(model_, source_.Describe());
    if (stored_ == nullptr && !missing_.empty() && !source_.crosses_formats) {
      out_.Add(InFile(model_.source().file), kObjectGraphKey,
               "{} has no object graph, so the model's variables cannot be found in it", source_.Describe())
          .Help("use a checkpoint that tf.train.Checkpoint or tf.saved_model.save wrote, not one of a TF1 Saver");
      return;
    }
    for (const int id : match_.other_stateful()) CheckHasCounterpart(id);
    missing_keys_.Guess();
    for (size_t i = 0; i < missing_.size(); ++i) {
      const std::string shared = missing_keys_.SharedSuggestion(i);
      Report(missing_[i],
             fmt::format("{} is not in {}{}", Describe(missing_[i]), source_.Describe(), missing_keys_.Suggestion(i)))
          .Because(CauseIn(model_, {.things = "variables",
                                    .after = fmt::format(" are not in {}{}", source_.Describe(), shared),
                                    .least = shared.empty() ? kManyFaults : 2}))
          .fault.help = missing_keys_.Help(i);
    }
  }

 private:
  // By its path, which is what a restore goes by, and by its name too if that says more.
  std::string Describe(int id) const {
    const std::string path = match_.PathOf(id);
    const std::string& name = saved_.nodes(id).variable().name();
    if (name == "Variable" || Contains(path, name)) return fmt::format("variable '{}'", path);
    return fmt::format("variable '{}' (named '{}')", path, name);
  }

  Finding& Report(int id, std::string message) {
    return out_.Add({At(saved_.nodes(id)).Field("variable"), match_.PathOf(id), std::move(message)}).AtMost(ceiling_);
  }

  void Compare(int id) {
    const tensorflow::SavedVariable& variable = saved_.nodes(id).variable();
    const StoredTensor* tensor = pairs_.StoredFor(id);
    if (tensor != nullptr) missing_keys_.AddFound(*tensor);
    if (model_.IsBroken(saved_.nodes(id)) || pairs_.MayDiffer(id)) return;
    if (tensor != nullptr) return CompareTypes(id, variable, *tensor);
    if (pairs_.IsStoredOtherwise(id)) return;
    if (stored_ != nullptr && source_.checkpoint.Find(source_.StoredKey(match_.OwnKeyOf(id))) != nullptr) {
      Report(id, fmt::format("{} has a tensor in {}, but the two object graphs do not lead to it by the same names",
                             Describe(id), source_.Describe()))
          .Because(CauseIn(model_,
                           {.things = "variables",
                            .after = fmt::format(
                                " have tensors in {}, but the two object graphs do not lead to them by the same names",
                                source_.Describe())}));
      return;
    }
    missing_.push_back(id);
    missing_keys_.AddMissing(pairs_.WantedKeyOf(id), Shape(variable.shape()));
  }

  void CheckHasCounterpart(int id) {
    if (stored_ == nullptr || match_.CounterpartOf(id) != nullptr || model_.IsBroken(saved_.nodes(id))) return;
    const std::string path = match_.PathOf(id);
    const std::string renamed = source_.StoredKey(path + "/");
    const StoredTensor* next = source_.checkpoint.LowerBound(renamed);
    if (source_.MayDiffer(path) || (renamed != path + "/" && next != nullptr && next->name.starts_with(renamed)))
      return;
    Report(id, fmt::format("object '{}' has state to restore, but is not in {}", path, source_.Describe()))
        .Because(CauseIn(
            model_, {.things = "objects", .after = " have state to restore, but are not in " + source_.Describe()}));
  }

  void CompareTypes(int id, const tensorflow::SavedVariable& variable, const StoredTensor& tensor) {
    const Shape shape(variable.shape());
    if (BaseType(variable.dtype()) == tensor.dtype && shape.CompatibleWith(tensor.shape())) return;
    Finding& finding = Report(
        id, fmt::format("{} is {} {}, but {} holds {} {} for it", Describe(id), TypeName(variable.dtype()),
                        shape.ToString(), source_.Describe(), TypeName(tensor.dtype), tensor.shape().ToString()));
    const bool fits = shape.CompatibleWith(tensor.shape());
    const auto text = [&](DataType type, const Shape& dims) {
      return TypeName(type) + (fits ? "" : " " + dims.ToString());
    };
    finding.Because(
        CauseIn(model_, {.things = "variables",
                         .after = fmt::format(" are {}, but {} holds {} for them", text(variable.dtype(), shape),
                                              source_.Describe(), text(tensor.dtype, tensor.shape()))}));
    shape_causes_.Add(finding, shape, tensor.shape());
    const bool has_type = BaseType(variable.dtype()) == tensor.dtype;
    finding.fault.place = finding.fault.place.Field(has_type ? "shape" : "dtype");
    if (source_.warm_start != nullptr) finding.Help("{}", kMayDifferHelp);
  }

  const Model& model_;
  const tensorflow::SavedObjectGraph& saved_;
  const RestoreSource& source_;
  const tensorflow::TrackableObjectGraph* stored_;
  VariablePairs pairs_;
  const ObjectMatch& match_;
  Severity ceiling_;
  ShapeCauses shape_causes_;
  MissingKeys missing_keys_;
  std::vector<int> missing_;
  Reporter& out_;
};

void SavedVariablesAreStored(const Program& program, Reporter& out) {
  if (!program.is_object_based()) return;
  for (const RestoreSource& source : RestoreSource::AllIn(program.model())) {
    if (source.checkpoint.sound()) SavedVariableComparison(program, source, out).Run();
  }
}

constexpr Rule kVariableCheckpointRules[] = {
    {
        .id = "variable/checkpoint-mismatch",
        .severity = Severity::kError,
        .summary = "A SavedModel's variable is missing from its checkpoint, or stored with another dtype or shape.",
        .details = "The model's objects are paired with the checkpoint's from the root, by the names of children "
                   "and slots. `tf.saved_model.load` fails on a variable or mutable table without a counterpart, or "
                   "with another dtype or an incompatible shape; the C++ loader accepts the wrong shape. With "
                   "`restores` or `--checkpoint`, the model is compared with that checkpoint instead of its own.",
        .help = "saved_model.pb and variables/ must come from the same export; copy or export them together",
        .check = Each<SavedVariablesAreStored>,
    },
};

}  // namespace

RuleTable VariableCheckpointRules() { return kVariableCheckpointRules; }

}  // namespace modellint
