// How a variable is synchronized and aggregated across replicas.

#include "engine/rule.h"
#include "formats/tensorflow/restore/variables.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

bool HasValidEnums(const Variable& variable) {
  return tensorflow::VariableSynchronization_IsValid(variable.synchronization()) &&
         tensorflow::VariableAggregation_IsValid(variable.aggregation());
}

bool IsSyncedOnRead(const Variable& variable) {
  return HasValidEnums(variable) && variable.synchronization() == tensorflow::VARIABLE_SYNCHRONIZATION_ON_READ;
}

// `predicate` follows "variable 'a'". One line of a model's code can make many such variables.
void ReportVariableSetting(const Variable& variable, std::string_view field, const std::string& predicate,
                           Reporter& out) {
  Finding& finding =
      out.Add(variable.FieldPlace(field), variable.name(), "variable '{}' {}", variable.name(), predicate);
  if (variable.program == nullptr) return;
  finding.Because(
      CauseIn(variable.program->model(), {.before = "each of ", .things = "variables", .after = " " + predicate}));
}

void VariableEnumsAreValid(const Variable& variable, Reporter& out) {
  if (!tensorflow::VariableSynchronization_IsValid(variable.synchronization())) {
    ReportVariableSetting(
        variable, "synchronization",
        fmt::format("has synchronization {}, which is none of AUTO (0), NONE (1), ON_WRITE (2) and ON_READ (3)",
                    variable.synchronization()),
        out);
  }
  if (!tensorflow::VariableAggregation_IsValid(variable.aggregation())) {
    ReportVariableSetting(
        variable, "aggregation",
        fmt::format("has aggregation {}, which is none of NONE (0), SUM (1), MEAN (2) and ONLY_FIRST_REPLICA (3)",
                    variable.aggregation()),
        out);
  }
}

void VariableIsSynchronized(const Variable& variable, Reporter& out) {
  if (!HasValidEnums(variable) || variable.synchronization() != tensorflow::VARIABLE_SYNCHRONIZATION_NONE) return;
  if (variable.saved != nullptr && variable.name() == "ShardedVariable") return;
  ReportVariableSetting(variable, "synchronization",
                        "has synchronization NONE, so it cannot be loaded under a distribution strategy", out);
}

void OnReadVariableAggregates(const Variable& variable, Reporter& out) {
  if (!IsSyncedOnRead(variable) || variable.aggregation() != tensorflow::VARIABLE_AGGREGATION_NONE) return;
  ReportVariableSetting(variable, "synchronization",
                        "is synchronized ON_READ with aggregation NONE, so under a distribution strategy it can be "
                        "neither read nor saved",
                        out);
}

void OnReadVariableIsNotTrained(const Variable& variable, Reporter& out) {
  if (!IsSyncedOnRead(variable) || !variable.trainable()) return;
  ReportVariableSetting(variable, "trainable",
                        "is trainable but synchronized ON_READ, so each replica trains a copy of its own", out);
}

void MeanVariableIsFloat(const Variable& variable, Reporter& out) {
  if (!HasValidEnums(variable) || variable.aggregation() != tensorflow::VARIABLE_AGGREGATION_MEAN) return;
  const DataType dtype = BaseType(variable.dtype());
  if (!IsDefinedType(dtype) || IsFloatType(dtype)) return;
  ReportVariableSetting(
      variable, "aggregation",
      fmt::format("is {} but has aggregation MEAN, so it cannot be loaded under a distribution strategy",
                  TypeName(dtype)),
      out);
}

constexpr Rule kVariableDistributionRules[] = {
    {
        .id = "variable/invalid-enum",
        .severity = Severity::kError,
        .summary = "A variable's synchronization or aggregation is an undefined number.",
        .details = "Both fields of a `VariableDef` or `SavedVariable` must be 0 to 3. The Python loaders raise a "
                   "`ValueError` on any other number, although the C++ loader accepts it.",
        .help = "export the model again, or set the field to one of the four values",
        .check = Each<VariableEnumsAreValid>,
    },
    {
        .id = "variable/sync-none",
        .severity = Severity::kWarning,
        .summary = "A variable has synchronization NONE.",
        .details = "Such a model loads on its own, but loading it under `MirroredStrategy` fails, whatever the "
                   "aggregation. A variable named `ShardedVariable` is exempt: TensorFlow writes NONE for it.",
        .help = "create the variable with `synchronization=tf.VariableSynchronization.AUTO`",
        .check = Each<VariableIsSynchronized>,
    },
    {
        .id = "variable/on-read-no-aggregation",
        .severity = Severity::kWarning,
        .summary = "A variable is synchronized ON_READ but does not say how to combine its replicas.",
        .details = "Reading an ON_READ variable combines the replicas' copies by its aggregation. With NONE the model "
                   "loads under a distribution strategy, and then reading or saving the variable fails.",
        .help = "give the variable the aggregation SUM, MEAN or ONLY_FIRST_REPLICA",
        .check = Each<OnReadVariableAggregates>,
    },
    {
        .id = "variable/on-read-trainable",
        .severity = Severity::kWarning,
        .summary = "A trainable variable is synchronized ON_READ.",
        .details =
            "ON_READ is meant for metrics and statistics. TensorFlow allows training such a variable, but every "
            "replica applies the update to its own copy: with SUM on two replicas, a step moves it twice as far.",
        .help = "create it with `trainable=False`, or with the synchronization AUTO",
        .check = Each<OnReadVariableIsNotTrained>,
    },
    {
        .id = "variable/mean-non-float",
        .severity = Severity::kWarning,
        .summary = "A variable that is not floating-point has aggregation MEAN.",
        .details =
            "A mean across replicas needs a real floating type. The model loads on its own, but loading it under "
            "`MirroredStrategy` fails.",
        .help = "use the aggregation ONLY_FIRST_REPLICA or SUM, or a floating-point dtype",
        .check = Each<MeanVariableIsFloat>,
    },
};

}  // namespace

RuleTable VariableDistributionRules() { return kVariableDistributionRules; }

}  // namespace modellint
