#include "formats/converter/request.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

#include <fmt/core.h>

namespace modellint {

ConverterRequest::ConverterRequest(const Document& document)
    : dialect_(Dialect::kMessage),
      flags_(document.As<tflite::ModelFlags>()),
      lone_info_(document.As<tflite::ArraysExtraInfo>()),
      command_(InFile(document.path())) {
  if (flags_ == nullptr) {
    flags_ = &built_;
  } else if (flags_->use_hlo_import()) {
    path = ImportPath::kHlo;
  } else {
    reads_saved_model = !flags_->saved_model_dir().empty();
    path = reads_saved_model ? ImportPath::kSavedModel : ImportPath::kGraph;
  }
}

Place ConverterRequest::Where(const google::protobuf::Message& part, std::string_view field, int index) const {
  if (!is_command()) {
    if (&part == &built_) return command_;
    return field.empty() ? At(part) : At(part).Field(field, index);
  }
  for (const auto& [name, position] :
       {std::pair(field, index), std::pair(field, -1), std::pair(std::string_view(), -1)}) {
    const auto found = places_.find({&part, std::string(name), position});
    if (found != places_.end()) return found->second;
  }
  return command_;
}

void ConverterRequest::Note(const google::protobuf::Message& part, std::string_view field, int index, Place place) {
  places_[{&part, std::string(field), index}] = std::move(place);
}

Shape GivenShape(const tflite::InputArrayShape& shape) {
  if (shape.unknown_rank()) return {};
  return Shape(std::vector<int64_t>(shape.dims().begin(), shape.dims().end()));
}

std::string ShapeDefect(const tflite::InputArrayShape& shape) {
  const auto below = std::ranges::find_if(shape.dims(), [](int32_t size) { return size < -1; });
  if (below != shape.dims().end()) return fmt::format("has the dimension {}; only -1 stands for a dynamic one", *below);
  if (shape.unknown_rank() && !shape.dims().empty()) return "has both unknown_rank and dims, so the dims are dropped";
  std::vector<int64_t> sizes;
  std::ranges::copy_if(shape.dims(), std::back_inserter(sizes), [](int32_t size) { return size > 0; });
  if (!ElementCount(sizes)) return fmt::format("is {}, which has 2^63 or more elements", GivenShape(shape).ToString());
  return "";
}

bool IsOfType(DataType dtype, tflite::IODataType type) {
  static constexpr auto kPairs = std::to_array<std::pair<tflite::IODataType, DataType>>({
      {tflite::FLOAT, tensorflow::DT_FLOAT},
      {tflite::QUANTIZED_UINT8, tensorflow::DT_UINT8},
      {tflite::QUANTIZED_UINT8, tensorflow::DT_QUINT8},
      {tflite::QUANTIZED_INT8, tensorflow::DT_INT8},
      {tflite::QUANTIZED_INT8, tensorflow::DT_QINT8},
      {tflite::QUANTIZED_INT16, tensorflow::DT_INT16},
      {tflite::QUANTIZED_INT16, tensorflow::DT_QINT16},
      {tflite::INT32, tensorflow::DT_INT32},
      {tflite::INT64, tensorflow::DT_INT64},
      {tflite::STRING, tensorflow::DT_STRING},
      {tflite::BOOL, tensorflow::DT_BOOL},
      {tflite::COMPLEX64, tensorflow::DT_COMPLEX64},
      {tflite::FLOAT16, tensorflow::DT_HALF},
      {tflite::FLOAT64, tensorflow::DT_DOUBLE},
      {tflite::COMPLEX128, tensorflow::DT_COMPLEX128},
      {tflite::UINT64, tensorflow::DT_UINT64},
      {tflite::RESOURCE, tensorflow::DT_RESOURCE},
      {tflite::VARIANT, tensorflow::DT_VARIANT},
      {tflite::UINT32, tensorflow::DT_UINT32},
      {tflite::UINT8, tensorflow::DT_UINT8},
      {tflite::INT8, tensorflow::DT_INT8},
      {tflite::INT16, tensorflow::DT_INT16},
      {tflite::UINT16, tensorflow::DT_UINT16},
  });
  return std::ranges::find(kPairs, std::pair(type, BaseType(dtype))) != kPairs.end();
}

bool HasValidStatistics(const tflite::InputArray& input) {
  return std::isfinite(input.mean_value()) && std::isfinite(input.std_value()) && input.std_value() > 0;
}

}  // namespace modellint
