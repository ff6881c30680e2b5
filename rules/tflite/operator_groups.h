#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "engine/reporter.h"
#include "formats/tflite/runtimes/operator_view.h"

namespace modellint {

// Makes one finding of all operators of one kind that have the same fault. Its subject is the kind.
class OperatorGroups {
 public:
  explicit OperatorGroups(Reporter& out) : out_(out) {}

  // `predicate` follows the first operator's description.
  Finding& Add(const DeclaredOperator& op, const std::string& predicate) {
    const std::string name = op.opcode().Name();
    Group& group = groups_[{name, predicate}];
    if (group.finding == nullptr) {
      group.finding = &out_.Add(op.place(), name, "{} {}", op.Describe(), predicate);
      group.first_message = group.finding->fault.message;
    } else {
      group.finding->fault.message = fmt::format("{} (and {} more like it)", group.first_message, ++group.others);
    }
    return *group.finding;
  }

 private:
  struct Group {
    Finding* finding = nullptr;
    std::string first_message;
    int64_t others = 0;
  };

  Reporter& out_;
  std::map<std::pair<std::string, std::string>, Group> groups_;
};

}  // namespace modellint
