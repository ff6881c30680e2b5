#include "base/derived.h"

#include <utility>

namespace modellint {

// Last first, since a later one may refer to an earlier one.
DerivedValues::~DerivedValues() {
  while (!values_.empty()) values_.pop_back();
}

const void* DerivedValues::Find(std::type_index type) const {
  const auto found = index_.find(type);
  return found == index_.end() ? nullptr : found->second;
}

const void* DerivedValues::Keep(std::type_index type, std::shared_ptr<const void> value) {
  return index_[type] = values_.emplace_back(std::move(value)).get();
}

}  // namespace modellint
