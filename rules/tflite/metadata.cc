#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/tflite/metadata/app_metadata.h"
#include "formats/tflite/runtimes/operator_view.h"

namespace modellint {
namespace {

bool TargetsMediaPipe(const Model& model) { return model.options().runtime == TargetRuntime::kMediaPipe; }

// The interpreter reads no metadata, so only a target that does makes its faults errors.
Severity MetadataCeiling(const Model& model) { return TargetsMediaPipe(model) ? Severity::kError : Severity::kWarning; }

// An input or output of the first subgraph, with what the metadata says of it.
struct DescribedPort {
  DeclaredTensor tensor;
  const PortMetadata& metadata;
  std::string description;
};

// None if the two lists differ in length, since then nothing says what belongs together.
std::vector<DescribedPort> DescribedPorts(const AppMetadata& metadata, bool inputs) {
  std::vector<DescribedPort> ports;
  const auto& described = inputs ? metadata.inputs : metadata.outputs;
  if (!described) return ports;
  const TfliteSubgraph& main = metadata.model->subgraphs.front();
  const std::vector<int32_t>& tensors = inputs ? main.inputs : main.outputs;
  for (size_t i = 0; tensors.size() == described->size() && i < tensors.size(); ++i) {
    if (tensors[i] < 0) continue;
    const DeclaredTensor tensor{metadata.model, 0, static_cast<size_t>(tensors[i])};
    ports.push_back({tensor, (*described)[i], fmt::format("{} '{}'", inputs ? "input" : "output", tensor->name)});
  }
  return ports;
}

void MetadataFitsModel(const Model& model, Reporter& out) {
  const auto& metadata = model.Derived<AppMetadata>();
  if (metadata.model == nullptr) return;
  if (!metadata.defect.empty()) {
    out.Add(metadata.place, "TFLITE_METADATA", "the metadata cannot be read: {}", metadata.defect)
        .AtMost(MetadataCeiling(model));
  }
  const auto compare = [&](const std::optional<std::vector<PortMetadata>>& described, const std::vector<int32_t>& real,
                           std::string_view noun) {
    if (!described || described->size() == real.size()) return;
    out.Add(metadata.place, noun, "the metadata describes {}, but the model has {}",
            Counted(std::ssize(*described), noun), real.size())
        .AtMost(MetadataCeiling(model));
  };
  compare(metadata.inputs, metadata.model->subgraphs.front().inputs, "input");
  compare(metadata.outputs, metadata.model->subgraphs.front().outputs, "output");
}

// The one input of rank 4, which MediaPipe's vision tasks take for the image whatever the metadata says.
DeclaredTensor MediaPipeImageOf(const Model& model) {
  const TfliteModel* tflite = TfliteOf(model);
  if (tflite == nullptr || !TargetsMediaPipe(model)) return {};
  const std::vector<int32_t>& inputs = tflite->subgraphs.front().inputs;
  if (inputs.size() != 1 || inputs.front() < 0) return {};
  const DeclaredTensor input{tflite, 0, static_cast<size_t>(inputs.front())};
  return input->shape.size() == 4 ? input : DeclaredTensor();
}

std::string NormalizationDefect(const ImageNormalization& given, const DeclaredTensor& tensor) {
  const int64_t count = std::ssize(given.means);
  if (given.deviations.size() != given.means.size()) {
    return fmt::format("have {} but {}", Counted(count, "mean"), Counted(std::ssize(given.deviations), "deviation"));
  }
  if (count != 1 && !tensor->shape.empty() && count != tensor->shape.back()) {
    return fmt::format("have {}, but its shape {} has {}", Counted(count, "mean"), Shape(tensor->shape).ToString(),
                       Counted(tensor->shape.back(), "channel"));
  }
  const auto is_finite = [](float value) { return std::isfinite(value); };
  if (std::ranges::all_of(given.means, is_finite) && std::ranges::all_of(given.deviations, is_finite) &&
      std::ranges::count(given.deviations, 0.0F) == 0) {
    return "";
  }
  return fmt::format("subtract [{}] and divide by [{}], which gives no finite pixels", fmt::join(given.means, ", "),
                     fmt::join(given.deviations, ", "));
}

void ImagesAreNormalized(const Model& model, Reporter& out) {
  const auto& metadata = model.Derived<AppMetadata>();
  const DeclaredTensor image = MediaPipeImageOf(model);
  if (image.dtype() == tensorflow::DT_FLOAT && !metadata.inputs && metadata.defect.empty()) {
    out.Add(image.place(), image->name,
            "input '{}' is a float32 image, but the model has no metadata for it; MediaPipe needs NormalizationOptions",
            image->name);
  }
  for (const DescribedPort& port : DescribedPorts(metadata, true)) {
    if (!port.metadata.is_image && !image) continue;
    if (const auto& given = port.metadata.normalization) {
      const std::string defect = NormalizationDefect(*given, port.tensor);
      if (defect.empty()) continue;
      out.Add(metadata.place, port.tensor->name, "the NormalizationOptions of {} {}", port.description, defect)
          .AtMost(MetadataCeiling(model));
    } else if (port.tensor.dtype() == tensorflow::DT_FLOAT) {
      out.Add(metadata.place, port.tensor->name, "{} is a float32 image, but its metadata has no NormalizationOptions",
              port.description)
          .AtMost(MetadataCeiling(model));
    }
  }
}

void NamedFilesArePacked(const Model& model, Reporter& out) {
  const auto& metadata = model.Derived<AppMetadata>();
  if (!metadata.archive_defect.empty()) {
    out.Add(metadata.place, "archive", "the zip of the model's packed files {}", metadata.archive_defect)
        .AtMost(MetadataCeiling(model));
    return;
  }
  std::vector<std::string_view> packed;
  if (metadata.archive) {
    for (const ArchiveMember& member : metadata.archive->members()) packed.push_back(member.name);
  }
  for (const std::string& name : metadata.files) {
    if (metadata.IsPacked(name)) continue;
    out.Add(metadata.place, name, "the metadata names the file '{}', but {}", name,
            metadata.archive ? "the model packs " + QuotedList(packed) : "no whole archive follows the flatbuffer")
        .AtMost(MetadataCeiling(model));
  }
}

void LabelsFitClasses(const Model& model, Reporter& out) {
  const auto& metadata = model.Derived<AppMetadata>();
  std::map<std::string_view, std::optional<int64_t>> line_counts;
  for (const DescribedPort& port : DescribedPorts(metadata, false)) {
    const std::vector<int64_t>& shape = port.tensor->declared_shape();
    const int64_t given = port.metadata.label_axis.value_or(-1);
    const int64_t axis = given < 0 ? given + std::ssize(shape) : given;
    if (axis < 0 || axis >= std::ssize(shape)) continue;
    const int64_t classes = shape[static_cast<size_t>(axis)];
    // A mask of class numbers has one channel, however many labels there are.
    if (classes < 0 || (classes == 1 && shape.size() > 2)) continue;
    for (const std::string& name : port.metadata.label_files) {
      if (!line_counts.contains(name)) line_counts[name] = metadata.CountLines(name);
      const int64_t lines = line_counts[name].value_or(classes);
      if (lines == classes) continue;
      out.Add(metadata.place, name, "'{}' has {}, but {} has {}", name, Counted(lines, "label"), port.description,
              Counted(classes, "class", "classes"))
          .AtMost(MetadataCeiling(model));
    }
  }
}

void ImageFitsMediaPipe(const Model& model, Reporter& out) {
  const DeclaredTensor image = MediaPipeImageOf(model);
  if (!image) return;
  const std::vector<int64_t>& shape = image->shape;
  const std::vector<DescribedPort> ports = DescribedPorts(model.Derived<AppMetadata>(), true);
  if (image.dtype() != tensorflow::DT_FLOAT && image.dtype() != tensorflow::DT_UINT8) {
    out.Add(image.place().Field("type"), image->name,
            "input '{}' is {}, but MediaPipe feeds images as uint8 or float32", image->name,
            TfliteTypeName(image->type))
        .Help("convert with inference_input_type = tf.uint8 or tf.float32");
  } else if (shape[0] != 1 || (shape[3] != 3 && shape[3] != 4)) {
    out.Add(image.place().Field("shape"), image->name,
            "input '{}' has the shape {}, but MediaPipe feeds [1, height, width, 3 or 4]", image->name,
            Shape(shape).ToString());
  } else if (!ports.empty() && ports.front().metadata.is_image && !ports.front().metadata.is_rgb) {
    out.Add(image.place(), image->name, "the metadata does not call input '{}' RGB, the one color space of MediaPipe",
            image->name)
        .Help("set the color space in its ImageProperties");
  }
}

constexpr Rule kTfliteMetadataRules[] = {
    {
        .id = "tflite/metadata",
        .summary = "The model's metadata is damaged, or describes another model.",
        .details = "The buffer `TFLITE_METADATA` is no valid flatbuffer, or lists more or fewer inputs or outputs than "
                   "the first subgraph has. MediaPipe, ML Kit and the Task library read it, and the interpreter does "
                   "not. So this is a warning unless `target.runtime` is `mediapipe`.",
        .help = "write the metadata again for this model",
        .check = MetadataFitsModel,
    },
    {
        .id = "tflite/normalization",
        .summary = "The metadata does not say how to normalize an image.",
        .details = "A float32 input that the metadata calls an image has no `NormalizationOptions`; or their means and "
                   "deviations differ in number, are neither one nor one for each channel, or give no finite result. "
                   "This is a warning unless `target.runtime` is `mediapipe`. There, a lone float32 input of rank 4 "
                   "needs them even if the model has no metadata at all.",
        .help = "add NormalizationOptions to the metadata, with the mean and deviation that training used",
        .check = ImagesAreNormalized,
    },
    {
        .id = "tflite/file-not-packed",
        .summary = "The metadata names a file that the model does not hold.",
        .details = "Labels and vocabularies are packed in a zip that follows the flatbuffer. A tool that rewrites "
                   "the flatbuffer keeps the metadata and drops the zip. A damaged zip is reported too. This is a "
                   "warning unless `target.runtime` is `mediapipe`.",
        .help = "populate the metadata again with its associated files, as the last step",
        .check = NamedFilesArePacked,
    },
    {
        .id = "tflite/label-count",
        .summary = "A packed label file does not have one line for each class.",
        .details = "A file of the type `TENSOR_AXIS_LABELS` is compared with its output's last dimension, or with the "
                   "one that the metadata's range names. An empty line counts, as it does for the readers. The Task "
                   "library refuses such a model, and other apps show the wrong labels. This is a warning unless "
                   "`target.runtime` is `mediapipe`.",
        .help = "pack the labels that the model was trained with; look for a background class or an empty line",
        .check = LabelsFitClasses,
    },
    {
        .id = "tflite/mediapipe-input",
        .summary = "MediaPipe cannot feed the model an image.",
        .details = "Only with `target.runtime: mediapipe`. The model's one input has rank 4, but is not uint8 or "
                   "float32, has a batch other than 1 or other than 3 or 4 channels, or its metadata names another "
                   "color space than RGB. Read in MediaPipe's source, and not run.",
        .help = "export the model for one RGB image, with the channels last",
        .check = ImageFitsMediaPipe,
    },
};

}  // namespace

RuleTable TfliteMetadataRules() { return kTfliteMetadataRules; }

}  // namespace modellint
