#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/config_position.h"
#include "engine/waiver.h"
#include "model/place.h"

// These rules are about a whole run, not a model, so the command that has seen the run asks for their findings.
namespace modellint {

struct ConfigFinding {
  std::string_view rule_id;
  Fault fault;
};

ConfigFinding ExpiredWaiver(const Waiver& waiver);
ConfigFinding UnusedWaiver(const Waiver& waiver);
ConfigFinding UnusedOverride(const std::string& config, ConfigPosition at, const std::vector<Glob>& paths);
// `other` lies beside the config, and is not read.
ConfigFinding UnreadConfig(const std::string& config, std::string_view other);
// `key` is `flags` or `graph`, and `written` the path from the config's folder.
ConfigFinding MissingTiedFile(const std::string& config, ConfigPosition at, std::string_view key,
                              std::string_view written);

}  // namespace modellint
