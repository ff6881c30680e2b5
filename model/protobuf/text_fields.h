#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <google/protobuf/descriptor.h>

// The outline of protobuf text format, for what protobuf's parser cannot do: find where a field is, and make sense of
// text that does not parse. Every view points into the text that was given.
namespace modellint {

struct TextField {
  std::string_view name;
  std::string_view value;  // A scalar as written, or what is between a message's brackets.
  std::string_view whole;  // From the name to the end of the value, or of the list that holds it.
  bool is_message = false;
  bool in_list = false;
  bool is_empty_list = false;  // `name: []`, which is no element.
};

// The fields of one message, one for each element of a list. What is no field is passed over.
std::vector<TextField> ScanTextFields(std::string_view message);

// The text inside a scalar's quotes, with its escapes as they are.
std::string_view Unquoted(std::string_view value);

// A field name or an enum name that the schema lacks.
struct UnknownName {
  std::string_view name;
  std::string_view whole;                                    // The field with its value.
  const google::protobuf::Descriptor* message = nullptr;     // For a field.
  const google::protobuf::EnumDescriptor* values = nullptr;  // For an enum name.
};

// In the order of the text.
std::vector<UnknownName> FindUnknownNames(std::string_view text, const google::protobuf::Descriptor& type);

// Blanks the unknown fields, and gives each unknown enum name a number that is as unknown. Nothing else moves.
std::string WithoutUnknownNames(std::string_view text, const std::vector<UnknownName>& unknown);

}  // namespace modellint
