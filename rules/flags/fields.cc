#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include <google/protobuf/unknown_field_set.h>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/converter/bound_graph.h"
#include "formats/converter/request.h"
#include "model/protobuf/protobuf_compat.h"

namespace modellint {
namespace {

std::string DescribeUnknownFlagsField(const google::protobuf::Descriptor& type,
                                      const google::protobuf::UnknownField& field) {
  static constexpr auto kRemoved = std::to_array<std::pair<int, std::string_view>>({
      {3, "input_depth"},
      {4, "input_width"},
      {5, "input_height"},
      {6, "batch"},
      {7, "mean_value"},
      {8, "std_value"},
      {11, "input_dims"},
      {13, "input_shape"},
  });
  if (const google::protobuf::FieldDescriptor* known = type.FindFieldByNumber(field.number())) {
    if (known->enum_type() == nullptr || field.type() != google::protobuf::UnknownField::TYPE_VARINT) {
      return fmt::format("{} is stored as another type than the schema's", View(known->name()));
    }
    return fmt::format("{} is {}, which is no {}", View(known->name()), static_cast<int64_t>(field.varint()),
                       View(known->enum_type()->name()));
  }
  const auto* removed = std::ranges::find(kRemoved, field.number(), &std::pair<int, std::string_view>::first);
  if (&type == tflite::ModelFlags::descriptor() && removed != kRemoved.end()) {
    return fmt::format("field {} ({}) was removed from ModelFlags", field.number(), removed->second);
  }
  return fmt::format("{} has no field {}", View(type.name()), field.number());
}

// The schema is not recursive, so this goes three levels deep at most.
void ReportUnknownFlagsFields(const google::protobuf::Message& message, Reporter& out) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  const google::protobuf::UnknownFieldSet& unknown = reflection.GetUnknownFields(message);
  std::set<int> reported;
  for (int i = 0; i < unknown.field_count(); ++i) {
    const google::protobuf::UnknownField& field = unknown.field(i);
    if (!reported.insert(field.number()).second) continue;
    out.Add(At(message), fmt::format("{}.{}", View(type.name()), field.number()), "{}, so the converter ignores it",
            DescribeUnknownFlagsField(type, field));
  }
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const google::protobuf::FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) ReportUnknownFlagsFields(reflection.GetMessage(message, field), out);
    for (int i = 0; field->is_repeated() && i < reflection.FieldSize(message, field); ++i) {
      ReportUnknownFlagsFields(reflection.GetRepeatedMessage(message, field, i), out);
    }
  }
}

void FlagsFieldsAreKnown(const Model& model, Reporter& out) {
  if (model.As<tflite::ModelFlags>() == nullptr && model.As<tflite::ArraysExtraInfo>() == nullptr) return;
  ReportUnknownFlagsFields(model.document()->root(), out);
}

void RnnStatesAreSound(const ConverterRequest& request, Reporter& out) {
  const std::vector<std::string> defects = RnnStateDefects(request.flags());
  for (size_t i = 0; i < defects.size(); ++i) {
    if (defects[i].empty()) continue;
    const tflite::RnnState& state = request.flags().rnn_states(static_cast<int>(i));
    const std::string& name = state.state_array();
    out.Add(request.Where(state), name.empty() ? state.back_edge_source_array() : name, "{} {}",
            name.empty() ? "an RNN state" : fmt::format("RNN state '{}'", name), defects[i]);
  }
}

void ImportModeIsComplete(const ConverterRequest& request, Reporter& out) {
  if (request.is_command()) return;
  const tflite::ModelFlags& flags = request.flags();
  if (request.path == ImportPath::kHlo && flags.hlo_file_type() == tflite::ModelFlags::UNKNOWN) {
    out.Add(request.Where(flags, "use_hlo_import"), "hlo_file_type",
            "use_hlo_import is set, but hlo_file_type does not say what to read")
        .Help("add `hlo_file_type: HLO_PROTO`");
  }
  if (request.path == ImportPath::kHlo && flags.has_saved_model_dir()) {
    out.Add(request.Where(flags, "saved_model_dir"), "saved_model_dir",
            "use_hlo_import cannot be combined with saved_model_dir, not even an empty one")
        .Help("remove one of the two");
  }
  if (request.path != ImportPath::kSavedModel) return;
  if (flags.saved_model_version() != 1 && flags.saved_model_version() != 2) {
    const bool given = flags.has_saved_model_version();
    out.Add(request.Where(flags, given ? "saved_model_version" : "saved_model_dir"), "saved_model_version",
            "saved_model_version is {}, but a SavedModel import needs 1 or 2",
            given ? std::to_string(flags.saved_model_version()) : "not set")
        .Help("write `saved_model_version: 1`, also for TensorFlow 2 models");
  }
  if (flags.saved_model_exported_names().empty()) {
    out.Add(request.Where(flags, "saved_model_dir"), "saved_model_exported_names",
            "saved_model_exported_names is empty, but a SavedModel import needs at least one signature key")
        .Help("add `saved_model_exported_names: \"serving_default\"`, or another key");
  }
}

