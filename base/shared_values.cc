#include "base/shared_values.h"

#include <algorithm>

namespace modellint {

std::shared_ptr<SharedValues::Slot> SharedValues::SlotOf(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = std::ranges::find(slots_, key, &Slot::key); known != slots_.end()) {
    slots_.splice(slots_.begin(), slots_, known);
  } else {
    slots_.emplace_front(std::make_shared<Slot>())->key = key;
    if (slots_.size() > kMostKept) slots_.pop_back();
  }
  return slots_.front();
}

}  // namespace modellint
