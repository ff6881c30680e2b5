#include "formats/converter/command_flags.h"

#include <algorithm>
#include <array>
#include <cstddef>

namespace modellint {
namespace {

constexpr auto kTakesNothing = CommandFlag::Takes::kNothing;
constexpr auto kTakesTruth = CommandFlag::Takes::kOptionalTruth;

constexpr size_t kV2FlagCount = 8;
// The 2.x converter reads the first ones only.
constexpr auto kPythonFlags = std::to_array<CommandFlag>({
    {"output_file"},
    {"saved_model_dir"},
    {"keras_model_file"},
    {"saved_model_tag_set"},
    {"saved_model_signature_key"},
    {"enable_v1_converter", kTakesNothing},
    {"experimental_new_converter", kTakesTruth},
    {"experimental_new_quantizer", kTakesTruth},

    {"graph_def_file"},
    {"input_arrays"},
    {"input_shapes"},
    {"output_arrays"},
    {"mean_values"},
    {"std_dev_values"},
    {"inference_type"},
    {"inference_input_type"},
    {"output_format"},
    {"default_ranges_min"},
    {"default_ranges_max"},
    {"change_concat_input_ranges"},
    {"target_ops"},
    {"custom_opdefs"},
    {"experimental_select_user_tf_ops"},
    {"dump_graphviz_dir"},
    {"conversion_summary_dir"},
    {"allow_custom_ops", kTakesTruth},
    {"post_training_quantize", kTakesNothing},
    {"quantize_weights", kTakesNothing},
    {"quantize_to_float16", kTakesNothing},
    {"drop_control_dependency", kTakesNothing},
    {"reorder_across_fake_quant", kTakesNothing},
    {"dump_graphviz_video", kTakesNothing},
});

constexpr auto kTocoFlags = std::to_array<CommandFlag>({
    {"input_file"},
    {"output_file"},
    {"input_format"},
    {"inference_type"},
    {"inference_input_type"},
    {"input_array"},
    {"input_arrays"},
    {"output_array"},
    {"output_arrays"},
    {"input_shape"},
    {"input_shapes"},
    {"input_data_type"},
    {"input_data_types"},
    {"mean_value"},
    {"mean_values"},
    {"std_value"},
    {"std_values"},
    {"batch_size"},
    {"rnn_states"},
    {"model_checks"},
    {"arrays_extra_info_file"},
    {"model_flags_file"},
    {"variable_batch", kTakesTruth},
    {"allow_nonexistent_arrays", kTakesTruth},
    {"allow_nonascii_arrays", kTakesTruth},
    {"change_concat_input_ranges", kTakesTruth},
});

}  // namespace

std::span<const CommandFlag> FlagsOf(Dialect dialect) {
  if (dialect == Dialect::kToco) return kTocoFlags;
  return std::span(kPythonFlags).first(dialect == Dialect::kV2 ? kV2FlagCount : kPythonFlags.size());
}

std::vector<const CommandFlag*> MatchFlags(Dialect dialect, std::string_view name) {
  std::vector<const CommandFlag*> matches;
  for (const CommandFlag& flag : FlagsOf(dialect)) {
    if (flag.name == name) return {&flag};
    if (dialect != Dialect::kToco && !name.empty() && flag.name.starts_with(name)) matches.push_back(&flag);
  }
  return matches;
}

std::string_view FlagNameOf(const ShellWord& argument) {
  const std::string_view text = argument.text();
  return text.starts_with("--") ? text.substr(0, text.find('=')).substr(2) : "";
}

Dialect DialectOf(std::span<const ShellWord> arguments) {
  const auto is_v1 = [](const ShellWord& argument) {
    const auto matches = MatchFlags(Dialect::kV1, FlagNameOf(argument));
    return matches.size() == 1 && (matches[0]->name == "enable_v1_converter" || matches[0]->name == "graph_def_file");
  };
  if (std::ranges::any_of(arguments, is_v1)) return Dialect::kV1;
  return std::ranges::find(arguments, "input_file", FlagNameOf) != arguments.end() ? Dialect::kToco : Dialect::kV2;
}

bool LacksV1Switch(std::span<const ShellWord> arguments) {
  bool has_v1_flag = false;
  for (const ShellWord& argument : arguments) {
    const auto matches = MatchFlags(Dialect::kV2, FlagNameOf(argument));
    if (matches.size() == 1 && matches[0]->name == "enable_v1_converter") return false;
    has_v1_flag |= matches.empty() && !MatchFlags(Dialect::kV1, FlagNameOf(argument)).empty();
  }
  return has_v1_flag && DialectOf(arguments) != Dialect::kToco;
}

}  // namespace modellint
