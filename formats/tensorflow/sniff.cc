#include "formats/tensorflow/sniff.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>

#include "base/nearest.h"
#include "base/text.h"
#include "base/unicode.h"
#include "model/protobuf/message_types.h"
#include "model/protobuf/protobuf_compat.h"
#include "model/protobuf/text_fields.h"
#include "model/protobuf/wire.h"

namespace modellint {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

// Evidence is a choice (`|`) of sets of marks that must all be seen. A mark is `Message.field`; in binary,
// `Message.field:0` also wants a tensor's name as the value, and `=NoOp` the op that has no attrs.
struct SniffCandidate {
  std::string_view type;
  std::string_view binary_evidence;
  std::string_view text_evidence;
};

constexpr auto kSniffCandidates = std::to_array<SniffCandidate>({
    {"GraphDef",
     "NodeDef.name NodeDef.op AttrEntry.value|NodeDef.name NodeDef.op=NoOp|NodeDef.name NodeDef.op VersionDef.producer|"
     "FunctionDef.signature OpDef.name ArgDef.type",
     "NodeDef.op|GraphDef.library FunctionDef.signature|GraphDef.versions VersionDef.producer"},
    {"MetaGraphDef", "NodeDef.name NodeDef.op AttrEntry.value|MetaInfoDef.stripped_op_list OpDef.name AttrDef.type",
     "MetaGraphDef.meta_info_def|MetaGraphDef.graph_def NodeDef.op"},
    {"SavedModel", "NodeDef.name NodeDef.op AttrEntry.value|MetaInfoDef.stripped_op_list OpDef.name AttrDef.type",
     "SavedModel.saved_model_schema_version|SavedModel.meta_graphs"},
    {"FunctionDefLibrary", "FunctionDef.signature OpDef.name ArgDef.name FunctionDef.ret",
     "FunctionDef.signature OpDef.name|GradientDef.gradient_func"},
    {"FunctionDef", "FunctionDef.signature OpDef.name ArgDef.name FunctionDef.ret",
     "FunctionDef.signature FunctionDef.node_def|FunctionDef.signature OpDef.input_arg"},
    {"ModelFlags",
     "InputArray.name InputArrayShape.dims ModelFlags.output_arrays|"
     "InputArray.name ModelFlags.output_arrays ModelFlags.change_concat_input_ranges|"
     "ModelFlags.saved_model_dir ModelFlags.saved_model_version|ModelFlags.use_hlo_import ModelFlags.hlo_file_type",
     "ModelFlags.input_arrays|ModelFlags.output_arrays|ModelFlags.control_output_arrays|ModelFlags.rnn_states|"
     "ModelFlags.model_checks|ModelFlags.arrays_extra_info|ModelFlags.use_hlo_import|"
     "ModelFlags.saved_model_dir ModelFlags.saved_model_version|ModelFlags.saved_model_exported_names"},
    {"ArraysExtraInfo", "Entry.name Entry.min Entry.max|Entry.name_regexp Entry.min Entry.max",
     "Entry.name_regexp|Entry.constant_float_value|Entry.name Entry.min Entry.max"},
    {"SaverDef", "SaverDef.filename_tensor_name:0 SaverDef.save_tensor_name:0 SaverDef.restore_op_name",
     "SaverDef.filename_tensor_name|SaverDef.save_tensor_name|SaverDef.restore_op_name"},
    {"VariableDef", "VariableDef.variable_name:0 VariableDef.initializer_name VariableDef.snapshot_name:0",
     "VariableDef.initializer_name|VariableDef.snapshot_name|VariableDef.save_slice_info_def|"
     "VariableDef.variable_name VariableDef.synchronization|VariableDef.variable_name VariableDef.is_resource"},
    {"SaveSliceInfoDef", "", "SaveSliceInfoDef.full_shape SaveSliceInfoDef.var_offset"},
});

// People write these by hand, and they have so few fields that one slip would outweigh the rest.
bool IsConverterMessage(const Descriptor& type) { return View(type.file()->package()) == "tflite"; }

const FieldDescriptor* NearestField(const Descriptor& type, std::string_view name) {
  NearestName nearest(name);
  for (int i = 0; i < type.field_count(); ++i) nearest.Consider(View(type.field(i)->name()));
  return nearest.best() ? type.FindFieldByName(*nearest.best()) : nullptr;
}

// How well the first fields of a file fit one type.
class TypeFit {
 public:
  // With `forgives_names`, a misspelt field counts as the one that was meant.
  explicit TypeFit(bool forgives_names) : forgives_names_(forgives_names) {}

