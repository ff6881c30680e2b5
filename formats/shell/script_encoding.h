#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "model/place.h"
#include "model/severity.h"

namespace modellint {

struct EncodingFault {
  Fault fault;
  Severity ceiling = Severity::kError;
};

// Where a call's program and its last argument are.
struct CallExtent {
  Place first;
  Place last;
};

// Whether the way in which a script was saved changes what a shell makes of its calls. `bytes` are the file's own, and
// `calls` were found in its normalized text. `program` is for messages: "converter".
std::optional<EncodingFault> FindEncodingFault(std::string_view bytes, std::span<const CallExtent> calls,
                                               std::string_view program);

}  // namespace modellint
