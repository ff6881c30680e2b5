#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/result.h"
#include "engine/custom_rule_spec.h"
#include "rules/custom/path.h"
#include "rules/custom/value.h"

namespace modellint {

struct ValueTest {
  std::function<bool(const PathValue&)> holds;  // For a value that is there.
  std::string demand;                           // What follows "must": "be at most 3".
  bool accepts_absent = false;
};

// The tests that a YAML rule puts to one path. All must hold.
class ValueTests {
 public:
  // Refuses a test that does not fit what the path leads to.
  static Result<ValueTests, ConfigMistake> Compile(const TestsSpec& spec, const ValuePath& path);

  // Null if all hold.
  const ValueTest* FirstFailing(const PathValue& value) const;
  // "be at least 2 and be at most 3"
  std::string Demands() const;

 private:
  std::vector<ValueTest> tests_;
};

// One entry of `where` or `require`.
struct Condition {
  ValuePath path;
  ValueTests tests;
};

}  // namespace modellint
