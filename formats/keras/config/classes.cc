#include "formats/keras/config/classes.h"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/wildcard.h"
#include "formats/keras/config/code.h"

namespace modellint {
namespace {

constexpr auto kClassSpaces = std::to_array<std::string_view>(
    {"layers", "initializers", "regularizers", "constraints", "losses", "metrics", "optimizers", "optimizers.schedules",
     "dtype_policies", "quantizers", "op.keras.src.ops.numpy", "op.keras.src.ops.nn", "op.keras.src.ops.core",
     "op.keras.src.ops.math", "op.keras.src.ops.image", "op.keras.src.ops.linalg"});

std::string_view FirstWord(const std::vector<std::string_view>& words) { return words.empty() ? "" : words.front(); }

// The table's own copy of the key, or empty.
std::string_view KeyInAnyKeras(const std::string& key) {
  const std::string_view first = FirstWord(KerasKeysStartingWith(key));
  return first == key ? first : "";
}

std::string_view KeyInSpace(std::string_view space, std::string_view name) {
  const std::string_view own = KeyInAnyKeras(fmt::format("{}.{}", space, name));
  return own.empty() ? FirstWord(WordsInAnyKeras(fmt::format("keras.{}.{}", space, name))) : own;
}

std::string_view KeyInAnySpace(std::string_view name) {
  for (const std::string_view space : kClassSpaces) {
    if (const std::string_view key = KeyInSpace(space, name); !key.empty()) return key;
  }
  return {};
}

bool IsOperationName(std::string_view name) {
  return std::ranges::any_of(kClassSpaces, [&](std::string_view space) {
    return space.starts_with("op.") && !KeyInSpace(space, name).empty();
  });
}

bool IsKerasModule(std::string_view module) { return MatchesWildcards("keras keras.* tf_keras tf_keras.*", module); }

void ReportUnknownClass(std::string_view name, const std::string& user, std::string_view why, KerasLoader& loader) {
  loader.Report(KerasFault::kUnknownClass, std::string(name),
                fmt::format("{} cannot find '{}' for {}: {}", loader.name(), name, user, why));
}

// "it came with Keras 3.9"
std::string WhereItExists(const KerasLoader& loader, const auto& has) {
  const auto all = KerasRelease::All();
  const auto first = std::ranges::find_if(all, has);
  if (first == all.end()) return "no release has it";
  if (&*first > &loader.release()) return fmt::format("Keras {} is the first known to have it", first->name());
  const auto last = std::find_if(all.rbegin(), all.rend(), has);
  return last->is_keras3() ? fmt::format("Keras {} is the last known to have it", last->name()) : "only Keras 2 has it";
}

KerasClass IfInRelease(std::string_view key, std::string_view name, const std::string& user, KerasLoader& loader) {
  const auto has = [&](const KerasRelease& release) { return !release.Words(key).empty(); };
  if (!loader.knows_names() || has(loader.release())) return {key};
  ReportUnknownClass(name, user, WhereItExists(loader, has), loader);
  return {};
}

bool IsSuppliedObject(std::string_view name, const KerasJson& object, const KerasLoader& loader) {
  const std::string_view registered = StringAt(object, "registered_name");
  // "Package>Name" is how a decorated class is saved.
  return loader.IsSupplied(name) || loader.IsSupplied(name.substr(name.find('>') + 1)) ||
         (!registered.empty() && loader.IsSupplied(registered));
}

std::string_view ExportedKey(std::string_view module, std::string_view name, const KerasRelease& release) {
  if (MatchesWildcards("keras keras.models", module) && MatchesWildcards("Sequential Model Layer InputSpec", name)) {
    return KeyInSpace("layers", name);
  }
  if (module == "keras" && name.ends_with("DTypePolicy")) module = "keras.dtype_policies";
  return FirstWord(release.Words(fmt::format("{}.{}", module, name)));
}

// Keras imports the module, which may be a package above the one that defines the class.
std::string_view DefinedKey(std::string_view module, std::string_view name, const KerasRelease& release) {
  const std::string operation = fmt::format("op.{}.{}", module, name);
  if (release.Has(operation, "+")) return KeyInAnyKeras(operation);
  const std::string package = fmt::format("{}.", module);
  for (const std::string_view space : kClassSpaces) {
    const std::string_view key = KeyInSpace(space, name);
    for (std::string_view word : release.Words(key)) {
      if (!word.starts_with('@')) continue;
      word.remove_prefix(word.starts_with("@tf_") ? 4 : 1);
      if (word == module || (module.starts_with("keras.src.") && word.starts_with(package))) return key;
    }
  }
  return {};
}

std::string Squashed(std::string_view name) {
  std::string text = ToLower(name);
  std::erase(text, '_');
  return text;
}

}  // namespace

void ReportCustomObject(std::string_view name, const KerasJson& object, const std::string& user, KerasLoader& loader) {
  if (IsSuppliedObject(name, object, loader) || IsForeignObject(object)) return;
  const std::string_view module = StringAt(object, "module");
  if (const std::string_view package = module.substr(0, module.find('.'));
      MatchesWildcards("keras_hub keras_nlp keras_cv", package)) {
    return loader.Report(
        KerasFault::kCustomObject, std::string(name),
        fmt::format("{} needs '{}' of the package {}", user, name, package),
        "install the package where the model is loaded, and list the class under `target.custom-objects`");
  }
  loader.Report(KerasFault::kCustomObject, std::string(name),
                fmt::format("{} needs '{}', which the program must give to Keras", user, name));
}

KerasClass FindLegacyLayer(const KerasJson& object, const std::string& user, KerasLoader& loader) {
  const std::string_view name = StringAt(object, "class_name");
  if (IsSuppliedObject(name, object, loader)) return {};
  const std::string entry = fmt::format("h5.{}", name);
  if (const std::string_view key = FirstWord(loader.release().Words(entry)); !key.empty()) return {key};
  if (const std::string_view key = FirstWord(WordsInAnyKeras(entry)); !key.empty()) {
    // Before a release had a layer, people wrote their own of that name.
    const bool is_from_keras2 = loader.writer().starts_with('2') && KerasRelease::Nearest("2.99").Words(entry).empty();
    if (!is_from_keras2) {
      if (!loader.knows_names()) return {key};
      const auto has = [&](const KerasRelease& release) { return !release.Words(entry).empty(); };
      ReportUnknownClass(name, user, WhereItExists(loader, has), loader);
      return {};
    }
  }
  if (loader.writer().starts_with('3') && IsOperationName(name)) {
    ReportUnknownClass(name, user, "it is an operation, and only a .keras file can hold those", loader);
  } else {
    ReportCustomObject(name, object, user, loader);
  }
  return {};
}

KerasClass FindClassByModule(const KerasJson& object, const std::string& user, KerasLoader& loader) {
  const std::string_view name = StringAt(object, "class_name");
  const std::string_view module = StringAt(object, "module");
  if (IsSuppliedObject(name, object, loader) || module.starts_with("keras.src.legacy.")) return {};
  const bool is_of_keras = IsKerasModule(module) || !HasMember(object, "module");
  const std::string_view anywhere = is_of_keras ? KeyInAnySpace(name) : "";
  if (anywhere.empty()) {
    if (name != "FeatureSpace") ReportCustomObject(name, object, user, loader);
    return {};
  }
  const std::string_view own_module = module.substr(!loader.is_keras3() && module.starts_with("tf_") ? 3 : 0);
  if (const std::string_view key = ExportedKey(own_module, name, loader.release()); !key.empty()) {
    const KerasJson& registered = MemberOf(object, "registered_name");
    if (loader.knows_names() && loader.release().IsAtLeast(3, 15) && IsTruthy(registered) &&
        StringIn(registered) != name) {
      loader.Report(
          KerasFault::kBadConfig, std::string(name),
          fmt::format("{} is Keras's own {}, but has the registered name {}", user, name, Briefly(registered)));
    }
    return {key};
  }
  if (const std::string_view key = DefinedKey(own_module, name, loader.release()); !key.empty()) return {key};
  if (!loader.knows_names()) return {anywhere};
  if (IfInRelease(anywhere, name, user, loader)) {
    ReportUnknownClass(name, user,
                       module.empty() ? "the file names no module" : fmt::format("it is not in '{}'", module), loader);
  }
  return {};
}

KerasClass FindClassInSpace(const KerasJson& object, std::string_view space, const std::string& user,
                            KerasLoader& loader) {
  const std::string_view name = StringAt(object, "class_name");
  if (IsSuppliedObject(name, object, loader)) return {};
  const std::string_view exported = FirstWord(loader.release().Words(fmt::format("keras.{}.{}", space, name)));
  const std::string_view key = exported.empty() ? KeyInSpace(space, name) : exported;
  const KerasJson& module = MemberOf(object, "module");
  if (HasMember(object, "module") && module.is_null()) {
    // The user's own class of that name would have a registered name.
    if (key.empty() || !MemberOf(object, "registered_name").is_null()) {
      ReportCustomObject(name, object, user, loader);
    } else {
      ReportUnknownClass(name, user, "the file names no module", loader);
    }
  } else if (key.empty()) {
    FindNameInSpace(name, space, user, loader);
  } else if (module.is_null() || IsKerasModule(StringIn(module))) {
    return IfInRelease(key, name, user, loader);
  }
  return {};
}

void FindNameInSpace(std::string_view name, std::string_view space, const std::string& user, KerasLoader& loader) {
  if (loader.IsSupplied(name)) return;
  const std::string functions = fmt::format("get:{}", space);
  const auto has = [&](const KerasRelease& release) {
    // Keras 2 takes the name of a layer for an activation.
    const bool is_layer = space == "activations" && !release.is_keras3() &&
                          MatchesWildcards("ReLU LeakyReLU PReLU ELU ThresholdedReLU Softmax", name);
    return is_layer || release.Has(functions, name);
  };
  if (has(loader.release())) return;
  if (std::ranges::any_of(KerasRelease::All(), has)) {
    if (loader.knows_names()) ReportUnknownClass(name, user, WhereItExists(loader, has), loader);
    return;
  }
  if (space == "initializers" && MatchesWildcards("uniform normal one zero", name)) return;
  const std::string wanted = Squashed(fmt::format("{}.{}", space, name));
  const auto is_wanted = [&](std::string_view key) { return Squashed(key) == wanted; };
  if (!KeyInSpace(space, name).empty() || std::ranges::any_of(KerasKeysStartingWith(space), is_wanted)) return;
  ReportCustomObject(name, KerasJson(), user, loader);
}

void FindFunction(const KerasJson& object, const std::string& user, KerasLoader& loader) {
  const std::string_view name = StringAt(object, "config");
  const std::string_view module = StringAt(object, "module");
  if (name.empty()) {
    loader.Report(KerasFault::kBadConfig, user, fmt::format("a function of {} has no name", user));
    return;
  }
  // The tables do not list all that Keras exports.
  if (IsKerasModule(module)) return;
  for (const std::string_view list : {"get:activations", "get:losses", "get:metrics"}) {
    const std::vector<std::string_view> names = WordsInAnyKeras(list);
    if (module == "builtins" && std::ranges::find(names, name) != names.end()) return;
  }
  ReportCustomObject(name, object, user, loader);
}

std::string KerasSnakeCase(std::string_view name) {
  const auto is = [&](size_t at, int (*test)(int)) {
    return at < name.size() && test(static_cast<uint8_t>(name[at])) != 0;
  };
  std::string text;
  for (size_t at = 0; at < name.size(); ++at) {
    if (at > 0 && is(at, std::isupper) && (is(at + 1, std::islower) || is(at - 1, std::islower))) text += '_';
    text += name[at];
  }
  return ToLower(text);
}

}  // namespace modellint
