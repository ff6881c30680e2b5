#pragma once

#include <string>

#include "engine/diagnostic.h"

namespace modellint {

// "3 tensors changed, 5 identical, 1 added"
std::string ValueChangeCounts(const ValueChanges& changes);
// "12.5%", or "unknown" if the values are no finite numbers.
std::string RelativeChangeText(const TensorChange& change);
// What `diff --values` adds to the text report for this model, escaped. Empty without it.
std::string ValueChangesText(const CheckedModel& model);

}  // namespace modellint
