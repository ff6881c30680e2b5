#pragma once

#include <deque>
#include <string>
#include <vector>

#include "engine/diagnostic.h"
#include "engine/settings.h"
#include "model/model.h"

namespace modellint {

// Runs the rules that are on: those that compare models if the model has a previous one, and otherwise the rest.
// The diagnostics are located, escaped and fingerprinted, and their order depends on the model alone.
// `unchecked` gets the rules that cannot apply to it.
std::vector<Diagnostic> RunRules(Model& model, const Settings& settings, std::vector<Unchecked>* unchecked = nullptr);

// The same for findings about a file that is no model. The ceiling of each is its severity.
std::vector<Diagnostic> DiagnosticsAbout(const std::string& file, const std::deque<Finding>& findings);

RuleText TextOf(const Rule& rule);

}  // namespace modellint
