#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "formats/keras/config/code.h"
#include "formats/keras/config/compile.h"
#include "formats/keras/layers/infer.h"
#include "formats/keras/summary.h"
#include "formats/keras/weights/flat_weights.h"
#include "formats/keras/weights/vocabularies.h"
#include "scratch.h"

// The input is a config.json. Each loader reads it: of Keras 2 and 3, for .keras and .h5, and without a table.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto config = modellint::ParseKerasJson(std::string(modellint::FuzzInput(data, size)));
  if (!config) return 0;
  std::vector<modellint::RuleFault> faults;
  modellint::FindCodeInConfig(*config, "config.json", faults);
  for (const char* version : {"2.4", "2.19", "3.15"}) {
    for (const bool is_h5 : {false, true}) {
      modellint::KerasLoader loader({.version = version, .writer = version, .file = "config.json", .is_h5 = is_h5});
      modellint::KerasLayer model = modellint::ReadKerasModel(*config, loader);
      if (!loader.has_errors()) modellint::InferLayers(model, loader);
      modellint::CheckVocabularies(model, nullptr, "", loader);
      modellint::CheckCompileConfig(modellint::MemberOf(*config, "compile_config"), loader);
      modellint::FlatWeightsOf(model);
      modellint::SummarizeKerasModel(model, "config.json");
      faults = loader.Errors();
    }
  }
  return 0;
}
