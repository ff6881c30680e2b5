#pragma once

#include <memory>
#include <vector>

#include "base/source_text.h"
#include "formats/converter/shell/converter_command.h"

namespace modellint {

// The converter's calls in shell text, also those inside `sh -c` and containers. A call that an open quote hides is a
// command with that fault. With `any_program`, a first command that has the converter's flags counts as well.
std::vector<ConverterCommand> FindCallsInScript(const std::shared_ptr<const SourceText>& source, bool any_program);

}  // namespace modellint
