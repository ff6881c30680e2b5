#include <set>
#include <string>
#include <vector>

#include "base/pattern.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/releases.h"
#include "rules/common/shared_causes.h"
#include "rules/object/nest.h"
#include "rules/object/parameters.h"
#include "rules/object/revived_graph.h"

namespace modellint {
namespace {

// What tf.saved_model.load can rebuild only with the help of another Python package.

// TensorFlow has come with Keras 3 since 2.16.
bool LoadsBesideKeras3(const Model& model) {
  const std::string& keras = model.options().keras;
  if (!keras.empty()) return !keras.starts_with("1.") && !keras.starts_with("2.");
  return TargetOps(model).graph_version() > OpRegistry::ForRelease("2.15")->graph_version();
}

void OptimizersCanBeRebuilt(const RevivedGraph& graph, Reporter& out) {
  for (int id = 0; id < graph.size(); ++id) {
    const tensorflow::SavedObject& object = *graph.Object(id);
    if (object.slot_variables().empty() || !object.registered_name().empty() || graph.model().IsBroken(object))
      continue;
    const std::string& identifier = object.user_object().identifier();
    const Place place = At(object).Field("user_object").Field("identifier");
    if (identifier == "optimizer" && LoadsBesideKeras3(graph.model())) {
      out.Add(place, graph.PathOf(id),
              "{} is a Keras 2 optimizer with slots, so beside Keras 3 tf.saved_model.load fails with \"no attribute "
              "'add_slot'\"",
              graph.Describe(id))
          .Because(CauseIn(graph.model(), {.things = "objects",
                                           .after = " are Keras 2 optimizers with slots, so beside Keras 3 "
                                                    "tf.saved_model.load fails with \"no attribute 'add_slot'\""}));
    } else if (identifier == "_generic_user_object") {
      out.Add(place, graph.PathOf(id),
              "{} has slots but is no Keras optimizer, so tf.saved_model.load fails with \"no attribute 'add_slot'\"",
              graph.Describe(id))
          .Help("export the model without the optimizer among its attributes");
    }
  }
}

constexpr Option<std::vector<Pattern>> kRegisteredTypes{"allow", "The types that the loading program registers."};

class RegisteredTypeCheck {
 public:
  RegisteredTypeCheck(const Model& model, Reporter& out) : model_(model), out_(out) {}

  // The parser limits how deep values nest.
  void Visit(const tensorflow::StructuredValue& value) {
    if (value.has_type_spec_value()) {
      Check(value.type_spec_value());
      Visit(value.type_spec_value().type_state());
    } else if (const NestItems* items = ItemsOf(value)) {
      for (const auto& item : *items) Visit(item);
    } else if (value.has_dict_value()) {
      for (const auto& field : value.dict_value().fields()) Visit(field.value());
    } else if (value.has_named_tuple_value()) {
      for (const auto& pair : value.named_tuple_value().values()) Visit(pair.value());
    }
  }

 private:
  void Check(const tensorflow::TypeSpecProto& spec) {
    const std::string& name = spec.type_spec_class_name();
    if (spec.type_spec_class() != tensorflow::TypeSpecProto::REGISTERED_TYPE_SPEC || name.starts_with("tf.")) return;
    const auto* allowed = out_.Get(kRegisteredTypes);
    if ((allowed != nullptr && MatchesAny(*allowed, name)) || !seen_.insert(name).second) return;
    const std::string_view package =
        name.starts_with("tfp.") ? "tensorflow_probability" : "the package that registers it";
    out_.Add(At(spec).Field("type_spec_class_name"), name,
             "a saved function uses the type '{}', so tf.saved_model.load fails until {} is imported", name, package)
        .Because(CauseIn(
            model_, {.before = "saved functions use ",
                     .things = "types",
                     .after = fmt::format(", and for each tf.saved_model.load fails until {} is imported", package)}));
  }

  const Model& model_;
  Reporter& out_;
  std::set<std::string_view> seen_;
};

void TypesNeedNoAddon(const RevivedGraph& graph, Reporter& out) {
  RegisteredTypeCheck check(graph.model(), out);
  for (const tensorflow::SavedObject& object : graph.def().nodes()) {
    const tensorflow::FunctionSpec* spec = FunctionSpecOf(object);
    if (spec == nullptr) continue;
    check.Visit(spec->fullargspec());
    check.Visit(spec->input_signature());
  }
  for (const auto& trace : graph.def().concrete_functions()) {
    check.Visit(trace.value().canonicalized_input_signature());
    check.Visit(trace.value().output_signature());
  }
}

constexpr Rule kObjectPackageRules[] = {
    {
        .id = "object/old-optimizer",
        .severity = Severity::kWarning,
        .summary = "The model holds an optimizer that `tf.saved_model.load` cannot rebuild.",
        .details = "The loader makes each slot variable with its optimizer's `add_slot`, which only Keras 2 supplies. "
                   "From 2.16 on TensorFlow comes with Keras 3, and the load fails unless `tf_keras` is installed. The "
                   "rule is silent if `target.keras` is a release of Keras 2, or if that is unset and the target is "
                   "TensorFlow 2.15 or older. Slots on a plain object fail with any Keras. The TF1 and C++ loaders and "
                   "TensorFlow Serving never read the objects.",
        .help = "install tf_keras where Python loads the model, or save it with include_optimizer=False",
        .check = Each<OptimizersCanBeRebuilt>,
    },
    {
        .id = "object/needs-addon",
        .severity = Severity::kWarning,
        .summary = "A saved function takes or returns a type that another package registers.",
        .details =
            "A type spec of the class `REGISTERED_TYPE_SPEC` has a name outside `tf.`, such as a distribution of "
            "TensorFlow Probability. `tf.saved_model.load` refuses the model until the type is registered, even "
            "if the function is never called. A `tf.experimental.ExtensionType` loads without its class. The "
            "TF1 and C++ loaders and TensorFlow Serving never read these specs.",
        .help = "import the package before loading and list the type under `allow`, or use plain tensors",
        .check = Each<TypesNeedNoAddon>,
        .options = {kRegisteredTypes},
    },
};

}  // namespace

RuleTable ObjectPackageRules() { return kObjectPackageRules; }

}  // namespace modellint
