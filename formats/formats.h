#pragma once

#include "model/format.h"

namespace modellint {

// Every format that is read.
FormatList Formats();

}  // namespace modellint
