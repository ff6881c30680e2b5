#include "formats/tensorflow/checkpoint/v1_record.h"

#include <string>

#include "base/file_window.h"
#include "base/limits.h"
#include "formats/tensorflow/value_list.h"
#include "model/protobuf/large_payloads.h"
#include "model/protobuf/protobuf_compat.h"
#include "proto/checkpoint.pb.h"

namespace modellint {
namespace {

using google::protobuf::FieldDescriptor;
using tensorflow::TensorProto;

int V1ListNumberOf(DataType dtype) {
  switch (dtype) {
    case tensorflow::DT_FLOAT:
      return TensorProto::kFloatValFieldNumber;
    case tensorflow::DT_DOUBLE:
      return TensorProto::kDoubleValFieldNumber;
    case tensorflow::DT_HALF:
    case tensorflow::DT_BFLOAT16:
      return TensorProto::kHalfValFieldNumber;
    case tensorflow::DT_COMPLEX64:
      return TensorProto::kScomplexValFieldNumber;
    case tensorflow::DT_COMPLEX128:
      return TensorProto::kDcomplexValFieldNumber;
    case tensorflow::DT_INT64:
      return TensorProto::kInt64ValFieldNumber;
    case tensorflow::DT_BOOL:
      return TensorProto::kBoolValFieldNumber;
    case tensorflow::DT_STRING:
      return TensorProto::kStringValFieldNumber;
    default:
      return TensorProto::kIntValFieldNumber;
  }
}

const FieldDescriptor& V1ListOf(DataType dtype) {
  return *TensorProto::descriptor()->FindFieldByNumber(V1ListNumberOf(dtype));
}

void AddV1Values(DataType dtype, const TensorProto& data, V1Record& record) {
  record.numbers += TensorProto::GetReflection()->FieldSize(data, &V1ListOf(dtype));
  for (const std::string& text : data.string_val()) record.string_bytes += static_cast<int64_t>(text.size());
  if (CanBeNonFinite(dtype)) record.scan.Append(ScanValueList(dtype, data));
}

// A packed list can be cut between any two numbers. A window's size is a multiple of every fixed width.
std::string_view WholeNumbersOf(const FieldDescriptor& list, std::string_view part) {
  if (list.type() == FieldDescriptor::TYPE_FLOAT || list.type() == FieldDescriptor::TYPE_DOUBLE) return part;
  size_t end = part.size();
  while (end > 0 && static_cast<uint8_t>(part[end - 1]) >= 0x80U) --end;
  return end > 0 ? part.substr(0, end) : part;
}

Status AddPackedV1Values(DataType dtype, const File& file, FileRange range, V1Record& record) {
  const FieldDescriptor& list = V1ListOf(dtype);
  const uint64_t end = range.offset + range.size;
  FileWindow window(file, end);
  std::string field;
  TensorProto data;
  for (uint64_t offset = range.offset; offset < end && record.parses;) {
    const std::string_view part = WholeNumbersOf(list, window.At(offset, end - offset));
    if (window.error()) return *window.error();
    field.clear();
    AppendVarint(static_cast<uint64_t>(list.number()) << 3U | static_cast<uint64_t>(WireType::kBytes), field);
    AppendVarint(part.size(), field);
    record.parses = ParseBinary(field.append(part), data);
    AddV1Values(dtype, data, record);
    offset += part.size();
  }
  return {};
}

}  // namespace

V1Record ReadV1Record(DataType dtype, std::string_view bytes) {
  tensorflow::SavedTensorSlices message;
  V1Record record{.parses = ParseBinary(bytes, message)};
  AddV1Values(dtype, message.data().data(), record);
  return record;
}

Result<V1Record> ReadV1Record(DataType dtype, const File& bytes) {
  if (bytes.size() > kMaxMessageBytes) return V1Record{.parses = false};
  if (dtype == tensorflow::DT_STRING) {
    const Result<std::string> whole = bytes.Read(0, bytes.size());
    return whole ? Result<V1Record>(ReadV1Record(dtype, *whole)) : whole.error();
  }
  const Result<SlimMessage> slim =
      ReadWithoutPayloads(bytes, *tensorflow::SavedTensorSlices::descriptor(), {.field = &V1ListOf(dtype)});
  if (!slim) return slim.error();
  V1Record record = ReadV1Record(dtype, slim->bytes);
  for (const FileRange& range : slim->payloads) {
    if (const Status read = AddPackedV1Values(dtype, bytes, range, record); !read) return read.error();
  }
  return record;
}

}  // namespace modellint