void ReportSavedModelFields(const ConverterRequest& request, Reporter& out) {
  const tflite::ModelFlags& flags = request.flags();
  if (!request.knows_model) return;
  std::vector<std::string_view> names;
  if (flags.saved_model_version() != 0) names.emplace_back("saved_model_version");
  if (!flags.saved_model_tags().empty()) names.emplace_back("saved_model_tags");
  if (!flags.saved_model_exported_names().empty()) names.emplace_back("saved_model_exported_names");
  if (names.empty()) return;
  const Place place = request.Where(flags, names[0], names[0] == "saved_model_version" ? -1 : 0);
  if (request.is_command()) {
    out.Add(place, names[0], "{} is ignored without --saved_model_dir",
            names[0] == "saved_model_tags" ? "--saved_model_tag_set" : "--saved_model_signature_key");
  } else {
    out.Add(place, names[0], "{} {} ignored without a saved_model_dir", QuotedList(names),
            names.size() == 1 ? "is" : "are");
  }
}

void ReportFieldsThatHloIgnores(const ConverterRequest& request, Reporter& out) {
  const tflite::ModelFlags& flags = request.flags();
  if (!flags.output_arrays().empty()) {
    out.Add(request.Where(flags, "output_arrays", 0), "output_arrays", "output_arrays is ignored when HLO is imported");
  }
  for (const tflite::InputArray& input : flags.input_arrays()) {
    const bool typed = input.data_type() != tflite::IO_DATA_TYPE_UNKNOWN;
    if (!input.has_shape() && !typed) continue;
    const std::string_view field = input.has_shape() ? "shape" : "data_type";
    out.Add(request.Where(input, field), input.name(), "the {} of input '{}' is ignored when HLO is imported", field,
            input.name());
  }
}

void ReportChangesToSignature(const BoundGraph& bound, Reporter& out) {
  const ConverterRequest& request = bound.request;
  if (request.path != ImportPath::kSavedModel || bound.signature == nullptr || !bound.saved_model_faults.empty())
    return;
  std::unordered_map<std::string_view, const tensorflow::TensorInfo*> tensors;
  for (const auto& entry : bound.signature->inputs()) tensors.emplace(entry.value().name(), &entry.value());
  for (const tflite::InputArray& input : request.flags().input_arrays()) {
    const auto found = tensors.find(input.name());
    if (found == tensors.end()) continue;
    const Shape shape(found->second->tensor_shape());
    const DataType dtype = found->second->dtype();
    if (input.has_shape() && ShapeDefect(input.shape()).empty() && GivenShape(input.shape()) != shape) {
      out.Add(request.Where(input, "shape"), input.name(),
              "the shape {} of input '{}' is ignored: it keeps the signature's {}",
              GivenShape(input.shape()).ToString(), input.name(), shape.ToString())
          .Help("export the SavedModel with the shape that you need");
    } else if (input.data_type() != tflite::IO_DATA_TYPE_UNKNOWN && !IsOfType(dtype, input.data_type())) {
      out.Add(request.Where(input, "data_type"), input.name(),
              "the type {} of input '{}' is ignored: it keeps the signature's {}",
              tflite::IODataType_Name(input.data_type()), input.name(), TypeName(dtype));
    }
  }
}

void FieldsFitImportPath(const Model& model, Reporter& out) {
  for (const ConverterRequest& request : ConverterRequest::AllIn(model)) {
    const tflite::ModelFlags& flags = request.flags();
    const bool hlo = request.path == ImportPath::kHlo;
    if (!request.reads_saved_model && !(hlo && flags.has_saved_model_dir())) ReportSavedModelFields(request, out);
    if (!hlo && flags.hlo_file_type() != tflite::ModelFlags::UNKNOWN) {
      out.Add(request.Where(flags, "hlo_file_type"), "hlo_file_type",
              "hlo_file_type is ignored without use_hlo_import");
    }
    if (hlo) ReportFieldsThatHloIgnores(request, out);
    if (request.path != ImportPath::kGraph && !flags.control_output_arrays().empty()) {
      out.Add(request.Where(flags, "control_output_arrays", 0), "control_output_arrays",
              "control_output_arrays is ignored when {} is imported", hlo ? "HLO" : "a SavedModel");
    }
  }
  for (const BoundGraph& bound : BoundGraph::AllIn(model)) ReportChangesToSignature(bound, out);
}

