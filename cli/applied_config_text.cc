#include <algorithm>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include "base/text.h"
#include "base/unicode.h"
#include "cli/applied_config.h"
#include "report/wording.h"

namespace modellint {
namespace {

// As one would write it in YAML, without quotes.
std::string Shown(const ReportJson& value) {
  if (value.is_string()) return value.get<std::string>();
  std::vector<std::string> parts;
  for (const auto& item : value.items())
    parts.push_back((value.is_object() ? item.key() + ": " : "") + Shown(item.value()));
  const std::string text = fmt::format("{}", fmt::join(parts, ", "));
  return value.is_object() ? "{" + text + "}" : "[" + text + "]";
}

std::string ShownItems(const ReportJson& list) {
  return fmt::format("{}", fmt::join(list.get<std::vector<std::string>>(), ", "));
}

// Lines of `key: value`, with their sources in a column of comments.
class SourcedLines {
 public:
  void Add(const std::string& text, const std::string& comment = "") {
    lines_.emplace_back(Escape(text), Escape(comment));
  }

  // `entry` has `value` and `source`, or is null.
  void AddValue(const std::string& key, const ReportJson& entry) {
    if (!entry.is_null()) Add(fmt::format("{}: {}", key, Shown(entry["value"])), Shown(entry["source"]));
  }

  void AddValues(const std::string& margin, const ReportJson& entries) {
    for (const ReportJson& entry : entries) AddValue(margin + Shown(entry["name"]), entry);
  }

  void AddHeading(const std::string& key, const ReportJson& entries) {
    if (!entries.empty()) Add(key + ":");
  }

  std::string Text() const {
    constexpr size_t kLastCommentColumn = 48;
    size_t width = 0;
    for (const auto& [text, comment] : lines_) {
      if (const size_t size = CountCodePoints(text); !comment.empty() && size <= kLastCommentColumn)
        width = std::max(width, size);
    }
    std::string all;
    for (const auto& [text, comment] : lines_)
      all += comment.empty() ? text + "\n" : fmt::format("{:{}}  # {}\n", text, width, comment);
    return all;
  }

 private:
  std::vector<std::pair<std::string, std::string>> lines_;
};

void AddFileLines(const ReportJson& applied, SourcedLines& lines) {
  lines.Add("path: " + Shown(applied["path"]));
  lines.Add("config: " + (applied["config"].is_null() ? "none" : Shown(applied["config"])));
  ReportJson extended = applied["files"];
  if (extended.size() > 1) {
    extended.erase(extended.size() - 1);
    lines.Add("extends: " + Shown(extended));
  }
  for (const ReportJson& version : applied["required_version"]) lines.AddValue("required-version", version);
  const ReportJson& excluded = applied["excluded"];
  lines.AddValue("excluded by", excluded);
  if (!excluded.is_null() && !excluded["still_checked"].empty()) lines.Add("  except for the locked rules");
}

void AddLockLines(const ReportJson& locks, SourcedLines& lines) {
  lines.AddHeading("locks", locks);
  for (const ReportJson& lock : locks) {
    lines.Add(fmt::format("  {}: {}", Shown(lock["file"]), Counted(std::ssize(lock["rules"]), "rule")));
    lines.AddValue("    fail-on", lock["fail_on"]);
    lines.AddValue("    baseline", lock["baseline"]);
  }
}

void AddRuleLines(const ReportJson& rules, SourcedLines& lines) {
  lines.AddHeading("rules", rules);
  size_t untouched = 0;
  for (const ReportJson& rule : rules) {
    const ReportJson& locked_by = rule["locked_by"];
    if (rule["source"] == "default" && rule["options"].empty() && locked_by.empty()) {
      ++untouched;
      continue;
    }
    lines.Add(fmt::format("  {}: {}", Shown(rule["id"]), Shown(rule["severity"])),
              Shown(rule["source"]) + (locked_by.empty() ? "" : ", locked at " + ShownItems(locked_by)));
    lines.AddValues("    ", rule["options"]);
  }
  if (untouched == 0) return;
  lines.Add(fmt::format("  # {} as by default; --format json lists all",
                        untouched == rules.size() ? "All are" : "The others are"));
}

void AddWaiverLines(const ReportJson& waivers, SourcedLines& lines) {
  lines.AddHeading("waivers", waivers);
  for (const ReportJson& waiver : waivers) {
    lines.Add("  - rule: " + Shown(waiver["rule"]),
              Shown(waiver["source"]) + (waiver["expired"] == true ? ", expired" : ""));
    if (!waiver["paths"].empty()) lines.Add("    path: " + Shown(waiver["paths"]));
    for (const char* key : {"subject", "reason", "owner", "until"}) {
      if (!waiver[key].is_null()) lines.Add(fmt::format("    {}: {}", key, Shown(waiver[key])));
    }
  }
}

}  // namespace

std::string AppliedConfigAsText(const ReportJson& applied) {
  SourcedLines lines;
  AddFileLines(applied, lines);
  lines.AddValue("fail-on", applied["fail_on"]);
  lines.AddValue("baseline", applied["baseline"]);
  lines.AddValues("", applied["ties"]);
  lines.AddHeading("target", applied["target"]);
  lines.AddValues("  ", applied["target"]);
  AddLockLines(applied["locks"], lines);
  AddRuleLines(applied["rules"], lines);
  lines.AddHeading("overrides", applied["overrides"]);
  for (const ReportJson& entry : applied["overrides"]) {
    lines.Add("  - paths: " + Shown(entry["paths"]),
              Shown(entry["source"]) + (entry["matches"] == true ? ", applies" : ", does not match this path"));
  }
  AddWaiverLines(applied["waivers"], lines);
  return WithoutRunnerCommands(lines.Text());
}

}  // namespace modellint
