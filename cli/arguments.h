#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/severity.h"

namespace modellint {

// `--report FORMAT=FILE`
struct ReportRequest {
  std::string format;
  std::string path;
};

// The command line, parsed and checked. Each command reads the part that has a meaning for it.
struct Arguments {
  std::vector<std::string> operands;  // Paths, or the rule to explain.

  std::string config;
  bool no_config = false;
  std::vector<std::string> select;
  std::vector<std::string> ignore;
  std::optional<Severity> fail_on;  // kOff is `never`.
  std::string baseline;
  std::string write_baseline;
  std::string tensorflow;
  std::string keras;
  std::string type;
  std::string checkpoint;
  bool no_weights = false;

  std::string format = "text";
  std::vector<ReportRequest> reports;
  std::string color = "auto";
  bool quiet = false;

  bool allow_empty = false;
  int jobs = 0;
  std::string files_from;
  std::string shard;     // `K/N`
  bool changed = false;  // The operands are what a commit changes.

  bool values = false;         // diff, inspect
  std::string against;         // diff
  bool force = false;          // init
  bool allow_partial = false;  // merge
};

}  // namespace modellint
