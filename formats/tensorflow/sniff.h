#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include <google/protobuf/descriptor.h>

// Telling message types apart by content. That bytes parse proves little, since protobuf takes whatever it does not
// know for an unknown field. So a type is chosen only if most fields fit it and some that are peculiar to it are there.
namespace modellint {

// How much of a file is looked at. It may end anywhere, and may be damaged.
inline constexpr size_t kSniffBytes = 65536;

// Null if the content begins like no model. A `likely` type, which the file's name suggests, needs less evidence.
const google::protobuf::Descriptor* SniffBinary(std::string_view head, const google::protobuf::Descriptor* likely);
const google::protobuf::Descriptor* SniffText(std::string_view head,
                                              const google::protobuf::Descriptor* likely = nullptr);

// The name in a `# proto-message:` line among the comments that a text begins with.
std::optional<std::string_view> DeclaredTypeName(std::string_view text);
// For a declared name that no type has: the type that it nearly spells, if the text fits that. Otherwise null.
const google::protobuf::Descriptor* TypeMeantBy(std::string_view declared, std::string_view head);

}  // namespace modellint
