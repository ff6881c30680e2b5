#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <google/protobuf/descriptor.h>

#include "base/result.h"
#include "model/place.h"
#include "rules/custom/value.h"

namespace modellint {

// One field of a path, and what the path takes from it.
struct PathStep {
  enum class Select { kWhole, kIndex, kKey, kAll, kKeys };

  const google::protobuf::FieldDescriptor* field = nullptr;
  bool is_map = false;
  Select select = Select::kWhole;
  int64_t index = 0;  // From the end if negative.
  std::string key{};
};

// What a step came to on the way to one value.
struct TakenStep {
  const PathStep* step = nullptr;
  int index = -1;
  const google::protobuf::Message* entry = nullptr;
};

// `inputs[*].tensor_shape.dim[0].size`, resolved against a message type.
class ValuePath {
 public:
  enum class Yield { kScalar, kMessage, kList, kMap };

  // Gets the steps that exist, which for an absent value are not all. Returns whether to go on.
  using Visitor = std::function<bool(const PathValue&, const std::vector<TakenStep>&)>;

  static Result<ValuePath> Compile(std::string_view text, const google::protobuf::Descriptor& type);

  const std::string& text() const { return text_; }
  Yield yield() const;
  // The field that gives the values their type; null for `@name`.
  const google::protobuf::FieldDescriptor* leaf() const;

  // False if the visitor stopped it.
  bool ForEachValue(const google::protobuf::Message& root, std::string_view name, const Document* document,
                    const Visitor& visit) const;

  // The path with the indexes and keys that were taken in the place of `[*]`.
  std::string TextOf(const std::vector<TakenStep>& taken) const;
  // The same for a Place. For an absent value it ends with the step that is missing.
  std::vector<FieldStep> FieldStepsOf(const std::vector<TakenStep>& taken) const;

 private:
  std::string text_;
  std::vector<PathStep> steps_;  // Empty for `@name`.
};

}  // namespace modellint
