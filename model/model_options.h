#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/pattern.h"

// Paths here are display paths.
namespace modellint {

class SharedValues;

// How much of a model is read. Each depth takes in those before it.
enum class ReadDepth {
  kPromises,   // What `diff` compares: signatures, or the list of tensors.
  kStructure,  // All but tensor data.
  kChecksums,  // Also the data that has checksums.
  kValues,     // All floating-point values, for NaN.
};

// What opens a model, where that is not its format's usual loader.
enum class TargetRuntime { kStock, kTfliteMicro, kTfliteGpu, kMediaPipe, kOpenCv };

// What a model of converter flags converts.
struct Conversion {
  std::string model;   // May be empty.
  std::string output;  // May be empty.
};

// The weights that a model is to be restored from, in the place of its own.
struct Restore {
  std::string checkpoint;  // The path as it was given: a prefix, a file or a folder.
  std::vector<Pattern> may_differ{};
  std::vector<std::pair<std::string, std::string>> rename{};  // From the start of the graph's key to the checkpoint's.
  std::optional<double> min_restored{};                       // In percent of the model's parameters.
};

// A folder as a server sees it, and where its content is here.
struct ModelRoot {
  std::string served;  // Absolute or a URI, without a slash at its end.
  std::string folder;
};

// What the user says about one model beyond its files.
struct ModelOptions {
  std::string tensorflow{};  // A known release, such as "2.15"; empty if none was chosen.
  std::vector<Pattern> extra_ops{};
  bool has_accelerator = false;           // A GPU or TPU, whose kernels we do not know.
  std::string keras{};                    // Likewise.
  std::vector<Pattern> custom_objects{};  // The classes and functions that the program gives to Keras.
  TargetRuntime runtime = TargetRuntime::kStock;
  ReadDepth depth = ReadDepth::kValues;
  bool opens_values = false;  // Whether TensorValues may be asked for. It needs at least ReadDepth::kStructure.
  std::vector<Conversion> conversions{};
  std::vector<Restore> restores{};
  std::vector<ModelRoot> model_roots{};
  std::shared_ptr<const std::vector<std::string>> checked_folders{};  // Real paths. Null for no bounds.
  SharedValues* shared = nullptr;                                     // Those of the run, if there is one.
};

}  // namespace modellint
