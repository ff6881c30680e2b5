#include "formats/hdf5/child_messages.h"

#include <cstring>
#include <type_traits>
#include <utility>

#include "base/byte_reader.h"

namespace modellint {
namespace {

struct ReportWriter {
  std::string bytes;

  void Number(uint64_t& number) { bytes.append(reinterpret_cast<const char*>(&number), sizeof(number)); }
  void Text(std::string& text, uint64_t /*size*/) { bytes += text; }
  static bool HasRoomFor(uint64_t /*items*/) { return true; }
};

struct ReportReader {
  ByteReader bytes;
  bool failed = false;

  void Number(uint64_t& number) {
    const auto taken = bytes.Bytes(sizeof(number));
    if (taken) std::memcpy(&number, taken->data(), sizeof(number));
    failed |= !taken;
  }
  void Text(std::string& text, uint64_t size) {
    const auto taken = bytes.Bytes(size);
    text = taken.value_or("");
    failed |= !taken;
  }
  bool HasRoomFor(uint64_t items) {
    failed |= items > bytes.rest().size() / sizeof(uint64_t);
    return !failed;
  }
};

// Lists each field once, for both directions.
template <typename Stream>
struct ReportFields {
  Stream& stream;

  template <typename... Fields>
  void All(Fields&... fields) {
    (One(fields), ...);
  }

  template <typename Number>
  requires std::is_scalar_v<Number>
  void One(Number& field) {
    auto number = static_cast<uint64_t>(field);
    stream.Number(number);
    field = static_cast<Number>(number);
  }
  void One(std::string& text) {
    uint64_t size = text.size();
    One(size);
    stream.Text(text, size);
  }
  template <typename Item>
  void One(std::vector<Item>& items) {
    uint64_t count = items.size();
    One(count);
    for (uint64_t i = 0; i < count && stream.HasRoomFor(count - i); ++i) {
      One(i < items.size() ? items[i] : items.emplace_back());
    }
  }
  void One(Shape& shape) {
    bool has_rank = shape.has_rank();
    std::vector<int64_t> dims = shape.dims();
    All(has_rank, dims);
    if (has_rank) shape = Shape(std::move(dims));
  }
  void One(Hdf5Attribute& it) { All(it.name, it.is_text, it.is_scalar, it.count, it.strings); }
  void One(Hdf5Node& it) {
    All(it.kind, it.name, it.path, it.attributes, it.link_target, it.other_file, it.element, it.dtype, it.element_bytes,
        it.shape, it.storage, it.content.offset, it.content.size, it.why_unread);
  }
  void One(Hdf5Report& it) {
    All(it.failure.kind, it.failure.detail, it.failure.promised_bytes, it.is_wanted, it.nodes, it.parents);
  }
};

}  // namespace

std::string EncodeHdf5Report(Hdf5Report report) {
  ReportWriter writer;
  ReportFields<ReportWriter>{writer}.One(report);
  return std::move(writer.bytes);
}

std::optional<Hdf5Report> DecodeHdf5Report(std::string_view bytes) {
  ReportReader reader{ByteReader(bytes)};
  Hdf5Report report;
  ReportFields<ReportReader>{reader}.One(report);
  if (reader.failed || !reader.bytes.empty()) return std::nullopt;
  return report;
}

}  // namespace modellint
