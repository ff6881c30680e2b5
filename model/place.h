#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace google::protobuf {
class Message;
}

namespace modellint {

class SourceText;

// One step of a field path: `name`, `name[index]` or `name["key"]`.
struct FieldStep {
  std::string name;
  int64_t index = -1;
  std::optional<std::string> key = std::nullopt;
};

// `graph_def.node[3].attr["T"]`
std::string FieldPathText(const std::vector<FieldStep>& steps);

// Where a fault is: in a message of the model's document, or in a file. A rule only points at the message. The field
// path and the line are worked out afterwards, and only for what is reported.
struct Place {
  const google::protobuf::Message* message = nullptr;
  std::string file{};  // Without a message: a file that exists.
  int line = 0;        // Without a message: from 1, or 0 for none.
  int column = 0;      // In characters, from 1.
  std::vector<FieldStep> steps{};

  Place Field(std::string_view name, int64_t index = -1) const;
  Place Key(std::string_view name, std::string_view key) const;
  // For the place of a map: that of one of its entries.
  Place Keyed(std::string_view key) const;
};

// Point at the thing that is broken as a whole (a NodeDef, FunctionDef, SavedObject, TensorInfo) and go on with Field
// and Key: Model::IsBroken then knows it.
inline Place At(const google::protobuf::Message& message) { return {.message = &message}; }
inline Place InFile(std::string path, int line = 0, int column = 0) {
  return {.file = std::move(path), .line = line, .column = column};
}

Place InText(const SourceText& source, size_t offset);

// What many faults of one rule have in common. Waivers and baselines see each of them; if `least` or more are left,
// reports show them as one, at the place of the first.
struct SharedCause {
  // `names` lists the first few subjects: "'a', 'b' and 7 more".
  std::function<std::string(size_t count, const std::string& names)> message;
  size_t least = 2;
  std::string help{};  // Empty for that of the first.
};

// A fault as a reader or an analysis finds it, before it belongs to a rule.
struct Fault {
  Place place;
  std::string subject;  // The name of what is at fault: never an index, since fingerprints come from it.
  std::string message;
  std::string help{};                  // Empty for the rule's own.
  std::vector<std::string> aliases{};  // Other subjects that waivers and baselines may know it by.
  std::shared_ptr<const SharedCause> cause{};
};

}  // namespace modellint
