#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/model.h"

namespace modellint {

struct ModelFile {
  std::string path;
  uint64_t bytes = 0;
};

// Those that can be read, sorted by path. For a SavedModel: its graph files and all below variables/, assets/ and the
// like.
std::vector<ModelFile> FilesOf(const Model& model);
uint64_t TotalBytes(std::span<const ModelFile> files);

}  // namespace modellint
