#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

#include "base/text.h"
#include "formats/converter/command_readers.h"
#include "formats/tensorflow/graph/program.h"

namespace modellint {
namespace {

// tflite_convert drops the empty items of a list.
std::vector<ShellWord> PythonListItems(const ShellWord& list) {
  std::vector<ShellWord> items = list.SplitAt(',');
  std::erase_if(items, [](const ShellWord& item) { return item.empty(); });
  return items;
}

const Node* FindUnknownOp(const std::vector<const Model*>& sources) {
  for (const Model* source : sources) {
    for (const Node* node : Node::AllIn(*source)) {
      if (node->op_def() == nullptr) return node;
    }
  }
  return nullptr;
}

class PythonFlagReader {
 public:
  PythonFlagReader(ConverterLine& line, ConverterRequest& request)
      : line_(line), request_(request), flags_(request.built()) {}

  void Read() {
    ReadSavedModelFlags();
    if (line_.dialect() == Dialect::kV2) return;
    DecideOnPassingThrough();
    ReadArrays();
    ReadShapes();
    ReadStatistics();
    if (const ConverterLine::Flag* float16 = line_.Find("quantize_to_float16");
        float16 != nullptr && !QuantizesWeights() && !line_.incomplete()) {
      line_.Ignore(float16->argument, "--quantize_to_float16 is ignored without --post_training_quantize",
                   "add --post_training_quantize");
    }
  }

 private:
  bool QuantizesWeights() const { return line_.Has("post_training_quantize") || line_.Has("quantize_weights"); }

  void ReadSavedModelFlags() {
    if (const ShellWord* tags = line_.Value("saved_model_tag_set")) {
      request_.Note(flags_, "saved_model_tags", -1, tags->place());
      for (const ShellWord& tag : PythonListItems(*tags)) flags_.add_saved_model_tags(tag.text());
    } else if (request_.reads_saved_model && line_.Find("saved_model_tag_set") == nullptr) {
      flags_.add_saved_model_tags("serve");
    }
    const bool v1 = line_.dialect() == Dialect::kV1;
    if (const ShellWord* keys = line_.Value("saved_model_signature_key")) {
      // The 1.x converter takes one key, commas and all.
      for (const ShellWord& key : v1 ? std::vector{*keys} : PythonListItems(*keys)) {
        request_.Note(flags_, "saved_model_exported_names", flags_.saved_model_exported_names_size(), key.place());
        flags_.add_saved_model_exported_names(key.text());
      }
    } else if (v1 && request_.reads_saved_model && !line_.Has("saved_model_signature_key") && !line_.incomplete()) {
      flags_.add_saved_model_exported_names("serving_default");
    }
  }

  // Python cannot import a graph with ops that TensorFlow lacks, and then hands names and shapes on unchecked.
  void DecideOnPassingThrough() {
    if (request_.reads_saved_model || line_.Has("keras_model_file")) {
      request_.merges_shapes = true;
      return;
    }
    const Node* unknown = FindUnknownOp(request_.sources);
    const bool without_graph = request_.sources.empty() && (line_.IsOn("allow_custom_ops") || line_.incomplete());
    request_.merges_shapes = unknown == nullptr && !without_graph;
    if (unknown != nullptr && !unknown->graph().is_function() && !line_.Has("custom_opdefs")) {
      line_.Require("input_shapes", line_.command().place,
                    fmt::format("the converter needs it for a graph with the custom op '{}'", unknown->op()));
    }
  }

  // Nothing if the flag is absent, unknown or refused.
  std::optional<std::vector<ShellWord>> Names(std::string_view flag) {
    const ShellWord* list = line_.Value(flag);
    if (list == nullptr) return std::nullopt;
    std::vector<ShellWord> names = PythonListItems(*list);
    const auto zero = std::ranges::find_if(names, [](const ShellWord& name) { return name.text().ends_with(":0"); });
    if (zero == names.end() || !request_.merges_shapes) return names;
    line_
        .Refuse(flag, zero->place(), "tflite_convert finds no tensor '{}': it names a node's first output without ':0'",
                zero->text())
        .help = fmt::format("write '{}'", WithoutPortZero(zero->text()));
    return std::nullopt;
  }

