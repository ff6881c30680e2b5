#include "formats/tflite/tflite_model.h"

#include "engine/rule.h"
#include "rules/tflite/flags_mismatch.h"
#include "rules/tflite/interpreter.h"

namespace modellint {
namespace {

void TfliteIsWellFormed(const Model& model, Reporter& out) {
  for (const Fault& fault : model.Derived<TfliteReading>().malformations) out.Add(fault);
  for (const Fault& fault : model.Derived<TfliteReading>().loose_ends) out.Add(fault).AtMost(Severity::kWarning);
}

void TfliteHasOperators(const TfliteModel& model, Reporter& out) {
  if (!model.subgraphs[0].operators.empty()) return;
  out.Add(InFile(model.path).Field("subgraphs", 0), "operators",
          "the main subgraph has no operators, so the model computes nothing");
}

constexpr Rule kTfliteRules[] = {
    {
        .id = "tflite/malformed",
        .summary = "A `.tflite` file is no valid TFLite model.",
        .details = "Bytes 4 to 7 are not `TFL3`; an offset leaves the file; the schema version is not 3; there is "
                   "no subgraph; an index of a tensor, buffer, subgraph or operator code is out of range (an "
                   "operator input may be -1); or a dense constant has fewer bytes than its shape needs. Buffers "
                   "stored after the flatbuffer, as in very large models, are valid. The interpreter refuses such a "
                   "file, and a bad output index aborts the whole process. It overlooks a bad index of metadata or "
                   "of an intermediate tensor, which is a warning.",
        .help = "copy or convert the model again",
        .check = TfliteIsWellFormed,
        .reports_unreadable = true,
    },
    {
        .id = "tflite/quantization",
        .summary = "A tensor's quantization parameters cannot be used.",
        .details = "A scale is not finite and positive; a zero point does not fit the tensor's type; the two lists "
                   "differ in length; `quantized_dimension` is outside the shape; or there are several scales, but "
                   "not one for each channel. The interpreter refuses bad lengths when it loads the model. A bad "
                   "value is an error in an input or output, or where a kernel or the default delegate refuses it, "
                   "and otherwise a warning. With 16-bit activations a constant may have the scale 0, which the "
                   "converter writes for a channel of zeros.",
        .help = "convert again, and check the input statistics or the representative data",
        .check = ReportRefusals<TfliteDefect::kParameters>,
    },
    {
        .id = "tflite/no-operators",
        .severity = Severity::kWarning,
        .summary = "The model computes nothing.",
        .details = "Its first subgraph has no operators. The converter writes such a model when it is given no "
                   "outputs or an input with a dimension of 0, and the interpreter runs it without complaint.",
        .help = "check the outputs and input shapes of the conversion",
        .check = Each<TfliteHasOperators>,
    },
    {
        .id = "tflite/flags-mismatch",
        .severity = Severity::kWarning,
        .summary = "A converted model is not what its flags describe.",
        .details = "The `output` in the config's `conversions` has other inputs or outputs than the flags of a "
                   "graph conversion, in number, name or order; an input has another shape; or a quantized input's "
                   "scale is off 1/deviation by more than 0.01%, or its zero point off the mean by more than 0.5. "
                   "Nothing else compares the two: the file is stale.",
        .help = "convert the model again with these flags",
        .check = Each<ConvertedFileFitsFlags>,
    },
};

}  // namespace

RuleTable TfliteRules() { return kTfliteRules; }

}  // namespace modellint
