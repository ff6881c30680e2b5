#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/dtype.h"
#include "proto/graph.pb.h"

namespace modellint {

using AttrEntries = google::protobuf::RepeatedPtrField<tensorflow::NodeDef::AttrEntry>;
using ArgDefs = google::protobuf::RepeatedPtrField<tensorflow::OpDef::ArgDef>;

// Tensors of one type that follow each other. A run, as an attr can claim billions of them.
struct PortRun {
  const tensorflow::OpDef::ArgDef* arg = nullptr;
  int64_t first = 0;
  int64_t count = 0;
  DataType type = tensorflow::DT_INVALID;
};

// The tensors that an op's inputs or outputs come to, once its attrs are filled in.
class Ports {
 public:
  // Of unknown number.
  Ports() = default;
  explicit Ports(std::span<const PortRun> runs) : runs_(runs), known_(true) {}

  // False if the op is unknown, or an attr that gives a count is missing, bad or a placeholder.
  bool known() const { return known_; }
  // 0 if not known.
  int64_t size() const { return runs_.empty() ? 0 : runs_.back().first + runs_.back().count; }
  // DT_INVALID if the port does not exist or its type is unknown. A ref argument has a `_REF` type.
  DataType TypeAt(int64_t port) const;
  // Null if the port does not exist.
  const tensorflow::OpDef::ArgDef* ArgAt(int64_t port) const;

  struct Range {
    int64_t first = 0;
    int64_t count = 0;
  };
  // The ports of the argument of this name.
  std::optional<Range> RangeOf(std::string_view arg_name) const;

 private:
  const PortRun* RunAt(int64_t port) const;

  std::span<const PortRun> runs_;
  bool known_ = false;
};

const tensorflow::OpDef::AttrDef* FindAttrDef(const tensorflow::OpDef& op, std::string_view name);
// The given value, or else the op's default, or null.
const tensorflow::AttrValue* AttrOrDefault(const tensorflow::OpDef* op, const AttrEntries& attrs,
                                           std::string_view name);

// Appends the runs of `args`, which belong to `op`. Appends nothing and returns false if their number is unknown.
bool ExpandArgs(const tensorflow::OpDef& op, const ArgDefs& args, const AttrEntries& attrs, std::vector<PortRun>& runs);

}  // namespace modellint
