#include "tests/support/case_runner.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/disk.h"
#include "base/text.h"
#include "report/json.h"
#include "report/wording.h"
#include "tests/support/case_folder.h"

namespace modellint {
namespace {

// Outside the case's folder, so that the program does not find it.
constexpr std::string_view kCaseReport = "../report.json";

// The shared sections and the case's own, with the default command where the case leaves it out.
std::vector<CaseSection> StepsOf(const CaseFile& file, const TestCase& test) {
  std::vector<CaseSection> steps = file.shared;
  CaseSection command = {.words = {"$", "check ."}};
  if (!steps.empty() && steps.back().is_command()) {
    command = steps.back();
    steps.pop_back();
  }
  const auto first = std::ranges::find_if(
      test.sections, [](const CaseSection& section) { return section.is_command() || section.is_expectation(); });
  steps.insert(steps.end(), test.sections.begin(), first);
  if (first == test.sections.end() || !first->is_command()) {
    command.lines = {test.lines.begin, first == test.sections.end() ? test.lines.end : first->lines.begin};
    steps.push_back(command);
  }
  steps.insert(steps.end(), first, test.sections.end());
  return steps;
}

bool HasSection(std::span<const CaseSection> sections, std::string_view name) {
  return std::ranges::any_of(sections, [&](const CaseSection& section) { return section.words.front() == name; });
}

// As a section would hold it.
std::string WithOneLineEnd(std::string text) {
  text.erase(text.find_last_not_of('\n') + 1);
  return text.empty() ? text : text + "\n";
}

class CaseRun {
 public:
  CaseRun(const CaseFile& file, const TestCase& test, const std::string& rule)
      : file_(file), test_(test), rule_(rule) {}

  void Run() {
    const std::vector<CaseSection> steps = StepsOf(file_, test_);
    for (auto step = steps.begin(); step != steps.end();) {
      const auto next = std::find_if_not(step + 1, steps.end(), std::mem_fn(&CaseSection::is_expectation));
      Status done = step->is_command() ? RunCommand(*step, {step + 1, next}) : folder_.Apply(*step);
      if (done && !step->is_command() && next != step + 1) done = Fail("an expectation must follow its command");
      if (!done) return Complain(step->lines, done.error().message);
      step = next;
    }
    if (test_.kind == "case") return;
    if (rule_.empty()) return Complain(test_.lines, "outside tests/rules/ a case starts with '=== case:'");
    if (reported_rule_ != (test_.kind == "fault")) {
      Complain(test_.lines, fmt::format("a {} case must {}report {}", test_.kind, reported_rule_ ? "not " : "", rule_));
    }
  }

 private:
  Status RunCommand(const CaseSection& command, std::span<const CaseSection> expectations) {
    if (Status flushed = folder_.Flush(); !flushed) return flushed;
    const Sandbox& sandbox = folder_.sandbox();
    std::filesystem::remove(sandbox.PathOf(kCaseReport));
    std::string line = command.words[1];
    const std::string verb = line.substr(0, line.find(' '));
    if (verb == "check" || verb == "diff" || verb == "merge") {
      line.insert(verb.size(), fmt::format(" --report json={}", kCaseReport));
    }
    result_ = sandbox.Run("modellint " + line);
    if (Status read = ReadDiagnostics(); !read) return read;
    for (const CaseSection& expectation : expectations) Check(expectation);
    CheckDefaults(command, expectations);
    return {};
  }

  Status ReadDiagnostics() {
    diagnostics_.clear();
    const auto text = folder_.sandbox().Read(kCaseReport);
    if (!text) return {};
    const auto report = ParseJsonReport(*text);
    if (!report) return Fail("the JSON report is bad: {}", report.error().message);
    for (const Diagnostic& diagnostic : report->result.diagnostics) {
      diagnostics_ += fmt::format("{}: {}: {} [{}]\n", LocationText(diagnostic), SeverityName(diagnostic.severity),
                                  diagnostic.message, diagnostic.rule);
      reported_rule_ = reported_rule_ || diagnostic.rule == rule_;
    }
    return {};
  }

