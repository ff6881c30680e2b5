#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/diagnostic.h"
#include "report/table.h"

namespace modellint {

// The tensors whose change has no measure, each list with what to call it: "added".
using NamedTensorList = std::pair<std::string_view, const std::vector<std::string>*>;
std::array<NamedTensorList, 4> UnmeasuredTensors(const ValueChanges& changes);

// "3 tensors changed, 5 identical, 1 added"
std::string ValueChangeCounts(const ValueChanges& changes);
// The name, the relative change, the largest step and the count of changed values. None of it is escaped.
TableRow ChangeRow(const TensorChange& change);
// What `diff --values` adds to the text report for this model, escaped. Empty without it.
std::string ValueChangesText(const CheckedModel& model);

}  // namespace modellint
