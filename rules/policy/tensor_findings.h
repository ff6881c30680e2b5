#pragma once

#include <string_view>

#include "engine/reporter.h"
#include "model/tensor_entry.h"

namespace modellint {

// A key such as `_all_variables/3` changes with each export, so the variable's name is the subject.
inline Finding& ReportTensor(const TensorEntry& tensor, std::string_view predicate, Reporter& out) {
  Finding& finding = out.Add(tensor.place, tensor.variable.empty() ? tensor.name : tensor.variable, "{} {}",
                             tensor.description, predicate);
  if (!tensor.variable.empty()) finding.fault.aliases = {tensor.name};
  return finding;
}

}  // namespace modellint