  void CheckDefaults(const CaseSection& command, std::span<const CaseSection> expectations) {
    const bool bad_status = !HasSection(expectations, "status") && result_.status != 0 && result_.status != 1;
    if (bad_status || (!HasSection(expectations, "stderr") && !result_.err.empty())) {
      Complain(command.lines, fmt::format("exit status {}, and standard error:\n{}", result_.status, result_.err));
    }
    const auto has = [&](std::string_view name) { return HasSection(expectations, name); };
    if (diagnostics_.empty() || has("expect") || has("stdout") || has("output")) return;
    if (IsUpdating(command)) {
      ScheduleCaseRewrite(file_.path, {command.lines.end, command.lines.end}, "--- expect\n" + Portable(diagnostics_));
    } else {
      Complain(command.lines, "unexpected diagnostics:\n" + diagnostics_);
    }
  }

  void Check(const CaseSection& expectation) {
    const std::vector<std::string>& words = expectation.words;
    const std::string& name = words.front();
    const bool has_operand = name == "status" || name == "absent" || name == "output";
    if (has_operand && words.size() < 2) return Complain(expectation.lines, "a word is missing");
    const size_t mode_index = has_operand ? 2 : 1;
    const std::string mode = words.size() > mode_index ? words[mode_index] : "";

    if (name == "status") {
      if (words[1] == std::to_string(result_.status)) return;
      Complain(expectation.lines, fmt::format("the exit status is {}\n{}{}", result_.status, result_.out, result_.err));
    } else if (name == "absent") {
      if (Disk().Exists(folder_.sandbox().PathOf(words[1]))) Complain(expectation.lines, "the file exists");
    } else if (name == "output") {
      const auto text = folder_.sandbox().Read(words[1]);
      if (!text) return Complain(expectation.lines, text.error().message);
      CheckText(expectation, mode, Portable(*text));
    } else if (name == "expect") {
      CheckText(expectation, mode, Portable(diagnostics_));
    } else {
      CheckText(expectation, mode, Portable(name == "stdout" ? result_.out : result_.err));
    }
  }

  void CheckText(const CaseSection& expectation, const std::string& mode, const std::string& actual) {
    if (mode.empty()) return CheckExactText(expectation, WithOneLineEnd(actual));
    if (mode != "contains" && mode != "lacks") return Complain(expectation.lines, "say 'contains' or 'lacks'");
    if (expectation.text.empty()) return Complain(expectation.lines, "there is nothing to look for");
    for (const std::string_view line : Split(expectation.text, '\n')) {
      if (line.empty() || Contains(actual, line) == (mode == "contains")) continue;
      Complain(expectation.lines, fmt::format("'{}' is {}in:\n{}", line, mode == "contains" ? "not " : "", actual));
    }
  }

  void CheckExactText(const CaseSection& expectation, const std::string& actual) {
    if (actual == expectation.text) return;
    if (IsUpdating(expectation)) {
      ScheduleCaseRewrite(file_.path, {expectation.lines.begin + 1, expectation.lines.end}, AsSectionText(actual));
    } else {
      Complain(expectation.lines, fmt::format("expected:\n{}but got:\n{}", expectation.text, actual));
    }
  }

  // Shared sections are never rewritten: they belong to other cases too.
  bool IsUpdating(const CaseSection& section) const {
    return std::getenv("MODELLINT_UPDATE") != nullptr && section.lines.begin >= test_.lines.begin;
  }

  std::string Portable(const std::string& text) const { return ReplaceEvery(text, folder_.sandbox().folder(), "$PWD"); }

  void Complain(LineSpan lines, const std::string& message) const {
    ADD_FAILURE_AT(file_.path.c_str(), static_cast<int>(lines.begin + 1)) << message;
  }

  const CaseFile& file_;
  const TestCase& test_;
  const std::string& rule_;
  CaseFolder folder_;
  ShellResult result_;
  std::string diagnostics_;
  bool reported_rule_ = false;
};

}  // namespace

void RunTestCase(const CaseFile& file, const TestCase& test, const std::string& rule) {
  CaseRun(file, test, rule).Run();
}

}  // namespace modellint
