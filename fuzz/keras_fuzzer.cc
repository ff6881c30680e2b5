// Checks a whole Keras model, so that its config meets its weights.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/parallel.h"
#include "check_folder.h"
#include "scratch.h"

// The input is a config.json with the weights after a zero byte, or else a model.h5.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  modellint::SetJobs(1);
  const std::string_view input = modellint::FuzzInput(data, size);
  const modellint::FuzzFolder folder;
  if (const size_t end = input.find('\0'); input.starts_with('{') && end != std::string_view::npos) {
    folder.Write("metadata.json", R"({"keras_version": "3.9.0"})");
    folder.Write("config.json", input.substr(0, end));
    folder.Write("model.weights.h5", input.substr(end + 1));
  } else {
    folder.Write("model.h5", input);
  }
  modellint::CheckAndInspect(folder.path());
  return 0;
}
