#include "formats/keras/config/arguments.h"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/wildcard.h"
#include "formats/keras/config/values.h"

namespace modellint {
namespace {

constexpr std::string_view kArgumentsOfAllLayers =
    "name trainable dtype autocast activity_regularizer input_dim input_shape batch_input_shape batch_size dynamic "
    "implementation weights";

bool TakesArgument(const std::vector<std::string_view>& words, std::string_view argument) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return word.substr(word.starts_with('!') ? 1 : 0) == argument; });
}

void ReportUnknownArguments(KerasClass type, const std::vector<std::string>& arguments, const std::string& user,
                            KerasLoader& loader) {
  const auto all = KerasRelease::All();
  const auto takes_all = [&](const KerasRelease& release) {
    const std::vector<std::string_view> words = release.Words(type.key);
    return std::ranges::all_of(arguments, [&](const std::string& argument) { return TakesArgument(words, argument); });
  };
  const auto later = std::find_if(all.begin() + (&loader.release() - all.data()), all.end(), takes_all);
  std::string help;
  if (later != all.end()) {
    help = fmt::format("load it with Keras {} or later, or save it with {}", later->name(), loader.name());
  } else if (loader.is_keras3() && loader.writer().starts_with('2')) {
    help = "load it with Keras 2 (the package tf-keras), or build the model in Keras 3 and load only the weights";
  }
  loader.Report(KerasFault::kUnknownArgument, fmt::format("{}.{}", type.name(), arguments.front()),
                fmt::format("{} does not know the argument{} {} of {}, in {}", loader.name(),
                            arguments.size() > 1 ? "s" : "", QuotedList(arguments), type.name(), user),
                help);
}

void CheckArgumentNames(KerasClass type, const KerasJson& config, const std::string& user, KerasLoader& loader) {
  std::vector<std::string_view> words = loader.release().Words(type.key);
  if (type.IsIn("op")) {
    words.insert(words.end(), {"name", "dtype"});
  } else if (!TakesArgument(words, "+exact")) {
    return;
  }
  // Keras 2 picks between two classes of one name.
  if (type.IsIn("optimizers") && !loader.is_keras3()) {
    const auto legacy = loader.release().Words(fmt::format("optimizers.legacy.{}", type.name()));
    words.insert(words.end(), legacy.begin(), legacy.end());
  }
  std::vector<std::string> unknown;
  for (const auto& [argument, value] : config.items()) {
    if (!TakesArgument(words, argument)) unknown.push_back(argument);
  }
  if (!unknown.empty()) ReportUnknownArguments(type, unknown, user, loader);
  for (const std::string_view word : words) {
    if (!word.starts_with('!') || HasMember(config, word.substr(1))) continue;
    loader.Report(KerasFault::kBadArgument, fmt::format("{}.{}", user, word.substr(1)),
                  fmt::format("{} lacks the argument '{}', which {} requires", user, word.substr(1), type.name()));
  }
}

void CheckPolicy(const KerasJson& dtype, const std::string& user, KerasLoader& loader) {
  const auto refuse = [&](const KerasJson& what) {
    loader.Report(KerasFault::kBadArgument, fmt::format("dtype {}", Briefly(what)),
                  fmt::format("{} does not know the dtype policy {} of {}", loader.name(), Briefly(what), user));
  };
  const KerasJson& name = dtype.is_object() ? MemberOf(MemberOf(dtype, "config"), "name") : dtype;
  if (dtype.is_object()) {
    const std::string_view type = StringAt(dtype, "class_name");
    const bool is_known = loader.is_keras3() ? MatchesWildcards(
                                                   "DTypePolicy FloatDTypePolicy Quantized*DTypePolicy GPTQDTypePolicy "
                                                   "AWQDTypePolicy Int4DTypePolicy DTypePolicyMap",
                                                   type)
                                             : MatchesWildcards("Policy PolicyV1", type);
    if (!is_known) {
      if (!loader.IsSupplied(type)) refuse(type.empty() ? dtype : MemberOf(dtype, "class_name"));
      return;
    }
    if (!loader.is_keras3()) return;
    if (HasMember(dtype, "module") && MemberOf(dtype, "module").is_null()) return refuse(dtype);
    const KerasClass policy = FindClassInSpace(dtype, "dtype_policies", user, loader);
    const KerasJson& config = MemberOf(dtype, "config");
    if (policy && config.is_object() && loader.knows_names()) CheckArgumentNames(policy, config, user, loader);
  }
  const bool is_known = IsKerasDtype(StringIn(name)) ||
                        MatchesWildcards("mixed_float16 mixed_bfloat16 _infer infer *_from_*", StringIn(name));
  if (!name.is_null() && !is_known) refuse(name);
}

