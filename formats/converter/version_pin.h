#pragma once

#include <optional>
#include <string>
#include <utility>

#include "base/tree.h"
#include "formats/converter/shell/converter_command.h"

namespace modellint {

// Tells which commands run under TensorFlow 1, whose tflite_convert needs no switch for its 1.x flags.
class VersionPins {
 public:
  VersionPins(const Tree& tree, std::string script) : tree_(tree), script_(std::move(script)) {}

  // The image or file that pins TensorFlow 1; empty if none does. The first to name TensorFlow decides: the command's
  // image, the script, then the requirements of each folder up to the repository's root.
  std::string WhatPinsTensorFlow1(const ConverterCommand& command);

 private:
  std::string SearchFiles() const;

  const Tree& tree_;
  std::string script_;
  std::optional<std::string> in_files_;
};

}  // namespace modellint
