#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/place.h"
#include "model/severity.h"
#include "model/unchecked.h"
#include "model/weights/value_changes.h"

namespace modellint {

// One reported fault. `message`, `help`, `subject`, `field` and `excerpt` are escaped to one line of valid UTF-8; the
// paths are the file system's bytes.
struct Diagnostic {
  std::string rule{};
  Severity severity = Severity::kError;
  std::string message{};
  std::string help{};
  std::string model{};
  std::string path{};
  std::string subject{};
  std::string field{};
  int line = 0;    // From 1; 0 in a binary file.
  int column = 0;  // In characters, from 1.
  std::string fingerprint{};
  std::string excerpt{};                // The source line, or the part of a long one around the column.
  int caret = 0;                        // The column's position in `excerpt`, in characters from 1.
  std::vector<std::string> subjects{};  // Of all the faults that it stands for, if they are several.
  bool is_bulk = false;                 // The file is a data shard, or is binary and large.
  std::string stand_in{};               // Then the model's main file, unless that is bulk too.
  std::string archive{};  // The file on the disk that `path` lies in, if any. `is_bulk` is then about that.
  // From the fault, and in no report.
  std::vector<std::string> aliases{};
  std::shared_ptr<const SharedCause> cause{};
  std::string_view former_rule{};  // See Rule::takes_over.
};

struct CheckedModel {
  std::string path;
  std::string kind;
  int suppressed = 0;                    // Its part of the run's count.
  bool not_compared = false;             // In a diff.
  std::optional<ValueChanges> values{};  // With `diff --values`.
};

// What a report says about a rule, which may come from a config that the reader of the report lacks.
struct RuleText {
  std::string id{};
  Severity severity = Severity::kError;
  std::string summary{};
  std::string details{};
  std::string help{};
};

// A waiver or override as one shard saw it. It is reported after a merge if no shard used it.
struct ShardedEntry {
  bool used = false;
  bool fails = false;  // Whether the diagnostic is at or above `fail-on`.
  Diagnostic diagnostic{};
  RuleText rule{};
};

// All that a report is made from.
struct RunResult {
  std::vector<CheckedModel> models;     // Sorted by path.
  std::vector<Diagnostic> diagnostics;  // Sorted by model; within a model, in the runner's order.
  std::vector<RuleText> rules;          // Those that the diagnostics name, sorted by id.
  std::vector<Unchecked> unchecked{};   // Sorted.
  std::optional<std::vector<ShardedEntry>> sharded_entries{};  // Only for a shard.
  int skipped = 0;
  int excluded = 0;
  int suppressed = 0;
  bool failed = false;  // Whether a diagnostic is at or above its model's `fail-on`.
};

}  // namespace modellint
