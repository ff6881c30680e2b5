#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/archive/member_tree.h"
#include "base/result.h"
#include "formats/tflite/tflite_model.h"

// What a .tflite file tells MediaPipe, ML Kit and the Task library: the buffer TFLITE_METADATA, and the zip of files
// that follows the flatbuffer. The interpreter reads neither.
namespace modellint {

struct ImageNormalization {
  std::vector<float> means;
  std::vector<float> deviations;
};

struct PortMetadata {
  bool is_image = false;
  bool is_rgb = false;
  std::optional<ImageNormalization> normalization{};
  std::vector<std::string> label_files{};  // Each has a line for each index of one axis.
  std::optional<int32_t> label_axis{};
};

struct AppMetadata {
  // Holds nothing for a model of another kind, a faulty file, or a file without such metadata.
  explicit AppMetadata(const Model& source);

  // The lines of a packed file, as the readers count them. Nothing if it cannot be read.
  std::optional<int64_t> CountLines(const std::string& name) const;
  bool IsPacked(const std::string& name) const;

  const TfliteModel* model = nullptr;  // Null if there is no metadata.
  Place place;
  std::string defect;  // Why the buffer cannot be read. Then the rest is empty.
  // Of the first subgraph, by position. Nothing if the metadata has no such list.
  std::optional<std::vector<PortMetadata>> inputs;
  std::optional<std::vector<PortMetadata>> outputs;
  std::vector<std::string> files;       // All that it names, sorted and each once.
  std::unique_ptr<MemberTree> archive;  // Null if it names no file, or no zip can be opened.
  std::string archive_defect;           // Of a zip that is there, or of a named file in it: "is damaged: ...".
};

}  // namespace modellint
