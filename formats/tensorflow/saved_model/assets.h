#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/tensorflow/graph/program.h"
#include "model/file_fault.h"
#include "model/model.h"
#include "proto/meta_graph.pb.h"

namespace modellint {

// A file that a SavedModel declares in its `assets` folder.
struct Asset {
  const tensorflow::AssetFileDef* def = nullptr;
  // Where the file should be. Empty if the model has no folder, or the name leads out of it: such a file is never
  // opened.
  std::string path{};

  const std::string& filename() const { return def->filename(); }
};

// Those of `asset_file_def`, or if there are none, of the collection `saved_model_assets`. None outside a SavedModel.
const std::vector<Asset>& AssetsOf(const Program& program);

// Whether the name is absolute, or leaves its folder once `..` is resolved.
bool EscapesFolder(std::string_view filename);

// Assets that are Git LFS pointers or cannot be read.
std::vector<FileFault> AssetFileFaults(const Model& model);

}  // namespace modellint
