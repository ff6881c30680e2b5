#pragma once

#include <string>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

// Our schemas spell each map as a list of entries (`key`, `value`), which reads the same bytes and text. The order is
// then the file's, and every message keeps one address, which a Place relies on.
namespace modellint {

// The value under `key`, or null. As in a map, the last of equal keys wins. Linear: index long lists yourself.
template <typename Entries, typename Key>
auto Lookup(const Entries& entries, const Key& key) -> decltype(&entries.begin()->value()) {
  for (int i = entries.size(); i-- > 0;) {
    if (entries.Get(i).key() == key) return &entries.Get(i).value();
  }
  return nullptr;
}

// Whether the field stands for a map.
bool IsEntryList(const google::protobuf::FieldDescriptor& field);

// A string key as it is, an integer in decimal.
std::string KeyTextOf(const google::protobuf::Message& entry);

}  // namespace modellint