void FlagsAreCurrent(const ConverterRequest& request, Reporter& out) {
  const tflite::ModelFlags& flags = request.flags();
  if (request.dialect() == Dialect::kToco) {
    out.Add(request.command(), "toco", "these are flags of the native toco program, which TensorFlow 2 no longer ships")
        .Help("move to tflite_convert, or turn this rule off if you build toco yourself");
    return;
  }
  if (!request.pinned_to_1x_by.empty()) {
    out.Add(request.command(), "tflite_convert", "this command is for TensorFlow 1, which '{}' pins",
            request.pinned_to_1x_by)
        .Help("add --enable_v1_converter when you move to TensorFlow 2");
  }
  const auto fields = std::to_array<std::tuple<std::string_view, int, bool>>({
      {"rnn_states", 0, !flags.rnn_states().empty()},
      {"model_checks", 0, !flags.model_checks().empty()},
      {"arrays_extra_info", -1, !flags.arrays_extra_info().entries().empty()},
      {"variable_batch", -1, flags.variable_batch()},
      {"allow_nonexistent_arrays", -1, flags.allow_nonexistent_arrays()},
      {"change_concat_input_ranges", -1, flags.has_change_concat_input_ranges() && flags.change_concat_input_ranges()},
  });
  for (const auto& [name, index, used] : fields) {
    if (!used) continue;
    Finding& finding = out.Add(request.Where(flags, name, index), name,
                               "today's converter ignores {}; only native toco reads it", name);
    if (name == "model_checks")
      finding.Help("modellint runs the checks if the config's `conversions` names the output");
  }
}

constexpr Rule kFlagsFieldRules[] = {
    {
        .id = "flags/obsolete-field",
        .severity = Severity::kWarning,
        .summary = "Binary flags hold a field or an enum value that the schema lacks.",
        .details =
            "The converter ignores it. The message names the field if it is one that ModelFlags once had, such as "
            "`batch`.",
        .help = "write the flags again with the current schema; shapes and statistics now belong to each entry of "
                "input_arrays",
        .check = FlagsFieldsAreKnown,
    },
    {
        .id = "flags/rnn-state",
        .summary = "An entry of `rnn_states` is incomplete or contradictory.",
        .details = "It lacks `state_array` or `back_edge_source_array`, its `size` is not positive, its `num_dims` "
                   "is outside 0 to 4, or an earlier state has the same `state_array`. Today's converter ignores "
                   "states; native `toco` aborts where it uses such a value.",
        .help = "give each state its own state_array, a back_edge_source_array and a positive size",
        .check = Each<RnnStatesAreSound>,
    },
    {
        .id = "flags/import-mode",
        .summary = "The flags choose a kind of input but do not say all that it needs.",
        .details =
            "`use_hlo_import` needs an `hlo_file_type` and excludes `saved_model_dir`. A `saved_model_dir` needs a "
            "`saved_model_version` of 1 or 2 and at least one exported name. The converter refuses anything else.",
        .help = "complete the fields of one import mode",
        .check = Each<ImportModeIsComplete>,
    },
    {
        .id = "flags/ignored-field",
        .severity = Severity::kWarning,
        .summary = "A field is set that this kind of input does not use.",
        .details = "Tags, exported names and a version count only for a SavedModel, and `hlo_file_type` only for "
                   "HLO. HLO ignores outputs, shapes and types. A SavedModel ignores control outputs, and keeps its "
                   "signature's shapes and types. The converter writes the same bytes as without the field.",
        .help = "remove it, or choose the kind of input that it belongs to",
        .check = FieldsFitImportPath,
    },
    {
        .id = "flags/legacy-only",
        .severity = Severity::kNote,
        .summary = "The flags use something that only a converter of TensorFlow 1 reads.",
        .details = "Today's converter ignores `rnn_states`, `model_checks`, `arrays_extra_info`, `variable_batch`, "
                   "`allow_nonexistent_arrays` and `change_concat_input_ranges`. A command with `--input_file` is "
                   "for native `toco` as a whole. A `tflite_convert` command that works only because TensorFlow 1 "
                   "is pinned gets this note too.",
        .help = "remove it, unless you convert with native toco",
        .check = Each<FlagsAreCurrent>,
    },
};

}  // namespace

RuleTable FlagsFieldRules() { return kFlagsFieldRules; }

}  // namespace modellint
