#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include "model/protobuf/document.h"

namespace modellint {

// What a path of a YAML rule leads to.
struct PathValue {
  enum class Kind {
    kAbsent,   // A message, key or index on the way is not there.
    kField,    // A field of `owner` as a whole: a scalar, a message, a list or a map.
    kElement,  // Of a list, or the key or value of a map's entry. Being there, it counts as set.
    kName,
  };

  Kind kind = Kind::kAbsent;
  const google::protobuf::Message* owner = nullptr;
  const google::protobuf::FieldDescriptor* field = nullptr;
  int index = -1;  // In a repeated field.
  std::string_view name{};
  const Document* document = nullptr;  // Where a large tensor's content is; may be null.

  bool IsSet() const;
  // Of a list or map.
  int64_t Count() const;
  PathValue Element(int position) const;
  // Of a number, an enum or a boolean. The type holds every 64-bit integer on the platforms where it is extended.
  long double Number() const;
  // Of any scalar: an enum's name, `true` or `false`.
  std::string Text() const;
  const google::protobuf::Message& Message() const;

  // For a message: "'abc'", "-1", "DT_FLOAT", "[1, 2]", "absent".
  std::string Show() const;
};

// The `key` or `value` of an entry of a map.
PathValue EntryKey(const google::protobuf::Message& entry);
PathValue EntryValue(const google::protobuf::Message& entry);

// The entries that count, in the file's order: of equal keys only the last.
std::vector<const google::protobuf::Message*> EntriesOf(const google::protobuf::Message& owner,
                                                        const google::protobuf::FieldDescriptor& map);

}  // namespace modellint
