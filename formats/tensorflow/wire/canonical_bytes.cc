#include "formats/tensorflow/wire/canonical_bytes.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/limits.h"
#include "formats/tensorflow/wire/map_routes.h"
#include "model/protobuf/protobuf_compat.h"
#include "model/protobuf/wire.h"

namespace modellint {
namespace {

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
  struct Key {
    uint64_t integer = 0;
    std::string_view content{};
  };

  struct Entry {
    Key key;
    std::string_view bytes;
  };

  bool Sort(MapRoutes routes, std::string_view message, int depth) {
    if (depth > kMaxMessageDepth) return false;
    const size_t first_entry = entries_.size();
    uint32_t previous_number = 0;
    WireFields fields(message);
    while (fields.Next()) {
      if (fields.type() == WireType::kGroupStart || fields.type() == WireType::kGroupEnd) return false;
      const auto number = static_cast<uint32_t>(fields.number());
      const auto route =
          fields.type() == WireType::kBytes ? std::ranges::find(routes, number, &MapRoute::field) : routes.end();
      if (route == routes.end() || number != previous_number) SortEntriesFrom(first_entry);
      previous_number = number;
      if (route == routes.end()) continue;
      if (!Sort(onward_[&*route - kMapRoutes.data()], fields.body(), depth + 1)) return false;
      if (route->to.ends_with("Entry")) entries_.push_back({KeyOf(fields.body()), fields.encoded()});
    }
    if (!fields.rest().empty()) return false;
    SortEntriesFrom(first_entry);
    return true;
  }

  static Key KeyOf(std::string_view entry) {
    WireFields first(entry);
    if (!first.Next() || first.number() != 1) return {};
    return first.type() == WireType::kBytes ? Key{.content = first.body()} : Key{.integer = first.integer()};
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