  void AddBinary(std::string_view bytes, const Descriptor& type, int depth = 0) {
    std::map<int, int> counts;
    WireFields fields(bytes);
    while (fields.NextEvenIfCut()) {
      if (++counts[fields.number()] > kElementsPerField) continue;
      const std::string_view body = fields.body();
      const FieldDescriptor* field = FieldFor(type, fields.header());
      const bool is_string = field != nullptr && field->type() == FieldDescriptor::TYPE_STRING;
      if (!Add(is_string && !LooksLikeText(body) ? nullptr : field)) continue;
      if (is_string && body == "NoOp") marks_.insert(MarkOf(*field) + "=NoOp");
      if (is_string && body.ends_with(":0")) marks_.insert(MarkOf(*field) + ":0");
      if (field->message_type() != nullptr && depth < kDepth) AddBinary(body, *field->message_type(), depth + 1);
    }
    if (fields.rest().size() >= kMaxWireHeaderBytes) ++misfits_;
  }

  void AddText(std::string_view text, const Descriptor& type, int depth = 0) {
    std::map<std::string_view, int> counts;
    for (const TextField& found : ScanTextFields(text)) {
      if (++counts[found.name] > kElementsPerField) continue;
      const FieldDescriptor* field = type.FindFieldByName(std::string(found.name));
      if (field == nullptr && IsConverterMessage(type)) {
        field = NearestField(type, found.name);
        // At the top it is no evidence by itself, but neither does it speak against the type.
        if (field != nullptr && depth == 0 && !forgives_names_) continue;
      }
      const bool same_form =
          field != nullptr && (found.is_empty_list || found.is_message == (field->message_type() != nullptr));
      if (Add(same_form ? field : nullptr) && found.is_message && depth < kDepth) {
        AddText(found.value, *field->message_type(), depth + 1);
      }
    }
  }

  // A newer writer or a slip of the hand gives a few unknown fields.
  bool MostlyFits() const { return fits_ > 0 && misfits_ * 2 <= fits_; }
  int score() const { return fits_ - 2 * misfits_; }

  bool Shows(std::string_view evidence) const {
    return std::ranges::any_of(Split(evidence, '|'), [&](std::string_view marks) {
      return std::ranges::all_of(Split(marks, ' '), [&](std::string_view mark) { return marks_.contains(mark); });
    });
  }

 private:
  static constexpr int kElementsPerField = 4;
  static constexpr int kDepth = 6;

  static std::string MarkOf(const FieldDescriptor& field) {
    return std::string(View(field.containing_type()->name())).append(".").append(View(field.name()));
  }

  bool Add(const FieldDescriptor* field) {
    ++(field != nullptr ? fits_ : misfits_);
    if (field != nullptr) marks_.insert(MarkOf(*field));
    return field != nullptr;
  }

  bool forgives_names_;
  int fits_ = 0;
  int misfits_ = 0;
  std::set<std::string, std::less<>> marks_;
};

const Descriptor* BestFittingType(std::string_view head, bool is_text, const Descriptor* likely) {
  const Descriptor* best = nullptr;
  int best_score = 0;
  for (const SniffCandidate& candidate : kSniffCandidates) {
    const Descriptor* type = FindMessageType(candidate.type);
    TypeFit fit(type == likely);
    if (is_text) {
      fit.AddText(head, *type);
    } else {
      fit.AddBinary(head, *type);
    }
    const bool shown = fit.Shows(is_text ? candidate.text_evidence : candidate.binary_evidence);
    const bool fits = fit.MostlyFits();
    const bool chosen = type == likely ? (is_text ? shown : fits) : shown && fits;
    if (chosen && (best == nullptr || fit.score() > best_score)) {
      best = type;
      best_score = fit.score();
    }
  }
  return best;
}

}  // namespace

const Descriptor* SniffBinary(std::string_view head, const Descriptor* likely) {
  return BestFittingType(head.substr(0, kSniffBytes), false, likely);
}

const Descriptor* SniffText(std::string_view head, const Descriptor* likely) {
  return BestFittingType(head.substr(0, kSniffBytes), true, likely);
}

const Descriptor* TypeMeantBy(std::string_view declared, std::string_view head) {
  NearestName nearest(declared);
  for (const SniffCandidate& candidate : kSniffCandidates) {
    for (const std::string_view package : {"", "tensorflow.", "tflite.", "toco."}) {
      nearest.Consider(std::string(package).append(candidate.type));
    }
  }
  if (!nearest.best()) return nullptr;
  const Descriptor* type = FindMessageType(nearest.best()->substr(nearest.best()->find('.') + 1));
  return SniffText(head, type) == type ? type : nullptr;
}

std::optional<std::string_view> DeclaredTypeName(std::string_view text) {
  constexpr std::string_view kLabel = "proto-message:";
  for (const std::string_view raw_line : Split(text.substr(0, kSniffBytes), '\n')) {
    const std::string_view line = Trim(raw_line);
    if (line.empty()) continue;
    if (!line.starts_with('#')) break;
    const std::string_view comment = Trim(line.substr(1));
    if (comment.starts_with(kLabel)) return Trim(comment.substr(kLabel.size()));
  }
  return std::nullopt;
}

}  // namespace modellint
