#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/tree.h"
#include "model/graph_summary.h"
#include "model/model.h"
#include "proto/triton.pb.h"

// Triton keeps a model as NAME/config.pbtxt and NAME/VERSION/model.savedmodel.
namespace modellint {

inline constexpr std::string_view kTritonConfigName = "config.pbtxt";
inline constexpr std::string_view kTritonSavedModelName = "model.savedmodel";

// Whether the file is Triton's config of a SavedModel.
bool IsTritonConfig(const Tree& tree, const std::string& path);
// The config of the model whose version holds this path, or is this path. It need not exist.
std::optional<std::string> TritonConfigAbove(const Tree& tree, const std::string& path);

struct TritonModel {
  struct Version {
    std::string folder;
    std::string saved_model;  // Where it has to be.
  };

  const Model& owner;
  const inference::ModelConfig& config;
  bool has_versions = false;  // Any numbered folder, also one that Triton passes over.
  std::vector<Version> selected{};

  // Null if it is not given.
  const std::string* Parameter(std::string_view key) const;

  static std::vector<TritonModel> AllIn(const Model& model);
};

// The signature that Triton serves of one version.
struct TritonSignature {
  const inference::ModelConfig& config;
  std::string saved_model;
  const GraphSummary& graph;
  const SignatureSpec* signature;  // Null if the config asks for one that is not there.

  // Without versions that cannot be read, and those whose signature equals a later one's.
  static const std::vector<TritonSignature>& AllIn(const Model& model);
};

}  // namespace modellint
