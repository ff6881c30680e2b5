#include "formats/keras/rebuild.h"

#include <nlohmann/json.hpp>

#include "base/path.h"
#include "base/text.h"
#include "formats/keras/config/compile.h"
#include "formats/keras/layers/infer.h"
#include "formats/keras/weights/optimizer.h"
#include "formats/keras/weights/vocabularies.h"

namespace modellint {
namespace {

void CheckCompiling(const KerasFiles& files, const KerasJson& config, RebuiltKerasModel& rebuilt) {
  KerasLoader& loader = rebuilt.loader;
  const auto check = [&](const KerasJson& compile, std::string_view optimizer_key) {
    CheckCompileConfig(compile, loader);
    if (loader.has_errors() || files.weights.empty() || !IsTruthy(compile)) return;
    CheckOptimizerState(rebuilt.model, MemberOf(compile, optimizer_key), *files.weights.front().hdf5, loader);
  };
  if (!loader.is_h5()) return check(MemberOf(config, "compile_config"), "optimizer");
  if (!files.training_config) return;
  const Result<KerasJson> training = ParseKerasJson(*files.training_config);
  if (training) return check(*training, "optimizer_config");
  loader.Report(KerasFault::kCompileConfig, "config", "the training config " + training.error().message);
}

}  // namespace

RebuiltKerasModel::RebuiltKerasModel(const KerasFiles& files, const KerasJson& config, KerasLoader::Setup setup)
    : loader(std::move(setup)), model(ReadKerasModel(config, loader)) {
  if (!loader.has_errors()) InferLayers(model, loader);
  is_built = !loader.has_errors();
  if (is_built && !files.weights.empty()) {
    const Hdf5File& weights = *files.weights.front().hdf5;
    const bool is_ordered = loader.is_h5() || (files.zip == nullptr && OrderedWeightsIn(weights) != nullptr);
    stored = is_ordered ? CompareWeightsInOrder(model, weights, loader) : CompareWeightsByPath(model, weights, loader);
  }
  if (is_built) CheckVocabularies(model, files.tree, files.folder, loader);
  if (loader.is_h5()) CheckHdf5Ending(loader.file(), loader);
  CheckCompiling(files, config, *this);
}

std::string GuessKerasWriter(std::string_view config) {
  if (Contains(config, "\"nb_filter\"") || Contains(config, "\"W_regularizer\"")) return "1";
  const bool is_new = Contains(config, "\"batch_shape\"") || Contains(config, "DTypePolicy\"") ||
                      Contains(config, "\"__keras_tensor__\"");
  return is_new ? "3" : "2";
}

void CheckHdf5Ending(const std::string& path, KerasLoader& loader) {
  if (!loader.is_keras3() || path.ends_with(".h5") || path.ends_with(".hdf5")) return;
  const std::string name(NameOf(path));
  loader.Report(KerasFault::kWrongEnding, name,
                fmt::format("'{}' is an HDF5 file, which Keras 3 opens only if its name ends in .h5 or .hdf5", name),
                "rename it to end in .h5");
}

}  // namespace modellint
