#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <initializer_list>
#include <string>

#include "base/nearest.h"
#include "base/text.h"
#include "formats/converter/command_readers.h"

namespace modellint {
namespace {

// Without the blanks and underscores that Python allows in a number.
std::string BareNumber(std::string_view text) {
  text = Trim(text);
  const auto is_digit = [&](size_t i) {
    return i < text.size() && std::isdigit(static_cast<unsigned char>(text[i])) != 0;
  };
  std::string bare;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '_' || !is_digit(i - 1) || !is_digit(i + 1)) bare += text[i];
  }
  return bare;
}

void CheckChoice(ConverterLine& line, std::string_view name, std::initializer_list<std::string_view> choices) {
  const ShellWord* value = line.Value(name);
  if (value == nullptr || std::ranges::find(choices, ToLower(value->text()), ToLower) != choices.end()) return;
  line.Refuse(name, value->place(), "--{} cannot be '{}'", name, value->text()).help =
      "its values are " + QuotedList(std::vector(choices));
}

// `flag` is of no use without `needed`.
void CheckNeeds(ConverterLine& line, std::string_view flag, std::string_view needed) {
  const ConverterLine::Flag* given = line.Find(flag);
  if (given == nullptr || !line.Has(flag)) return;
  line.Require(needed, given->argument.place(), fmt::format("--{} needs it", flag));
}

void CheckModelFlags(ConverterLine& line) {
  static constexpr std::array<std::string_view, 3> kModelFlags = {"graph_def_file", "saved_model_dir",
                                                                  "keras_model_file"};
  std::string_view chosen;
  for (const std::string_view name : kModelFlags) {
    if (!line.Has(name)) continue;
    if (!chosen.empty() && line.Find(name) != nullptr) {
      line.Refuse(name, line.Find(name)->argument.place(), "--{} and --{} both name the model to convert", chosen, name)
          .help = "give exactly one of them";
    }
    if (chosen.empty()) chosen = name;
  }
  if (!chosen.empty()) return;
  const bool names_arrays = line.Has("input_arrays") && line.Has("output_arrays");
  line.Require(names_arrays ? "graph_def_file" : "saved_model_dir", line.command().place,
               "no other flag names a model");
}

void CheckTargetOps(ConverterLine& line) {
  static constexpr std::array<std::string_view, 5> kOpSets = {
      "TFLITE_BUILTINS", "SELECT_TF_OPS", "TFLITE_BUILTINS_INT8",
      "EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8", "EXPERIMENTAL_STABLEHLO_OPS"};
  CheckNeeds(line, "experimental_select_user_tf_ops", "target_ops");
  const ShellWord* value = line.Value("target_ops");
  if (value == nullptr) return;
  for (const ShellWord& item : value->SplitAt(',')) {
    if (std::ranges::find(kOpSets, item.text()) != kOpSets.end()) continue;
    line.Refuse("target_ops", item.place(), "'{}' is no set of ops{}", item.text(), DidYouMean(item.text(), kOpSets))
        .help = "the usual sets are TFLITE_BUILTINS and SELECT_TF_OPS";
    return;
  }
  if (line.Has("experimental_select_user_tf_ops") && !Contains(value->text(), "SELECT_TF_OPS")) {
    line.Refuse("target_ops", value->place(),
                "--target_ops lacks SELECT_TF_OPS, and --experimental_select_user_tf_ops needs it");
  }
}

void CheckDefaultRanges(ConverterLine& line) {
  CheckNeeds(line, "default_ranges_min", "default_ranges_max");
  CheckNeeds(line, "default_ranges_max", "default_ranges_min");
  for (const std::string_view name : {"default_ranges_min", "default_ranges_max"}) {
    const ConverterLine::Flag* flag = line.Find(name);
    if (flag == nullptr || !flag->value.known() || ParseFlagFloat(flag->value.text())) continue;
    line.Refuse(name, flag->value.place(), "--{} is '{}', which is no number", name, flag->value.text());
  }
}

}  // namespace

void CheckPythonUsage(ConverterLine& line) {
  line.Require("output_file", line.command().place, "the converter needs it");
  CheckModelFlags(line);
  if (const ConverterLine::Flag* graph = line.Find("graph_def_file");
      graph != nullptr && line.command().pinned_to_1x_by.empty()) {
    const size_t known_faults = line.invalid.size();
    line.Require("enable_v1_converter", graph->argument.place(), "TensorFlow 2 reads --graph_def_file only with it");
    if (line.invalid.size() > known_faults)
      line.invalid.back().help += "; if you convert with TensorFlow 1, pin it in requirements.txt";
  }
  CheckNeeds(line, "graph_def_file", "input_arrays");
  CheckNeeds(line, "graph_def_file", "output_arrays");
  CheckNeeds(line, "input_shapes", "input_arrays");
  CheckNeeds(line, "mean_values", "std_dev_values");
  CheckNeeds(line, "std_dev_values", "mean_values");
  CheckNeeds(line, "dump_graphviz_video", "dump_graphviz_dir");
  CheckNeeds(line, "custom_opdefs", "allow_custom_ops");
  CheckDefaultRanges(line);
  CheckTargetOps(line);
  for (const std::string_view name :
       {"experimental_new_converter", "experimental_new_quantizer", "allow_custom_ops", "change_concat_input_ranges"}) {
    CheckChoice(line, name, {"true", "false"});
  }
  CheckChoice(line, "output_format", {"TFLITE", "GRAPHVIZ_DOT"});
  for (const std::string_view name : {"inference_type", "inference_input_type"}) {
    CheckChoice(line, name, {"FLOAT", "INT8", "UINT8", "QUANTIZED_UINT8"});
  }
}

std::optional<int32_t> ParseFlagInteger(std::string_view text) {
  const std::string bare = BareNumber(text);
  return ParseNumber<int32_t>(bare.starts_with('+') && IsDigits(bare.substr(1)) ? bare.substr(1) : bare);
}

std::optional<float> ParseFlagFloat(std::string_view text) {
  const std::string bare = BareNumber(text);
  if (bare.empty() || bare.find_first_of("xX(") != std::string::npos) return std::nullopt;
  // Unlike from_chars, this gives infinity or 0 out of range, as the converter gets.
  char* end = nullptr;
  const float value = std::strtof(bare.c_str(), &end);
  return end == bare.c_str() + bare.size() ? std::optional(value) : std::nullopt;
}

DataType InferenceTypeNamed(std::string_view name) {
  const std::string lower = ToLower(name);
  if (lower == "float") return tensorflow::DT_FLOAT;
  if (lower == "int8" || lower == "quantized_int8") return tensorflow::DT_INT8;
  return lower == "uint8" || lower == "quantized_uint8" ? tensorflow::DT_UINT8 : tensorflow::DT_INVALID;
}

}  // namespace modellint
