#include <algorithm>
#include <tuple>
#include <vector>

#include "engine/rule.h"
#include "formats/converter/request.h"

namespace modellint {
namespace {

void AddInReadingOrder(std::vector<Fault> faults, Reporter& out) {
  std::ranges::stable_sort(
      faults, {}, [](const Fault& fault) { return std::tie(fault.place.file, fault.place.line, fault.place.column); });
  for (Fault& fault : faults) out.Add(std::move(fault));
}

void CommandIsAccepted(const ConverterRequest& request, Reporter& out) {
  if (request.encoding_fault) out.Add(request.encoding_fault->fault).AtMost(request.encoding_fault->ceiling);
  AddInReadingOrder(request.invalid_arguments, out);
}

void ArgumentsAreRead(const ConverterRequest& request, Reporter& out) {
  AddInReadingOrder(request.ignored_arguments, out);
}

void LinkedFilesAreReadable(const ConverterRequest& request, Reporter& out) {
  for (const Fault& fault : request.unreadable_bindings) out.Add(fault);
  for (const Fault& fault : request.unreadable_sources) {
    out.Add(fault).AtMost(Severity::kWarning).Help("fetch or repair the model");
  }
  for (const ShellWord& name : request.outside_flagfiles) {
    out.Add(name.place(), name.text(), "'{}' lies outside the checked folder, so its flags were not checked",
            name.text())
        .AtMost(Severity::kWarning)
        .Help("check a folder that holds both files");
  }
}

constexpr Rule kFlagsCommandRules[] = {
    {
        .id = "flags/cmdline-invalid",
        .summary = "The converter refuses this command.",
        .details =
            "A `tflite_convert` command lacks `--output_file` or a model, names two models, uses `--graph_def_file` "
            "without both array lists, or without `--enable_v1_converter` where nothing pins TensorFlow 1, abbreviates "
            "a flag ambiguously, gives a flag no value or a wrong one, or uses a flag that only the native `toco` has. "
            "Shapes must be non-negative integers, one for each input; names must not end in `:0`. (A graph with ops "
            "that TensorFlow lacks is exempt from both, and needs `--input_shapes`.) A quantized inference type needs "
            "one mean and one deviation for each input, and with `--inference_type` the means must be integers. For "
            "native `toco`, lists must have one item for each input, and `--rnn_states` and `--model_checks` must be "
            "well-formed. Nothing is called missing where a shell variable could supply it. Also reported is what "
            "keeps the call from the converter: an unclosed quote, substitution or here-document in or before it, a "
            "`--flagfile` that cannot be read, UTF-16, and CR LF line ends, which are a warning unless they cut the "
            "call short.",
        .help = "correct the argument",
        .check = Each<CommandIsAccepted>,
    },
    {
        .id = "flags/cmdline-ignored",
        .severity = Severity::kWarning,
        .summary = "The converter silently ignores an argument.",
        .details = "`tflite_convert` passes over whatever it does not know: a misspelt flag, a typographic dash, a "
                   "stray word, a flag of native `toco`, or a 1.x flag without `--enable_v1_converter`. Of a "
                   "repeated flag only the last value counts. Means and deviations count only if an inference type "
                   "is quantized, and `--quantize_to_float16` only beside `--post_training_quantize`. The "
                   "conversion succeeds, but not as it was asked for.",
        .help = "correct the argument, or remove it",
        .check = Each<ArgumentsAreRead>,
    },
    {
        .id = "flags/unreadable-conversion",
        .summary = "A file that the flags are tied to cannot be read, so they were not compared with it.",
        .details = "The `model` or `output` of an entry of `conversions` is missing, damaged, or not of the kind "
                   "that the flags convert. A damaged model that the flags name themselves is a warning. A model "
                   "that a command names and that is not there is not reported, since the script may make or "
                   "download it. A file of flags that lies outside the checked folder is not read, which is a "
                   "warning too.",
        .help = "correct the entry of `conversions` in the config, or make the file before linting",
        .check = Each<LinkedFilesAreReadable>,
    },
};

}  // namespace

RuleTable FlagsCommandRules() { return kFlagsCommandRules; }

}  // namespace modellint
