#pragma once

#include <vector>

#include "model/file_fault.h"
#include "model/model.h"

namespace modellint {

// What all the readers have found wrong with a model's files.
struct FileFaults {
  explicit FileFaults(const Model& model);

  std::vector<FileFault> all;
};

}  // namespace modellint
