#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/tree.h"
#include "model/model.h"

namespace modellint {

// Where a SavedModel's files are.
struct SavedModelLayout {
  static constexpr std::string_view kBinaryGraph = "saved_model.pb";
  static constexpr std::string_view kTextGraph = "saved_model.pbtxt";
  static constexpr std::string_view kChunkedGraph = "saved_model.cpb";
  static constexpr std::string_view kFingerprint = "fingerprint.pb";
  static constexpr std::string_view kHubModule = "tfhub_module.pb";
  static constexpr std::string_view kVariablesIndex = "variables/variables.index";
  static constexpr std::string_view kAssets = "assets";
  static constexpr std::string_view kExtraAssets = "assets.extra";
  static constexpr std::string_view kWarmupRequests = "assets.extra/tf_serving_warmup_requests";

  // Nothing if the folder is no SavedModel.
  static std::optional<SavedModelLayout> In(const Tree& tree, const std::string& folder);
  // Null for a model of another kind.
  static const SavedModelLayout* Of(const Model& model);
  // Whether a file or folder of this name, right inside a SavedModel, is a part of it.
  static bool IsPart(std::string_view name);
  static bool IsGraphFile(std::string_view name);
  // Whether it is a text message of another kind, such as a label map, that only has the text graph's name.
  static bool IsOtherText(const Tree& tree, const std::string& path);

  std::string PathOf(std::string_view part) const;
  // The prefix of its checkpoint, whether or not that exists.
  std::string VariablesPrefix() const { return PathOf("variables/variables"); }
  // False if the graph is lost, or in chunks, which open-source TensorFlow cannot read.
  bool HasLoadableGraph() const;
  // Why not, in that case.
  std::optional<Fault> WhyNoGraph(const Model& model) const;
  // Where to report a lost graph: a file that is left, or else the folder.
  std::string FirstRemnant(const Tree& tree) const;
  // Its graph files, and all below variables/, assets/ and the like.
  std::vector<std::string> Files(const Tree& tree) const;

  std::string folder;
  std::string graph_file{};  // The first of the three that is there; empty if the graph is lost.
};

bool IsSavedModelFolder(const Tree& tree, const std::string& folder);

}  // namespace modellint
