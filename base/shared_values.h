#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace modellint {

// What several models of a run need, made once for all of them. Only the values that were asked for last are kept. Safe
// to use from any thread.
class SharedValues {
 public:
  static constexpr size_t kMostKept = 8;

  // One key must always stand for one type. A second caller waits for the first one's `make`.
  template <typename T>
  std::shared_ptr<const T> Get(const std::string& key, const std::function<std::shared_ptr<const T>()>& make) {
    const std::shared_ptr<Slot> slot = SlotOf(key);
    const std::scoped_lock lock(slot->mutex);
    if (!slot->value) slot->value = make();
    return std::static_pointer_cast<const T>(slot->value);
  }

 private:
  struct Slot {
    std::string key;
    std::mutex mutex;
    std::shared_ptr<const void> value;
  };

  std::shared_ptr<Slot> SlotOf(const std::string& key);

  std::mutex mutex_;
  std::list<std::shared_ptr<Slot>> slots_;  // The latest first.
};

}  // namespace modellint