  void ReadArrays() {
    const auto inputs = Names("input_arrays");
    const auto outputs = Names("output_arrays");
    // A signature gives the lists that the command lacks.
    const auto is_implied = [&](std::string_view flag) {
      return request_.reads_saved_model && !line_.Has(flag) && !line_.incomplete();
    };
    request_.knows_inputs = inputs || is_implied("input_arrays");
    request_.knows_outputs = outputs || is_implied("output_arrays");
    for (const ShellWord& name : inputs.value_or(std::vector<ShellWord>())) {
      tflite::InputArray& input = *flags_.add_input_arrays();
      input.set_name(name.text());
      request_.Note(input, "", -1, name.place());
    }
    if (outputs) request_.Note(flags_, "output_arrays", -1, line_.Value("output_arrays")->place());
    for (const ShellWord& name : outputs.value_or(std::vector<ShellWord>())) {
      request_.Note(flags_, "output_arrays", flags_.output_arrays_size(), name.place());
      flags_.add_output_arrays(name.text());
    }
  }

  // Where the names are unknown, the input is added without one.
  tflite::InputArray& Input(size_t index) {
    while (static_cast<size_t>(flags_.input_arrays_size()) <= index) flags_.add_input_arrays();
    return *flags_.mutable_input_arrays(static_cast<int>(index));
  }

  std::optional<tflite::InputArrayShape> ParseShape(const ShellWord& text) {
    tflite::InputArrayShape shape;
    for (const ShellWord& item : PythonListItems(text)) {
      const std::optional<int32_t> size = ParseFlagInteger(item.text());
      if (size && (*size >= 0 || !request_.merges_shapes)) {
        shape.add_dims(*size);
        continue;
      }
      line_
          .Refuse("input_shapes", item.place(), "--input_shapes has the dimension '{}', which is {}", item.text(),
                  size                    ? "negative"
                  : IsDigits(item.text()) ? "too large"
                                          : "not an integer")
          .help = "write sizes as 1,224,224,3; to keep a dynamic dimension, leave --input_shapes out";
      return std::nullopt;
    }
    return shape;
  }

  void ReadShapes() {
    const ShellWord* list = line_.Value("input_shapes");
    if (list == nullptr) return;
    const std::vector<ShellWord> texts = list->SplitAt(':');
    const ShellWord* names = line_.Value("input_arrays");
    const int64_t name_count = names == nullptr ? std::ssize(texts) : std::ranges::count(names->text(), ',') + 1;
    if (name_count != std::ssize(texts)) {
      line_
          .Refuse("input_shapes", list->place(), "--input_shapes has {}, but --input_arrays has {}",
                  Counted(std::ssize(texts), "shape"), Counted(name_count, "item"))
          .help = "give one shape for each input, with ':' between shapes; a scalar's shape is empty";
      return;
    }
    std::vector<tflite::InputArrayShape> shapes;
    for (const ShellWord& text : texts) {
      std::optional<tflite::InputArrayShape> shape = ParseShape(text);
      if (!shape) return;
      shapes.push_back(std::move(*shape));
    }
    if (names != nullptr) shapes.resize(static_cast<size_t>(flags_.input_arrays_size()));
    for (size_t i = 0; i < shapes.size(); ++i) {
      *Input(i).mutable_shape() = std::move(shapes[i]);
      request_.Note(Input(i), "shape", -1, texts[i].place());
    }
  }

  // DT_INVALID if it is unknown or was refused.
  DataType InferenceType(std::string_view flag) const {
    if (!line_.Has(flag)) return line_.incomplete() ? tensorflow::DT_INVALID : tensorflow::DT_FLOAT;
    const ShellWord* value = line_.Value(flag);
    return value != nullptr ? InferenceTypeNamed(value->text()) : tensorflow::DT_INVALID;
  }
  static bool IsQuantized(DataType type) { return type == tensorflow::DT_INT8 || type == tensorflow::DT_UINT8; }

