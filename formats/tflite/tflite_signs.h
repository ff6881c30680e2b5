#pragma once

#include <string>

#include "base/file.h"
#include "base/tree.h"
#include "model/format.h"
#include "model/place.h"

// Telling a TFLite model, even a broken one, from a file that only has its ending.
namespace modellint {

bool IsMeantAsTflite(const Tree& tree, const std::string& path, Mention mention);

// Rewords the fault of a file that did not load, if its content shows the cause.
void NameCauseOfMalformation(const File& file, Fault& fault);

}  // namespace modellint
