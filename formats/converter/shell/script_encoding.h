#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "formats/converter/shell/converter_command.h"
#include "model/place.h"
#include "model/severity.h"

namespace modellint {

struct EncodingFault {
  Fault fault;
  Severity ceiling = Severity::kError;
};

// Whether the way in which a script was saved changes what a shell makes of its calls. `bytes` are the file's own, and
// `calls` were found in its normalized text.
std::optional<EncodingFault> FindEncodingFault(std::string_view bytes, std::span<const ConverterCommand> calls);

}  // namespace modellint
