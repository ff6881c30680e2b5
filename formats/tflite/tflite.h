#pragma once

#include "model/format.h"

namespace modellint {

extern const Format kTfliteFormat;

}  // namespace modellint
