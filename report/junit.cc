#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "base/unicode.h"
#include "report/formats.h"
#include "report/wording.h"

// JUnit XML: a suite for each model, a failing case for each error or warning, and a passing one for each note and for
// a model without diagnostics.
namespace modellint {
namespace {

struct XmlStringWriter : pugi::xml_writer {
  void write(const void* data, size_t size) override { xml.append(static_cast<const char*>(data), size); }

  std::string xml;
};

// Escape leaves no character that XML forbids.
void AddXmlAttribute(pugi::xml_node element, const char* name, std::string_view value) {
  element.append_attribute(name) = Escape(value).c_str();
}

bool FailsJunitCase(const Diagnostic& diagnostic) { return diagnostic.severity != Severity::kNote; }

pugi::xml_node AddJunitCase(pugi::xml_node suite, std::string_view model, std::string_view name,
                            std::string_view file) {
  pugi::xml_node test = suite.append_child("testcase");
  AddXmlAttribute(test, "classname", model);
  AddXmlAttribute(test, "name", name);
  AddXmlAttribute(test, "file", file);
  return test;
}

void AddJunitOutcome(pugi::xml_node test, const Diagnostic& diagnostic) {
  const pugi::xml_node outcome = test.append_child(FailsJunitCase(diagnostic) ? "failure" : "system-out");
  if (FailsJunitCase(diagnostic)) {
    AddXmlAttribute(outcome, "type", SeverityName(diagnostic.severity));
    AddXmlAttribute(outcome, "message", diagnostic.message);
  }
  // The severity goes first: a line that starts with a path could be a workflow command.
  std::string text = Escape(fmt::format("{}: {}: {} [{}]", SeverityName(diagnostic.severity), LocationText(diagnostic),
                                        MessageWithField(diagnostic), diagnostic.rule));
  if (!diagnostic.help.empty()) text += "\nhelp: " + Escape(diagnostic.help);
  outcome.text() = text.c_str();
}

struct JunitCounts {
  int tests = 0;
  int failures = 0;
};

void AddJunitSummary(pugi::xml_node element, std::string_view name, JunitCounts counts) {
  AddXmlAttribute(element, "name", name);
  element.append_attribute("tests") = counts.tests;
  element.append_attribute("failures") = counts.failures;
  element.append_attribute("errors") = 0;
}

JunitCounts AddCasesOfModel(pugi::xml_node suite, std::string_view model,
                            const std::vector<const Diagnostic*>& diagnostics) {
  if (diagnostics.empty()) {
    AddJunitCase(suite, model, "modellint", model);
    return {.tests = 1};
  }
  JunitCounts counts;
  std::unordered_map<std::string, int> uses;  // GitLab keeps only the first case of a name.
  for (const Diagnostic* diagnostic : diagnostics) {
    std::string name = diagnostic->rule;
    if (!diagnostic->subject.empty()) name += fmt::format(" '{}'", diagnostic->subject);
    if (const int use = ++uses[name]; use > 1) name += fmt::format(" ({})", use);
    AddJunitOutcome(AddJunitCase(suite, model, name, diagnostic->path), *diagnostic);
    ++counts.tests;
    if (FailsJunitCase(*diagnostic)) ++counts.failures;
  }
  return counts;
}

}  // namespace

std::string JunitReport(const RunResult& result, const ReportOptions& /*options*/) {
  std::map<std::string_view, std::vector<const Diagnostic*>> by_model;
  for (const CheckedModel& model : result.models) by_model.try_emplace(model.path);
  for (const Diagnostic& diagnostic : result.diagnostics) by_model[diagnostic.model].push_back(&diagnostic);

  pugi::xml_document document;
  const pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  AddXmlAttribute(declaration, "version", "1.0");
  AddXmlAttribute(declaration, "encoding", "UTF-8");
  pugi::xml_node suites = document.append_child("testsuites");
  JunitCounts all;
  for (const auto& [model, diagnostics] : by_model) {
    const pugi::xml_node suite = suites.append_child("testsuite");
    const JunitCounts counts = AddCasesOfModel(suite, model, diagnostics);
    AddJunitSummary(suite, model, counts);
    all.tests += counts.tests;
    all.failures += counts.failures;
  }
  AddJunitSummary(suites, "modellint", all);

  XmlStringWriter writer;
  document.save(writer, "  ");
  document.reset();  // Before the text is copied.
  return WithoutRunnerCommands(writer.xml, "&#91;");
}

}  // namespace modellint
