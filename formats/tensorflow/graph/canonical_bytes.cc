#include "formats/tensorflow/graph/canonical_bytes.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/byte_reader.h"
#include "base/limits.h"
#include "formats/tensorflow/graph/map_routes.h"
#include "model/protobuf/protobuf_compat.h"

namespace modellint {
namespace {

struct SerializedField {
  uint64_t number = 0;
  bool has_length = false;
  uint64_t integer = 0;
  std::string_view content{};
};

std::optional<SerializedField> TakeSerializedField(ByteReader& reader) {
  enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kLength = 2, kFixed32 = 5 };
  const std::optional<uint64_t> tag = reader.Varint();
  if (!tag) return std::nullopt;
  const uint64_t type = *tag & 7U;
  std::optional<uint64_t> integer;
  if (type == kVarint || type == kLength) integer = reader.Varint();
  if (type == kFixed64) integer = reader.Fixed<uint64_t>();
  if (type == kFixed32) integer = reader.Fixed<uint32_t>();
  if (!integer) return std::nullopt;
  if (type != kLength) return SerializedField{.number = *tag >> 3U, .integer = *integer};
  const std::optional<std::string_view> content = reader.Bytes(*integer);
  if (!content) return std::nullopt;
  return SerializedField{.number = *tag >> 3U, .has_length = true, .content = *content};
}

using MapRoutes = std::span<const MapRoute>;

MapRoutes RoutesFrom(std::string_view type) {
  return {std::ranges::lower_bound(kMapRoutes, type, {}, &MapRoute::from),
          std::ranges::upper_bound(kMapRoutes, type, {}, &MapRoute::from)};
}

class MapSorter {
 public:
  explicit MapSorter(std::span<char> bytes) : bytes_(bytes) {
    for (size_t i = 0; i < kMapRoutes.size(); ++i) onward_[i] = RoutesFrom(kMapRoutes[i].to);
  }

  bool Run(std::string_view type) { return Sort(RoutesFrom(type), {bytes_.data(), bytes_.size()}, 0); }

 private:
  // The keys of our maps are strings or unsigned integers.
  struct Entry {
    SerializedField key;
    std::string_view bytes;
  };

  bool Sort(MapRoutes routes, std::string_view message, int depth) {
    if (depth > kMaxMessageDepth) return false;
    const size_t first_entry = entries_.size();
    uint64_t previous_number = 0;
    for (ByteReader reader(message); !reader.empty();) {
      const std::string_view rest = reader.rest();
      const std::optional<SerializedField> field = TakeSerializedField(reader);
      if (!field) return false;
      const auto route = field->has_length ? std::ranges::find(routes, field->number, &MapRoute::field) : routes.end();
      if (route == routes.end() || field->number != previous_number) SortEntriesFrom(first_entry);
      previous_number = field->number;
      if (route == routes.end()) continue;
      if (!Sort(onward_[&*route - kMapRoutes.data()], field->content, depth + 1)) return false;
      if (route->to.ends_with("Entry")) {
        entries_.push_back({KeyOf(field->content), rest.substr(0, rest.size() - reader.rest().size())});
      }
    }
    SortEntriesFrom(first_entry);
    return true;
  }

  static SerializedField KeyOf(std::string_view entry) {
    ByteReader reader(entry);
    const std::optional<SerializedField> first = TakeSerializedField(reader);
    return first && first->number == 1 ? *first : SerializedField{};
  }

  // The entries from `first` on lie side by side, and are dropped once they are in order.
  void SortEntriesFrom(size_t first) {
    const std::span<Entry> run = std::span(entries_).subspan(first);
    const auto by_key = [](const Entry& a, const Entry& b) {
      return std::tie(a.key.integer, a.key.content) < std::tie(b.key.integer, b.key.content);
    };
    if (!std::is_sorted(run.begin(), run.end(), by_key)) {
      const ptrdiff_t start = run.front().bytes.data() - bytes_.data();
      std::sort(run.begin(), run.end(), by_key);
      scratch_.clear();
      for (const Entry& entry : run) scratch_ += entry.bytes;
      std::ranges::copy(scratch_, bytes_.begin() + start);
    }
    entries_.resize(first);
  }

  std::span<char> bytes_;
  std::array<MapRoutes, kMapRoutes.size()> onward_;  // For each route, those from its end.
  std::vector<Entry> entries_;
  std::string scratch_;
};

}  // namespace

bool SortMapEntries(std::string_view type, std::span<char> bytes) { return MapSorter(bytes).Run(type); }

std::string CanonicalBytes(const google::protobuf::Message& message) {
  std::string bytes = message.SerializeAsString();
  const std::string_view type = View(message.GetDescriptor()->full_name());
  SortMapEntries(type.substr(type.find('.') + 1), bytes);
  return bytes;
}

}  // namespace modellint
