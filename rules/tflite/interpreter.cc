#include "rules/tflite/interpreter.h"

#include <map>
#include <memory>
#include <string>

#include <re2/re2.h>

#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

constexpr Rule kTfliteInterpreterRules[] = {
    {
        .id = "tflite/declaration",
        .summary = "The interpreter cannot set up a tensor as it is declared.",
        .details = "A tensor that is marked as a variable has constant data, or is a string or a handle; a shape "
                   "has a negative size; a sparse constant lacks its lists; a buffer holds an empty list of bytes; "
                   "or the model has no list of buffers or tensors. The interpreter does not load such a file.",
        .help = "convert again; a tool that rewrote the file may have damaged it",
        .check = ReportRefusals<TfliteDefect::kDeclaration>,
    },
    {
        .id = "tflite/data-flow",
        .summary = "An operator reads a tensor that has no value, or writes one that it must not.",
        .details =
            "Errors: a tensor that is read, or is an output, has no data and no producer; an operator writes to a "
            "constant, or an input is one; a recurrent layer's state is no variable. Warnings, since the plain kernels "
            "go on with wrong values: a tensor is read before its producer runs, depends on itself, has two producers, "
            "or is an input or a variable and has one. The inputs of custom ops are exempt.",
        .help = "convert again; a tool that edits the graph must keep its operators complete and in order",
        .check = ReportRefusals<TfliteDefect::kDataFlow>,
    },
    {
        .id = "tflite/unused-result",
        .severity = Severity::kWarning,
        .summary = "Nothing reads the result of an operator that XNNPACK takes.",
        .details = "It is no output of the subgraph either. The plain kernels waste time on it, and XNNPACK, the "
                   "default delegate, often ends the process when tensors are allocated.",
        .help = "remove the operator, or make its result an output",
        .check = ReportRefusals<TfliteDefect::kUnusedResult>,
    },
    {
        .id = "tflite/unassigned-variable",
        .summary = "The model reads a variable or table that nothing has given a value.",
        .details = "No `ASSIGN_VARIABLE` or `HASHTABLE_IMPORT` for it runs before the read: not in `CALL_ONCE`, not "
                   "earlier in the same signature, and not in another signature. The model loads, and fails when it "
                   "is invoked. The converter writes such a file, without any weights, for a Keras 3 model inside a "
                   "`tf.Module`.",
        .help = "save a Keras 3 model with model.export() and convert that; give any other variable an initial value",
        .check = ReportRefusals<TfliteDefect::kUnassignedVariable>,
    },
    {
        .id = "tflite/control-flow",
        .summary = "An operator does not fit the subgraph that it runs.",
        .details =
            "For `IF`, `WHILE`, `CALL_ONCE`, `STABLEHLO_COMPOSITE` and `STABLEHLO_CASE`: the subgraph does not "
            "exist, or is the caller's own; the counts of inputs or outputs differ; a loop's condition is not one "
            "bool; or a value changes its type on the way.",
        .help = "convert again",
        .check = ReportRefusals<TfliteDefect::kControlFlow>,
    },
    {
        .id = "tflite/signature",
        .summary = "A signature cannot be run, or names the wrong tensor.",
        .details = "Errors: it lacks its key or one of its lists; an input is a constant or a handle; a tensor that it "
                   "names never gets a value. A warning: it names another tensor than an input or output of its "
                   "subgraph, so that a signature runner feeds or fetches the wrong one; or it leaves an input out.",
        .help = "convert again; a tool that renumbers tensors must update the signatures too",
        .check = ReportRefusals<TfliteDefect::kSignature>,
    },
    {
        .id = "tflite/operator-arity",
        .summary = "A builtin operator has the wrong number of inputs or outputs.",
        .details = "Its kernel takes more or fewer; an input that it needs is left out as -1; or an option such as "
                   "`values_count` disagrees with the lists. The interpreter refuses to allocate tensors, or crashes.",
        .help = "convert again; if a tool wrote the operator, check its code and its lists of tensors",
        .check = ReportRefusals<TfliteDefect::kArity>,
    },
    {
        .id = "tflite/operator-type",
        .summary = "A builtin operator has no kernel for the types of its tensors.",
        .details = "The kernel of TFLite 2.19.1 does not take the type, or this mix of types. The converter does write "
                   "such models, for one with 16-bit activations, and many fail only when they are invoked. Where no "
                   "kernel checks a type, and reads the bytes as another, it is a warning.",
        .help = "cast to a type that the kernel takes, or leave the operator out of the quantization",
        .check = ReportRefusals<TfliteDefect::kType>,
    },
    {
        .id = "tflite/operator-option",
        .summary = "A builtin operator has an option or a constant that its kernel cannot use.",
        .details = "Such as a stride, dilation or block size that is not positive, an unknown type or format, a fused "
                   "activation that the kernel lacks, or a division by zero. Options that are missing, or belong to "
                   "another operator, count as zeros.",
        .help = "convert again; if a tool wrote the operator, give it its options",
        .check = ReportRefusals<TfliteDefect::kOption>,
    },
    {
        .id = "tflite/operator-shape",
        .summary = "The shapes of a builtin operator's inputs do not fit.",
        .details = "Ranks, sizes, axes or indices contradict each other. Shapes are worked out from the model's inputs "
                   "and constants, as the kernels do, so a stale shape that the file records for another tensor does "
                   "not count. What depends on the values of inputs, or on a custom op, is not checked.",
        .help =
            "convert again for the input shape that you need; editing the shape in the file does not change the rest",
        .check = ReportRefusals<TfliteDefect::kShape>,
    },
    {
        .id = "tflite/free-size",
        .severity = Severity::kWarning,
        .summary = "The model does not run with the sizes that it stores for its free dimensions.",
        .details = "The converter stores a size of `None` as 1. Here an operator needs another, so tensors cannot be "
                   "allocated until the app has resized the input.",
        .help = "convert with a fixed input shape, or resize the input before allocating tensors",
        .check = ReportRefusals<TfliteDefect::kFreeSize>,
    },
    {
        .id = "tflite/operator-quantization",
        .summary = "A builtin operator's kernel cannot work with the scales or zero points of its tensors.",
        .details = "An input or weights have none; a zero point is not 0 for int16, int8 weights or a bias; `SOFTMAX`, "
                   "`LOGISTIC` or the like lacks its fixed output scale; an operator that cannot rescale would have "
                   "to; or the scales lie too far apart. Where only XNNPACK or only the plain kernel refuses, it is a "
                   "warning.",
        .help = "convert again; a tool that quantizes must follow TFLite's 8-bit quantization specification",
        .check = ReportRefusals<TfliteDefect::kQuantization>,
    },
};

// A converter's mistake shows in each layer, in messages that differ only by their names and numbers.
std::string WordingOf(std::string message) {
  static const RE2 particulars(R"('[^']*'|\[[^\]]*\]|\b\d[\d.e+-]*)", RE2::Latin1);
  RE2::GlobalReplace(&message, particulars, "");
  return message;
}

}  // namespace

void ReportRefusalsOf(TfliteDefect defect, const Model& model, Reporter& out) {
  std::map<std::string, std::shared_ptr<const SharedCause>> causes;
  for (const TfliteRefusal& refusal : model.Derived<TfliteVerdict>().refusals) {
    if (refusal.defect != defect) continue;
    std::shared_ptr<const SharedCause>& cause = causes[WordingOf(refusal.fault.message)];
    if (!cause) {
      cause = CauseIn(model, {.things = "faults",
                              .of = "of ",
                              .after = " are like this one: " + refusal.fault.message,
                              .least = kManyFaults});
    }
    out.Add(refusal.fault).AtMost(refusal.severity).Because(cause);
  }
}

RuleTable TfliteInterpreterRules() { return kTfliteInterpreterRules; }

}  // namespace modellint
