#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/file_fault.h"
#include "model/model.h"

namespace modellint {

// What a format's reader has found, sorted as Model gives it out.
struct ReaderFaults {
  std::vector<FileFault> of_files;   // Model::FileFaults
  std::vector<RuleFault> of_rules;   // Model::Faults
  std::vector<FileFault> obstacles;  // Model::WhyIncomplete

  void Obstruct(FileFault fault) {
    obstacles.push_back(fault);
    of_files.push_back(std::move(fault));
  }
  // For a fault that leaves a part of the model unknown.
  void Obstruct(std::string_view rule, Fault fault) {
    obstacles.push_back({.fault = fault});
    Add(rule, std::move(fault));
  }
  void Add(std::string_view rule, Fault fault, Severity ceiling = Severity::kError) {
    of_rules.push_back({rule, std::move(fault), ceiling});
  }
};

}  // namespace modellint
