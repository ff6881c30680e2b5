#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace modellint {

// What one release of Keras can rebuild from a config. tools/keras/pack_tables.py describes the keys and their words.
class KerasRelease {
 public:
  // Oldest first.
  static std::span<const KerasRelease> All();
  static const KerasRelease& Newest() { return All().back(); }
  // Takes "3.10" and "3.10.0". Null if it has no table.
  static const KerasRelease* Named(std::string_view version);
  // The oldest of the same major version that is no older, or else the newest of them.
  static const KerasRelease& Nearest(std::string_view version);

  std::string_view name() const { return name_; }
  bool is_keras3() const { return major_ >= 3; }
  bool IsAtLeast(int64_t major, int64_t minor) const { return major_ != major ? major_ > major : minor_ >= minor; }

  std::vector<std::string_view> Words(std::string_view key) const;
  bool Has(std::string_view key, std::string_view word) const;

 private:
  KerasRelease(std::string_view name, uint64_t bit);

  std::string_view name_;
  uint64_t bit_;
  int64_t major_ = 0;
  int64_t minor_ = 0;
};

std::vector<std::string_view> WordsInAnyKeras(std::string_view key);
// Of any release.
std::vector<std::string_view> KerasKeysStartingWith(std::string_view start);

}  // namespace modellint
