#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/json/json.h"
#include "model/reader_faults.h"

// The `weightsManifest` of a model.json.
namespace modellint {

struct TfjsWeight {
  std::string name;
  DataType dtype = tensorflow::DT_INVALID;  // As it is stored, so for a quantized weight the narrower one.
  Shape shape{};
  bool is_quantized = false;
  bool is_optimizer_state = false;
  uint64_t bytes = 0;       // For strings, the least that they can take until the shards have been read.
  TensorContent content{};  // Empty until then, or if the shards are at fault.
  std::shared_ptr<const Quantization> quantization{};
};

struct TfjsManifest {
  struct Group {
    std::vector<std::string> shards;  // As the manifest spells them.
    size_t end = 0;                   // Of its run in `weights`.
  };

  std::vector<Group> groups;
  std::vector<TfjsWeight> weights;  // In the order of their bytes.
};

// Nothing, with a fault, if it is malformed. A model may have none, and then has no weights.
std::optional<TfjsManifest> ReadTfjsManifest(const Json& model, const std::string& file, ReaderFaults& faults);

// The path of a shard, whose name is part of a URL. Nothing if it leads out of the folder.
std::optional<std::string> PathOfTfjsShard(const std::string& folder, std::string_view name);

}  // namespace modellint
