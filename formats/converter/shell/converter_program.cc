#include "formats/converter/shell/converter_program.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "base/text.h"

namespace modellint {
namespace {

std::string_view AfterLast(std::string_view text, std::string_view separators) {
  return text.substr(text.find_last_of(separators) + 1);
}

// `bazel run -c opt //tensorflow/lite/toco:toco -- ARGUMENTS`
std::optional<ProgramCall> FindBazelCall(std::span<const ShellWord> words, ProgramCall call) {
  bool runs = false;
  bool converter = false;
  for (size_t i = call.program + 1; i < words.size(); ++i) {
    const std::string& word = words[i].text();
    if (word == "--") {
      call.first_argument = i + 1;
      return converter ? std::optional(call) : std::nullopt;
    }
    converter |= runs && !word.starts_with('-') && IsConverterName(AfterLast(word, ":/"));
    runs |= word == "run";
  }
  return std::nullopt;
}

// `python -m tensorflow.lite.python.tflite_convert`, or the path of that module or of the installed command.
std::optional<ProgramCall> FindPythonCall(std::span<const ShellWord> words, ProgramCall call) {
  size_t i = call.program + 1;
  while (i < words.size() && words[i].text().starts_with('-'))
    i += words[i].text() == "-W" || words[i].text() == "-X" ? 2 : 1;
  if (i >= words.size()) return std::nullopt;
  std::string_view module = words[i].text();
  if (module.ends_with(".py")) module.remove_suffix(3);
  if (!IsConverterName(AfterLast(module, "./"))) return std::nullopt;
  call.first_argument = i + 1;
  // Many projects have a tflite_convert.py of their own, with other flags.
  const bool tensorflows = module.ends_with("lite.python.tflite_convert") ||
                           module.ends_with("lite/python/tflite_convert") || Contains(module, "bin/");
  return tensorflows ? std::optional(call) : std::nullopt;
}

std::optional<ProgramCall> FindProgram(std::span<const ShellWord> words) {
  const std::optional<ProgramCall> call = SkipWrappers(words);
  if (!call) return std::nullopt;
  const std::string_view name = AfterLast(words[call->program].text(), "/");
  if (IsConverterName(name)) return call;
  if (IsBazelName(name)) return FindBazelCall(words, *call);
  if (name.starts_with("python") || name.starts_with(ShellWord::kUnknownPart)) return FindPythonCall(words, *call);
  return std::nullopt;
}

bool IsTelltaleFlag(const ShellWord& argument) {
  static constexpr std::array<std::string_view, 11> kStarts = {"--enable_v1",           "--graph_def",
                                                               "--keras_model_file",    "--input_array",
                                                               "--output_array",        "--std_dev_values",
                                                               "--saved_model_tag_set", "--saved_model_signature_key",
                                                               "--model_flags_file",    "--experimental_new_converter",
                                                               "--output_format=TFLITE"};
  return std::ranges::any_of(kStarts, [&](std::string_view start) { return argument.text().starts_with(start); });
}

}  // namespace

std::optional<ProgramCall> FindConverterCall(std::span<const ShellWord> words) {
  std::optional<ProgramCall> call = FindProgram(words);
  if (!call) return std::nullopt;
  if (call->first_argument < words.size() && words[call->first_argument].text() == "--") ++call->first_argument;
  const std::span<const ShellWord> arguments = words.subspan(call->first_argument);
  const auto asks_for_help = [](const ShellWord& word) {
    return word.text() == "-h" || word.text().starts_with("--help") || word.text() == "--version";
  };
  if (std::ranges::any_of(arguments, asks_for_help)) return std::nullopt;
  // Other programs are called toco too.
  const auto may_be_the_converters = [](const ShellWord& word) {
    return !word.known() || word.text().starts_with("--output_file") || word.text().starts_with("--input_file");
  };
  if (AfterLast(words[call->program].text(), "/") == "toco" && !call->incomplete &&
      !LooksLikeConverterArguments(arguments) && std::ranges::none_of(arguments, may_be_the_converters)) {
    return std::nullopt;
  }
  return call;
}

bool LooksLikeConverterArguments(std::span<const ShellWord> arguments) {
  if (std::ranges::any_of(arguments, IsTelltaleFlag)) return true;
  // Other programs have the remaining two flags as well.
  bool has_output = false;
  bool has_saved_model = false;
  bool has_others = false;
  for (const ShellWord& argument : arguments) {
    const std::string& text = argument.text();
    has_output |= text.starts_with("--output_file");
    if (has_output && (text.ends_with(".tflite") || text.ends_with(".lite"))) return true;
    has_saved_model |= text.starts_with("--saved_model_dir");
    has_others |= text.starts_with('-') && !text.starts_with("--output_file") && !text.starts_with("--saved_model_dir");
  }
  return has_saved_model && !has_others;
}

}  // namespace modellint
