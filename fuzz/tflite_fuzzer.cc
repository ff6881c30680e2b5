#include <cstddef>
#include <cstdint>
#include <string>

#include "base/disk.h"
#include "engine/runner.h"
#include "engine/settings.h"
#include "formats/tflite/tflite.h"
#include "formats/tflite/tflite_model.h"
#include "model/model.h"
#include "rules/catalog.h"
#include "scratch.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const modellint::FuzzFolder folder;
  static const auto settings = modellint::Settings::Defaults(modellint::Catalog());
  const std::string path = folder.Write("model.tflite", modellint::FuzzInput(data, size));
  // Each runtime has rules of its own. A flatbuffer's size is a multiple of 4.
  const auto runtime = static_cast<modellint::TargetRuntime>(size / 4 % 4);
  const auto model = modellint::Model::Load({.tree = &modellint::Disk(),
                                             .format = &modellint::kTfliteFormat,
                                             .kind = modellint::kTfliteKind,
                                             .path = path,
                                             .file = path},
                                            {.runtime = runtime});
  if (model != nullptr) modellint::RunRules(*model, settings);
  return 0;
}
