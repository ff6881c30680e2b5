#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <unordered_set>
#include <utility>

#include "engine/rule.h"
#include "formats/converter/bound_graph.h"
#include "formats/converter/request.h"

namespace modellint {
namespace {

std::string DescribeFlagsInput(const tflite::InputArray& input) {
  return input.name().empty() ? "an input" : fmt::format("input '{}'", input.name());
}

void FlagsHaveOutputs(const ConverterRequest& request, Reporter& out) {
  const tflite::ModelFlags& flags = request.flags();
  if (request.path != ImportPath::kGraph || request.reads_saved_model || !request.knows_outputs) return;
  if (!flags.output_arrays().empty() || !flags.control_output_arrays().empty()) return;
  out.Add(request.Where(flags, request.is_command() ? "output_arrays" : ""), "output_arrays",
          "the flags name no output, so {}",
          request.is_command() ? "there is nothing to convert" : "the converted model has no operators");
}

template <ListedArray::Defect kDefect>
void ArraysLackDefect(const ConverterRequest& request, Reporter& out) {
  for (const ListedArray& array : request.arrays) {
    if (array.defect == kDefect) out.Add({array.place, std::string(array.name), array.message});
  }
}

void FlagsShapesAreValid(const ConverterRequest& request, Reporter& out) {
  for (const tflite::InputArray& input : request.flags().input_arrays()) {
    const std::string defect = ShapeDefect(input.shape());
    if (defect.empty()) continue;
    out.Add(request.Where(input, "shape"), input.name(), "the shape of {} {}", DescribeFlagsInput(input), defect);
  }
  for (const auto& entry : request.extra_info().entries()) {
    const std::string defect = ShapeDefect(entry.shape());
    const std::string& name = entry.name().empty() ? entry.name_regexp() : entry.name();
    if (!defect.empty()) out.Add(request.Where(entry, "shape"), name, "the shape of extra info '{}' {}", name, defect);
  }
}

// Whether the Placeholder is just as degenerate as the input, or contradicts it, which another rule reports.
bool PlaceholderExplainsShape(const BoundGraph& bound, const BoundGraph::Array& array) {
  const Node* placeholder = BoundGraph::PlaceholderOf(array);
  const Node* node = array.source.node;
  if (placeholder == nullptr && (node == nullptr || node->op() != "PlaceholderWithDefault")) return false;
  const tflite::InputArray& input = *array.listed->input;
  const Shape own = node->ShapeAttr("shape");
  if (!input.has_shape()) return own.IsScalar();
  if (bound.HasShapeMismatch(array)) return true;
  return std::ranges::equal(input.shape().dims(), own.dims(),
                            [](int64_t given, int64_t size) { return given != 0 || size == 0; });
}

void InputShapesAreMeant(const Model& model, Reporter& out) {
  std::unordered_set<const ListedArray*> explained;
  for (const BoundGraph& bound : BoundGraph::AllIn(model)) {
    for (const BoundGraph::Array& array : bound.arrays) {
      if (array.listed->input != nullptr && PlaceholderExplainsShape(bound, array)) explained.insert(array.listed);
    }
  }
  for (const ConverterRequest& request : ConverterRequest::AllIn(model)) {
    if (request.is_command() || request.path != ImportPath::kGraph) continue;
    for (const ListedArray& array : request.arrays) {
      if (array.input == nullptr || array.is_broken() || explained.contains(&array)) continue;
      const tflite::InputArrayShape& shape = array.input->shape();
      if (!array.input->has_shape()) {
        out.Add(request.Where(*array.input), array.name, "{} has no shape, so the converter makes it a scalar",
                array.Describe())
            .Help("give its shape, or write `shape {{}}` if it is a scalar");
      } else if (ShapeDefect(shape).empty() && std::ranges::find(shape.dims(), 0) != shape.dims().end()) {
        out.Add(request.Where(*array.input, "shape"), array.name, "{} has the shape {}, so it holds no elements",
                array.Describe(), GivenShape(shape).ToString());
      }
    }
  }
}

void StatisticsAreValid(const ConverterRequest& request, Reporter& out) {
  for (const tflite::InputArray& input : request.flags().input_arrays()) {
    if (HasValidStatistics(input)) continue;
    if (!std::isfinite(input.mean_value())) {
      out.Add(request.Where(input, "mean_value"), input.name(),
              "the mean of {} is {}, which gives no usable zero point or scale", DescribeFlagsInput(input),
              input.mean_value());
      continue;
    }
    out.Add(request.Where(input, "std_value"), input.name(), "the standard deviation of {} is {}, which {}",
            DescribeFlagsInput(input), input.std_value(),
            input.std_value() == 0 ? "crashes a quantizing conversion" : "gives no usable scale");
  }
}

std::pair<float, float> ZeroPointRange(DataType type) {
  if (type == tensorflow::DT_INT8) return {INT8_MIN, INT8_MAX};
  return {type == tensorflow::DT_UINT8 ? 0 : INT8_MIN, UINT8_MAX};
}

void StatisticsAreUsed(const ConverterRequest& request, Reporter& out) {
  const auto [lowest, highest] = ZeroPointRange(request.quantized_type);
  for (const tflite::InputArray& input : request.flags().input_arrays()) {
    if (!HasValidStatistics(input)) continue;
    const std::string& type = tflite::IODataType_Name(input.data_type());
    if (input.has_mean_value() != input.has_std_value()) {
      const auto [given, lacking] =
          input.has_mean_value() ? std::pair("mean_value", "std_value") : std::pair("std_value", "mean_value");
      out.Add(request.Where(input, given), input.name(), "{} has a {} but no {}, so {}", DescribeFlagsInput(input),
              given, lacking,
              request.dialect() == Dialect::kToco ? "toco takes its default" : "the converter uses neither");
    } else if (input.mean_value() < lowest || input.mean_value() > highest) {
      out.Add(request.Where(input, "mean_value"), input.name(),
              "the mean of {} is {}, so its zero point is clamped to the range {} to {}", DescribeFlagsInput(input),
              input.mean_value(), lowest, highest)
          .Help("give the quantized value that stands for the real number 0");
    } else if (!input.has_mean_value() && type.starts_with("QUANTIZED_")) {
      out.Add(request.Where(input, "data_type"), input.name(),
              "{} is {}, but no mean_value and std_value say what its values stand for", DescribeFlagsInput(input),
              type);
    }
  }
}

constexpr Rule kFlagsArrayRules[] = {
    {
        .id = "flags/no-outputs",
        .summary = "The flags convert a graph but name no output.",
        .details = "Both `output_arrays` and `control_output_arrays` are empty, and neither a SavedModel nor HLO is "
                   "imported. The converter accepts this and writes a model without operators; native `toco` "
                   "aborts.",
        .help = "list the tensors that the model is to compute in output_arrays",
        .check = Each<FlagsHaveOutputs>,
    },
    {
        .id = "flags/array-name",
        .summary = "An input or output has a name that no tensor can have.",
        .details = "The name is empty; holds a blank, comma, quote or `^`; starts with `:`; or has anything but "
                   "digits after a `:`. A control output is a node, so it takes no `:` at all. The converter skips "
                   "an empty name, aborts on `^`, and refuses the rest. In a flagfile with one argument a line, "
                   "quotes are part of the value.",
        .help = "write the name as `node` or `node:port`",
        .check = Each<ArraysLackDefect<ListedArray::Defect::kMalformed>>,
    },
    {
        .id = "flags/nonascii-name",
        .summary = "An input or output name holds a character outside printable ASCII.",
        .details = "Such a character is often invisible and comes from pasting. The converter refuses the name with "
                   "a message in which it looks right. `allow_nonascii_arrays` turns this rule off.",
        .help = "type the name again instead of pasting it",
        .check = Each<ArraysLackDefect<ListedArray::Defect::kNonAscii>>,
    },
    {
        .id = "flags/duplicate-input",
        .summary = "An input or a control output is listed twice.",
        .details =
            "`x` and `x:0` are one name. The converter refuses this for a graph; for HLO it writes two inputs of "
            "one name.",
        .help = "list each name once",
        .check = Each<ArraysLackDefect<ListedArray::Defect::kDuplicate>>,
    },
    {
        .id = "flags/redundant-output",
        .severity = Severity::kWarning,
        .summary = "An output is listed twice, or is also an input.",
        .details = "The converter accepts both, though another tensor was most likely meant. Native `toco` aborts "
                   "on an output that is an input.",
        .help = "remove the output, or name the tensor that was meant",
        .check = Each<ArraysLackDefect<ListedArray::Defect::kRedundant>>,
    },
    {
        .id = "flags/shape-invalid",
        .summary = "A shape in the flags is no valid shape.",
        .details = "The shape of an input or of an extra-info entry has a dimension below -1 or 2^63 or more "
                   "elements, which the converter refuses; or it has `unknown_rank` beside `dims`, which it then "
                   "silently drops.",
        .help = "give each dimension as a size or -1, or give unknown_rank alone",
        .check = Each<FlagsShapesAreValid>,
    },
    {
        .id = "flags/shape-degenerate",
        .severity = Severity::kWarning,
        .summary = "An input of a graph becomes a scalar or an empty tensor.",
        .details = "A ModelFlags message replaces each input's shape, so an input without `shape` becomes a scalar, "
                   "whatever the graph says. A dimension of 0 is a size, not a wildcard, and can drop every "
                   "operator. The rule is silent if the graph's Placeholder is itself a scalar or has that 0.",
        .help = "write -1 for a dynamic dimension",
        .check = InputShapesAreMeant,
    },
    {
        .id = "flags/stats-invalid",
        .summary = "An input's mean or standard deviation cannot be used.",
        .details = "`std_value` is 0, negative or not finite, or `mean_value` is not finite. When quantizing, a "
                   "deviation of 0 crashes the converter, a negative or infinite one gives a scale of about 4e-9, "
                   "and a NaN mean a NaN scale.",
        .help = "give a finite mean and a positive deviation, where real = (quantized - mean) / deviation",
        .check = Each<StatisticsAreValid>,
    },
    {
        .id = "flags/stats-suspect",
        .severity = Severity::kWarning,
        .summary = "An input's mean and standard deviation will not be used as given.",
        .details = "Only one of `mean_value` and `std_value` is given, so the converter drops it; or the mean, "
                   "which becomes the zero point, is outside -128 to 255 (in a command, outside the type asked for) "
                   "and is clamped; or the `data_type` is quantized and neither is given.",
        .help = "give both the mean and the deviation, where real = (quantized - mean) / deviation",
        .check = Each<StatisticsAreUsed>,
    },
};

}  // namespace

RuleTable FlagsArrayRules() { return kFlagsArrayRules; }

}  // namespace modellint
