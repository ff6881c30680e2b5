#include "engine/runner.h"

#include <algorithm>
#include <deque>
#include <iterator>
#include <map>
#include <memory>
#include <stdexcept>
#include <tuple>

#include "base/disk.h"
#include "base/unicode.h"
#include "engine/fingerprint.h"
#include "model/protobuf/locate.h"

namespace modellint {
namespace {

// A name from a model can be of any length.
std::string ShownText(std::string_view text) {
  constexpr size_t kMostBytes = 2000;
  if (text.size() <= kMostBytes) return Escape(text);
  return Escape(text.substr(0, kMostBytes / 2)) + " [...] " + Escape(text.substr(text.size() - kMostBytes / 2));
}

std::map<std::string_view, std::vector<RuleFault>> FaultsByRule(const Model& model, const Settings& settings) {
  std::map<std::string_view, std::vector<RuleFault>> by_rule;
  if (model.previous() != nullptr) return by_rule;
  for (RuleFault& found : model.Faults()) by_rule[found.rule].push_back(std::move(found));
  for (const auto& entry : by_rule) {
    if (settings.Find(entry.first) == nullptr) throw std::logic_error(fmt::format("there is no rule {}", entry.first));
  }
  return by_rule;
}

void CollectFindings(Model& model, bool is_later_part, const Settings& settings, std::deque<Finding>& findings) {
  std::map<std::string_view, std::vector<RuleFault>> read = FaultsByRule(model, settings);
  for (const RuleSetting& setting : settings.rules) {
    const Rule& rule = *setting.rule;
    if (setting.severity == Severity::kOff || rule.compares_models != (model.previous() != nullptr)) continue;

    const size_t first = findings.size();
    Reporter reporter(rule, settings, findings);
    if (const auto own = read.find(rule.id); own != read.end()) {
      for (RuleFault& found : own->second) reporter.Add(std::move(found.fault)).AtMost(found.ceiling);
    }
    if (rule.check != nullptr && (rule.definition != nullptr ? !is_later_part : model.IsJudgedBy(rule.id)))
      rule.check(model, reporter);
    for (size_t i = first; i < findings.size(); ++i) {
      Finding& finding = findings[i];
      // What is broken does not depend on the severity that the config gives it.
      const bool breaks = std::min(rule.severity, finding.ceiling) == Severity::kError;
      if (breaks && finding.fault.place.message != nullptr) model.MarkBroken(*finding.fault.place.message);
      if ((settings.strict || setting.strict) && finding.ceiling == Severity::kWarning)
        finding.ceiling = Severity::kError;
      finding.ceiling = std::min(finding.ceiling, setting.severity);
    }
  }
}

std::deque<Finding> FindingsOfAllParts(Model& model, const Settings& settings) {
  std::deque<Finding> findings;
  CollectFindings(model, /*is_later_part=*/false, settings, findings);
  std::unique_ptr<Model> part = model.NextPart();
  if (part == nullptr) return findings;
  for (; part != nullptr; part = part->NextPart()) CollectFindings(*part, /*is_later_part=*/true, settings, findings);
  // The order of the rules, as if there were one part.
  std::map<const Rule*, size_t> places;
  for (const RuleSetting& setting : settings.rules) places.emplace(setting.rule, places.size());
  std::ranges::stable_sort(findings, {}, [&](const Finding& finding) { return places.at(finding.rule); });
  return findings;
}

Diagnostic DiagnosticOf(const ModelSource& model, const Finding& finding, Location location) {
  std::vector<std::string> aliases;
  std::ranges::transform(finding.fault.aliases, std::back_inserter(aliases), ShownText);
  return {
      .rule = std::string(finding.rule->id),
      .severity = finding.ceiling,
      .message = ShownText(finding.fault.message),
      .help = ShownText(finding.fault.help.empty() ? finding.rule->help : std::string_view(finding.fault.help)),
      .model = model.path,
      .path = location.file.empty() ? model.file : location.file,
      .subject = ShownText(finding.fault.subject),
      .field = ShownText(location.field),
      .line = location.position.line,
      .column = location.position.column,
      .excerpt = std::move(location.excerpt.text),
      .caret = location.excerpt.caret,
      .aliases = std::move(aliases),
      .cause = finding.fault.cause,
      .former_rule = finding.rule->takes_over,
  };
}

std::vector<Diagnostic> DiagnosticsOf(const ModelSource& model, const Document* document,
                                      const std::deque<Finding>& findings) {
  std::vector<const Place*> places;
  places.reserve(findings.size());
  for (const Finding& finding : findings) places.push_back(&finding.fault.place);
  std::vector<Location> locations = Locate(*model.tree, document, places);

  std::vector<Diagnostic> diagnostics;
  diagnostics.reserve(findings.size());
  for (size_t i = 0; i < findings.size(); ++i) {
    diagnostics.push_back(DiagnosticOf(model, findings[i], std::move(locations[i])));
  }
  // Before sorting by line, so that the text and binary forms of a model count equal subjects alike.
  AddFingerprints(diagnostics);
  std::ranges::stable_sort(diagnostics, [](const Diagnostic& a, const Diagnostic& b) {
    return std::tie(a.path, a.line, a.column) < std::tie(b.path, b.line, b.column);
  });
  return diagnostics;
}

}  // namespace

std::vector<Diagnostic> RunRules(Model& model, const Settings& settings, std::vector<Unchecked>* unchecked) {
  std::deque<Finding> findings = FindingsOfAllParts(model, settings);
  std::erase_if(findings, [&](const Finding& finding) {
    if (finding.ceiling != Severity::kOff) return false;
    if (unchecked != nullptr)
      unchecked->push_back({model.path(), fmt::format("{} cannot apply: {}", finding.rule->id, finding.fault.message)});
    return true;
  });
  return DiagnosticsOf(model.source(), model.document(), findings);
}

std::vector<Diagnostic> DiagnosticsAbout(const std::string& file, const std::deque<Finding>& findings) {
  return DiagnosticsOf({.tree = &Disk(), .path = file, .file = file}, nullptr, findings);
}

RuleText TextOf(const Rule& rule) {
  return {std::string(rule.id), rule.severity, std::string(rule.summary), std::string(rule.details),
          std::string(rule.help)};
}

}  // namespace modellint
