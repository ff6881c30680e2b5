#pragma once

#include <string>

#include "config/config.h"
#include "report/json_text.h"

namespace modellint {

// All that applies to a model or folder, each value with its source. docs/configuration.md has the keys.
ReportJson AppliedConfig(const Config& config, const ModelSource& source, const GlobTarget& location, bool is_model);

// The same for people, without the rules that nothing has set or locked.
std::string AppliedConfigAsText(const ReportJson& applied);

}  // namespace modellint