void CheckActivation(const KerasJson& value, const std::string& user, KerasLoader& loader) {
  if (!value.is_object()) return CheckObjectInSpace(value, "activations", user, loader);
  if (loader.is_keras3() || HasMember(value, "module")) return CheckObjectByModule(value, user, loader);
  FindLegacyLayer(value, user, loader);
}

void CheckInnerObjects(KerasClass type, const KerasJson& config, const std::string& user, KerasLoader& loader) {
  for (const auto& [argument, value] : config.items()) {
    if (value.is_null()) continue;
    if (argument.ends_with("_initializer")) {
      CheckObjectInSpace(value, "initializers", user, loader);
    } else if (argument.ends_with("_regularizer")) {
      CheckObjectInSpace(value, "regularizers", user, loader);
    } else if (argument.ends_with("_constraint")) {
      CheckObjectInSpace(value, "constraints", user, loader);
    } else if (argument == "activation" || argument == "recurrent_activation") {
      CheckActivation(value, user, loader);
    } else if (argument == "dtype" && type.IsIn("layers") && type.name() != "InputLayer") {
      CheckPolicy(value, user, loader);
    } else if (argument == "learning_rate" && value.is_object() && !loader.is_keras3()) {
      CheckObjectInSpace(value, "optimizers.schedules", user, loader);
    } else if (value.is_object() && MatchesWildcards("learning_rate function standardize split fn", argument)) {
      CheckObjectByModule(value, user, loader);
    }
  }
}

void ReportNoObject(const KerasJson& value, std::string_view what, const std::string& user, KerasLoader& loader) {
  loader.Report(KerasFault::kBadArgument, fmt::format("{}.{}", user, what),
                fmt::format("{} has {} where Keras expects one of its {}", user, Briefly(value), what));
}

}  // namespace

void CheckArguments(KerasClass type, const KerasJson& config, const std::string& user, KerasLoader& loader) {
  if (loader.knows_names()) CheckArgumentNames(type, config, user, loader);
  if (type.IsIn("op")) return;
  CheckInnerObjects(type, config, user, loader);
  CheckArgumentValues(type, config, user, loader);
}

bool IsOfNamesake(KerasClass type, const KerasJson& config, const KerasLoader& loader) {
  // The classes that people wrote before Keras had them.
  if (!MatchesWildcards("*Attention LayerNormalization GroupNormalization Normalization SpectralNormalization",
                        type.name()) ||
      !loader.writer().starts_with('2')) {
    return false;
  }
  const std::vector<std::string_view> words = WordsInAnyKeras(type.key);
  size_t known = 0;
  size_t unknown = 0;
  for (const auto& [argument, value] : config.items()) {
    if (!MatchesWildcards(kArgumentsOfAllLayers, argument)) ++(TakesArgument(words, argument) ? known : unknown);
  }
  return known == 0 || unknown > (loader.knows_names() ? 1U : 0U);
}

void CheckObjectInSpace(const KerasJson& value, std::string_view space, const std::string& user, KerasLoader& loader) {
  if (value.is_null()) return;
  if (value.is_string()) return FindNameInSpace(StringIn(value), space, user, loader);
  const std::string_view name = StringAt(value, "class_name");
  const KerasJson& config = MemberOf(value, "config");
  if (name == "function") return FindFunction(value, user, loader);
  if (name == "__lambda__") return;
  if (name.empty() || !(config.is_object() || config.is_null())) return ReportNoObject(value, space, user, loader);
  if (const KerasClass type = FindClassInSpace(value, space, user, loader)) {
    CheckArguments(type, config.is_null() ? KerasJson::object() : config, user, loader);
  }
}

void CheckObjectByModule(const KerasJson& object, const std::string& user, KerasLoader& loader) {
  const std::string_view name = StringAt(object, "class_name");
  const KerasJson& config = MemberOf(object, "config");
  if (name == "function") return FindFunction(object, user, loader);
  if (name.starts_with("__")) return;
  if (name.empty() || !HasMember(object, "config") || !(config.is_object() || config.is_null())) {
    return ReportNoObject(object, "objects", user, loader);
  }
  if (const KerasClass type = FindClassByModule(object, user, loader)) {
    CheckArguments(type, config.is_null() ? KerasJson::object() : config, user, loader);
  }
}

std::string_view PolicyNameOf(const KerasJson& dtype) {
  return dtype.is_object() ? StringAt(MemberOf(dtype, "config"), "name") : StringIn(dtype);
}

bool IsKerasDtype(std::string_view name) {
  return MatchesWildcards(
      "float32 float16 float64 bfloat16 float8_e4m3fn float8_e5m2 int8 int16 int32 int64 uint8 uint16 uint32 uint64 "
      "bool string complex64 complex128 int float str double half variant resource",
      name);
}

}  // namespace modellint
