#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace modellint {

// Finds the position of a name in a list that is kept elsewhere: `name_at(position)` gives its names. One flat array,
// which for a few hundred thousand names is several times faster and smaller than a std::unordered_map.
class NameIndex {
 public:
  // At most `capacity` names may be added.
  explicit NameIndex(size_t capacity = 0) : slots_(std::bit_ceil(2 * capacity + 1)) {}

  // Returns the position of the first name that is equal to the one at `position`.
  template <typename NameAt>
  size_t Add(size_t position, const NameAt& name_at) {
    return Add(position, HashOf(name_at(position)), name_at);
  }
  // For hashes that were worked out ahead, while the names were in the cache.
  template <typename NameAt>
  size_t Add(size_t position, uint32_t hash, const NameAt& name_at) {
    Slot& slot = slots_[SlotFor([&] { return name_at(position); }, hash, name_at)];
    if (slot.position == kFree) slot = {hash, static_cast<uint32_t>(position)};
    return slot.position;
  }

  template <typename NameAt>
  std::optional<size_t> Find(std::string_view name, const NameAt& name_at) const {
    const Slot& slot = slots_[SlotFor([&] { return name; }, HashOf(name), name_at)];
    return slot.position != kFree ? std::optional<size_t>(slot.position) : std::nullopt;
  }

  static uint32_t HashOf(std::string_view name) { return static_cast<uint32_t>(std::hash<std::string_view>()(name)); }
  // Starts to fetch the slot of a name that comes soon.
  void Prefetch(uint32_t hash) const { __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]); }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;

  struct Slot {
    uint32_t hash = 0;
    uint32_t position = kFree;
  };

  // `name` is asked only once the hashes agree.
  template <typename Name, typename NameAt>
  size_t SlotFor(const Name& name, uint32_t hash, const NameAt& name_at) const {
    const size_t mask = slots_.size() - 1;
    size_t i = hash & mask;
    while (slots_[i].position != kFree && (slots_[i].hash != hash || name_at(slots_[i].position) != name())) {
      i = (i + 1) & mask;
    }
    return i;
  }

  std::vector<Slot> slots_;
};

}  // namespace modellint