  // One number for each input; nothing if the flag is absent, unknown or refused.
  std::optional<std::vector<ShellWord>> Numbers(std::string_view flag, bool integers) {
    const ShellWord* list = line_.Value(flag);
    if (list == nullptr) return std::nullopt;
    std::vector<ShellWord> items = PythonListItems(*list);
    for (const ShellWord& item : items) {
      if (!ParseFlagFloat(item.text())) {
        line_.Refuse(flag, item.place(), "--{} has '{}', which is no number", flag, item.text());
        return std::nullopt;
      }
      if (integers && !ParseFlagInteger(item.text())) {
        line_
            .Refuse(flag, item.place(), "the mean '{}' is no integer, as a quantized --inference_type needs",
                    item.text())
            .help = "round the mean: it becomes the input's zero point";
        return std::nullopt;
      }
    }
    if (items.size() > 1) line_.Require("input_arrays", list->place(), fmt::format("a list in --{} needs it", flag));
    const ShellWord* names = line_.Value("input_arrays");
    if (names == nullptr || std::ssize(items) == flags_.input_arrays_size()) return items;
    line_
        .Refuse(flag, list->place(), "--{} has {}, but --input_arrays has {}", flag,
                Counted(std::ssize(items), "number"), Counted(flags_.input_arrays_size(), "name"))
        .help = "give one mean and one deviation for each input";
    return std::nullopt;
  }

  void RequireStatistics() {
    if (QuantizesWeights() || line_.Has("mean_values") || line_.Has("std_dev_values")) return;
    for (const std::string_view flag : {"inference_type", "inference_input_type"}) {
      if (!IsQuantized(InferenceType(flag))) continue;
      const size_t known_faults = line_.invalid.size();
      line_.Require("mean_values", line_.Find(flag)->argument.place(),
                    fmt::format("a quantized --{} needs it and --std_dev_values", flag));
      if (line_.invalid.size() > known_faults) {
        line_.invalid.back().help =
            "add --mean_values and --std_dev_values, where real = (quantized - mean) / deviation";
      }
      return;
    }
  }

  void ReadStatistics() {
    RequireStatistics();
    const DataType type = InferenceType("inference_type");
    const DataType input_type = InferenceType("inference_input_type");
    const auto means = Numbers("mean_values", IsQuantized(type));
    if (!means && line_.Find("mean_values") == nullptr) return;
    const auto deviations = Numbers("std_dev_values", false);
    if (!means || !deviations || means->size() != deviations->size()) return;
    if (type == tensorflow::DT_FLOAT && input_type == tensorflow::DT_FLOAT) {
      line_.Ignore(line_.Find("mean_values")->argument,
                   "--mean_values and --std_dev_values are ignored, as neither inference type is quantized",
                   "remove them, or add --inference_input_type=UINT8; a float model does not normalize its input");
      return;
    }
    request_.quantized_type = input_type == tensorflow::DT_FLOAT ? type : input_type;
    for (size_t i = 0; i < means->size(); ++i) {
      tflite::InputArray& input = Input(i);
      input.set_mean_value(ParseFlagFloat((*means)[i].text()).value_or(0));
      input.set_std_value(ParseFlagFloat((*deviations)[i].text()).value_or(1));
      request_.Note(input, "mean_value", -1, (*means)[i].place());
      request_.Note(input, "std_value", -1, (*deviations)[i].place());
    }
  }

  ConverterLine& line_;
  ConverterRequest& request_;
  tflite::ModelFlags& flags_;
};

}  // namespace

void ReadPythonFlags(ConverterLine& line, ConverterRequest& request) { PythonFlagReader(line, request).Read(); }

}  // namespace modellint
