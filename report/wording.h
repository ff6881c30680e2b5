#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/diagnostic.h"

// What several formats say alike.
namespace modellint {

int CountOf(const RunResult& result, Severity severity);

// "2 errors and 1 warning in 3 models (1 file skipped)."
std::string SummaryLine(const RunResult& result);

// A line for each of the first few things that were not checked, escaped.
std::string UncheckedLines(const RunResult& result);

// "path" or "path:line:column", escaped.
std::string LocationText(const Diagnostic& diagnostic);

// The message and, for a binary file, the field path: for formats that have no place of their own for it.
std::string MessageWithField(const Diagnostic& diagnostic);

// For formats that name a file of the repository: one about a member is moved to its archive, and names the member.
Diagnostic AtFileOnDisk(Diagnostic diagnostic);

// For formats that are cut off at some length: errors first, and within a severity each rule's first diagnostic in each
// model before any second one, so that a flood of one fault hides no other. Gives indexes into `result.diagnostics`.
std::vector<size_t> ByImportance(const RunResult& result);

// The fingerprint of each diagnostic, with a number added to those that repeat an earlier one.
std::vector<std::string> UniqueFingerprints(const RunResult& result);

std::string ReplaceEvery(std::string_view text, std::string_view from, std::string_view to);

// GitHub, Azure Pipelines and TeamCity take `##[`, `##vso[` and `##teamcity[` anywhere in a log for a command, so no
// format lets them through. `bracket` is how the format spells an inert one.
std::string WithoutRunnerCommands(std::string_view text, std::string_view bracket = "\\[");
// The same for lines of plain text, of which none may start with `::` either.
std::string AsPlainLog(std::string_view lines);

}  // namespace modellint
