#include "formats/keras/config/compile.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/wildcard.h"
#include "formats/keras/config/arguments.h"

namespace modellint {
namespace {

constexpr std::string_view kCompileArguments =
    "optimizer loss loss_weights metrics weighted_metrics run_eagerly steps_per_execution jit_compile auto_scale_loss";

void CheckLossOrMetricName(std::string_view name, std::string_view space, const std::string& user,
                           KerasLoader& loader) {
  if (!loader.is_h5() || loader.IsSupplied(name)) return;
  if (space == "metrics" && MatchesWildcards("accuracy acc crossentropy ce", name)) return;
  const KerasRelease& release = loader.release();
  if (release.Has(fmt::format("h5:{}", space), name)) return;
  if (!release.Has(fmt::format("get:{}", space), name)) {
    if (!release.Has("get:losses", name) || release.is_keras3()) FindNameInSpace(name, space, user, loader);
  } else if (loader.is_keras3()) {
    loader.Report(KerasFault::kCompileConfig, std::string(name),
                  fmt::format("{} cannot read the name '{}' of {} back from an .h5 file", loader.name(), name, user),
                  "load it with compile=False, or save it as .keras");
  }
}

// One, or lists and maps of them by output.
void CheckLossesOrMetrics(const KerasJson& value, std::string_view space, const std::string& user,
                          KerasLoader& loader) {
  if (value.is_string()) {
    CheckLossOrMetricName(StringIn(value), space, user, loader);
  } else if (HasMember(value, "class_name") || HasMember(value, "module")) {
    if (loader.is_h5()) return CheckObjectInSpace(value, space, user, loader);
    CheckObjectByModule(value, user, loader);
  } else if (value.is_structured()) {
    for (const KerasJson& part : value) CheckLossesOrMetrics(part, space, user, loader);
  } else if (!value.is_null()) {
    CheckObjectInSpace(value, space, user, loader);
  }
}

void CheckOptimizer(const KerasJson& config, KerasLoader& loader) {
  const std::string user = "the optimizer";
  if (!loader.is_h5()) {
    const KerasJson& optimizer = MemberOf(config, "optimizer");
    // Keras 2 saves its own optimizers under a module of their generation.
    if (optimizer.is_object() && loader.is_keras3()) return CheckObjectByModule(optimizer, user, loader);
    return CheckObjectInSpace(optimizer, "optimizers", user, loader);
  }
  const KerasJson& optimizer = MemberOf(config, "optimizer_config");
  if (MatchesWildcards(
          "Custom>Adam* Custom>Nadam Custom>SGD Custom>RMSprop Custom>Ada* Custom>Ftrl LossScaleOptimizer*",
          StringAt(optimizer, "class_name"))) {
    return;
  }
  CheckObjectInSpace(optimizer, "optimizers", user, loader);
}

void CheckCompileKeys(const KerasJson& config, KerasLoader& loader) {
  if (loader.is_h5()) {
    for (const std::string_view key : {"optimizer_config", "loss_weights"}) {
      if (HasMember(config, key)) continue;
      loader.Report(KerasFault::kCompileConfig, std::string(key), fmt::format("the training config lacks '{}'", key));
    }
  } else if (loader.is_keras3()) {
    for (const auto& [key, value] : config.items()) {
      if (MatchesWildcards(kCompileArguments, key)) continue;
      loader.Report(KerasFault::kCompileConfig, key, fmt::format("compile() does not take the argument '{}'", key));
    }
  }
}

void CheckCompileValues(const KerasJson& config, KerasLoader& loader) {
  const auto refuse = [&](std::string_view key) {
    loader.Report(KerasFault::kCompileConfig, std::string(key),
                  fmt::format("compile() does not take {} as '{}'", Briefly(MemberOf(config, key)), key));
  };
  for (const std::string_view key : {"metrics", "weighted_metrics"}) {
    if (IsTruthy(MemberOf(config, key)) && !MemberOf(config, key).is_structured()) refuse(key);
  }
  const KerasJson& weights = MemberOf(config, "loss_weights");
  if (IsTruthy(weights) && !weights.is_structured() && !weights.is_number_float()) refuse("loss_weights");
  const std::string_view optimizer = loader.is_h5() ? "optimizer_config" : "optimizer";
  if (HasMember(config, optimizer) && MemberOf(config, optimizer).is_null()) refuse(optimizer);
}

}  // namespace

void CheckCompileConfig(const KerasJson& config, KerasLoader& loader) {
  if (!IsTruthy(config)) return;
  if (!config.is_object()) {
    return loader.Report(KerasFault::kCompileConfig, "config", "the config for compile() is no JSON object");
  }
  loader.set_compiling(true);
  CheckCompileKeys(config, loader);
  if (loader.is_keras3()) CheckCompileValues(config, loader);
  CheckOptimizer(config, loader);
  CheckLossesOrMetrics(MemberOf(config, "loss"), "losses", "the loss", loader);
  CheckLossesOrMetrics(MemberOf(config, "metrics"), "metrics", "a metric", loader);
  CheckLossesOrMetrics(MemberOf(config, "weighted_metrics"), "metrics", "a metric", loader);
  loader.set_compiling(false);
}

}  // namespace modellint
