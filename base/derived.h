#pragma once

#include <memory>
#include <typeindex>
#include <unordered_map>
#include <utility>
#include <vector>

namespace modellint {

// Values that are each made once, on first use, by `T(const Owner&)`. Not for several threads.
class DerivedValues {
 public:
  DerivedValues() = default;
  DerivedValues(const DerivedValues&) = delete;
  DerivedValues& operator=(const DerivedValues&) = delete;
  ~DerivedValues();

  template <typename T, typename Owner>
  const T& Get(const Owner& owner) {
    if (const void* found = Find(typeid(T))) return *static_cast<const T*>(found);
    return *static_cast<const T*>(Keep(typeid(T), std::make_shared<const T>(owner)));
  }

  // For one that was made ahead of its use.
  template <typename T>
  void Put(std::shared_ptr<const T> value) {
    Keep(typeid(T), std::move(value));
  }

 private:
  const void* Find(std::type_index type) const;
  const void* Keep(std::type_index type, std::shared_ptr<const void> value);

  std::unordered_map<std::type_index, const void*> index_;
  std::vector<std::shared_ptr<const void>> values_;
};

}  // namespace modellint
