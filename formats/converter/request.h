#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "formats/converter/command_flags.h"
#include "formats/converter/listed_array.h"
#include "formats/shell/script_encoding.h"
#include "formats/tflite/tflite_model.h"
#include "model/model.h"
#include "model/place.h"
#include "model/shape.h"
#include "proto/model_flags.pb.h"

namespace modellint {

// How the converter reads its input.
enum class ImportPath : uint8_t { kGraph, kSavedModel, kHlo, kOther };

// One conversion as a flags file or a command asks for it. A command's arguments are turned into a ModelFlags, so that
// one set of rules judges both.
class ConverterRequest {
 public:
  // For a command, whose flags are yet to be filled in.
  ConverterRequest(Dialect dialect, Place command) : dialect_(dialect), flags_(&built_), command_(std::move(command)) {}
  // `document` holds a ModelFlags or an ArraysExtraInfo.
  explicit ConverterRequest(const Document& document);
  ConverterRequest(const ConverterRequest&) = delete;
  ConverterRequest& operator=(const ConverterRequest&) = delete;

  Dialect dialect() const { return dialect_; }
  bool is_command() const { return dialect_ != Dialect::kMessage; }
  // Where the command starts.
  const Place& command() const { return command_; }
  // Empty for a lone ArraysExtraInfo. A command's input has no name where the command does not tell it.
  const tflite::ModelFlags& flags() const { return *flags_; }
  const tflite::ArraysExtraInfo& extra_info() const {
    return lone_info_ != nullptr ? *lone_info_ : flags_->arrays_extra_info();
  }

  // Where a part of the flags was written: a field of the file, or an argument of the command.
  Place Where(const google::protobuf::Message& part, std::string_view field = {}, int index = -1) const;

  // For those who fill in a command's flags.
  tflite::ModelFlags& built() { return built_; }
  void Note(const google::protobuf::Message& part, std::string_view field, int index, Place place);

  static const std::deque<ConverterRequest>& AllIn(const Model& model);

  ImportPath path = ImportPath::kOther;
  // Also the 1.x command does, which freezes the SavedModel and goes on with its graph.
  bool reads_saved_model = false;
  // False where a command has more than the flags show.
  bool knows_model = true;
  bool knows_inputs = true;
  bool knows_outputs = true;
  // Whether the shapes must fit the graph's own, as opposed to replacing them.
  bool merges_shapes = false;
  // The quantized type that a command asks for; DT_INVALID if it is not known.
  DataType quantized_type = tensorflow::DT_INVALID;

  std::vector<ListedArray> arrays;
  std::vector<const Model*> sources;  // Each has a graph.
  std::vector<const TfliteModel*> converted;

  std::vector<Fault> invalid_arguments;
  std::vector<Fault> ignored_arguments;
  std::vector<Fault> unreadable_bindings;  // Files that the config names.
  std::vector<Fault> unreadable_sources;   // Files that the flags name, and that are there.
  std::optional<Fault> no_saved_model;
  std::optional<EncodingFault> encoding_fault;  // Of the script, in its first request.
  std::vector<ShellWord> outside_flagfiles;     // Outside the checked folder, and so unread.
  std::optional<Fault> outside_source;          // The model that the flags name lies outside the checked folder.
  std::string pinned_to_1x_by;                  // See ConverterCommand.

 private:
  Dialect dialect_;
  tflite::ModelFlags built_;
  const tflite::ModelFlags* flags_;
  const tflite::ArraysExtraInfo* lone_info_ = nullptr;
  Place command_;
  std::map<std::tuple<const void*, std::string, int>, Place> places_;
};

Shape GivenShape(const tflite::InputArrayShape& shape);
// What makes a shape invalid, to follow "the shape of X": "has the dimension -2". Empty for a valid one.
std::string ShapeDefect(const tflite::InputArrayShape& shape);
// Whether a tensor of `dtype` is of the type that the flags name.
bool IsOfType(DataType dtype, tflite::IODataType type);
// Whether both statistics, as far as they are given, can be used.
bool HasValidStatistics(const tflite::InputArray& input);

}  // namespace modellint
