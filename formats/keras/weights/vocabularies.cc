#include "formats/keras/weights/vocabularies.h"

#include <nlohmann/json.hpp>

#include "base/path.h"
#include "base/wildcard.h"
#include "formats/keras/weights/paths.h"

namespace modellint {
namespace {

bool IsAdaptedLookup(const KerasLayer& layer) {
  if (layer.kind != KerasLayer::Kind::kBuiltIn ||
      !MatchesWildcards("TextVectorization StringLookup IntegerLookup", layer.class_name)) {
    return false;
  }
  const KerasJson& config = *layer.config;
  const bool has_mask = layer.class_name == "TextVectorization" ? StringAt(config, "output_mode") == "int"
                                                                : !MemberOf(config, "mask_token").is_null();
  const int64_t special_tokens = IntegerIn(MemberOf(config, "num_oov_indices")).value_or(1) + (has_mask ? 1 : 0);
  return MemberOf(config, "vocabulary").is_null() &&
         IntegerIn(MemberOf(config, "vocabulary_size")).value_or(0) > special_tokens;
}

}  // namespace

void CheckVocabularies(const KerasLayer& model, const Tree* tree, const std::string& folder, KerasLoader& loader) {
  // Keras 2 stores it among the weights of an .h5 file.
  if (tree == nullptr && loader.writer().starts_with('2')) return;
  const auto file_of = [](const std::string& path) { return fmt::format("assets/{}/vocabulary.txt", path); };
  ForEachLayerPath(model, [&](const KerasLayer& layer, const std::string& path, bool is_repeat) {
    if (is_repeat || !IsAdaptedLookup(layer)) return;
    if (tree == nullptr) {
      loader.Report(KerasFault::kAssetMissing, layer.name,
                    fmt::format("{} was adapted, but an .h5 file has no place for its vocabulary, so calls fail",
                                layer.Describe()),
                    "save the model as .keras");
    } else if (!tree->IsFile(JoinPath(folder, file_of(path))) &&
               !tree->IsFile(JoinPath(folder, file_of(OldLayerPath(path))))) {
      loader.Report(
          KerasFault::kAssetMissing, layer.name,
          fmt::format("the vocabulary of {} is missing: the model has no '{}'", layer.Describe(), file_of(path)),
          "save the model again, and keep its folder 'assets'");
    }
  });
}

}  // namespace modellint
