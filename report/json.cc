#include "report/json.h"

#include <charconv>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "base/unicode.h"
#include "report/formats.h"
#include "report/json_text.h"
#include "report/wording.h"

namespace modellint {
namespace {

constexpr int kJsonReportVersion = 1;

// JSON cannot hold a path that is not UTF-8. Such a one is shown escaped, and its bytes go to KEY_hex.
void PutPath(ReportJson& json, const std::string& key, const std::string& path) {
  if (IsValidUtf8(path)) {
    json[key] = path;
    return;
  }
  json[key] = Escape(path);
  std::string hex;
  for (const char byte : path) hex += fmt::format("{:02x}", static_cast<uint8_t>(byte));
  json[key + "_hex"] = hex;
}

ReportJson NumberOrNull(int number) { return number == 0 ? ReportJson() : ReportJson(number); }

ReportJson ValueChangesAsJson(const ValueChanges& changes) {
  const auto or_null = [](std::optional<double> number) { return number ? ReportJson(*number) : ReportJson(); };
  ReportJson changed = ReportJson::array();
  for (const TensorChange& change : changes.changed) {
    changed.push_back({{"name", change.name},
                       {"relative", or_null(change.relative)},
                       {"max_abs", or_null(change.max_abs)},
                       {"changed", change.changed},
                       {"values", change.values}});
  }
  return {{"identical", changes.identical}, {"changed", std::move(changed)}, {"added", changes.added},
          {"removed", changes.removed},     {"reshaped", changes.reshaped},  {"unreadable", changes.unreadable}};
}

ReportJson ModelAsJson(const CheckedModel& model) {
  ReportJson json;
  PutPath(json, "path", model.path);
  json["kind"] = model.kind;
  if (model.suppressed > 0) json["suppressed"] = model.suppressed;
  if (model.not_compared) json["compared"] = false;
  if (model.values) json["values"] = ValueChangesAsJson(*model.values);
  return json;
}

ReportJson DiagnosticAsJson(const Diagnostic& diagnostic) {
  ReportJson json;
  json["rule"] = diagnostic.rule;
  json["severity"] = SeverityName(diagnostic.severity);
  json["message"] = diagnostic.message;
  json["help"] = diagnostic.help;
  PutPath(json, "model", diagnostic.model);
  PutPath(json, "path", diagnostic.path);
  if (!diagnostic.archive.empty()) PutPath(json, "archive", diagnostic.archive);
  if (diagnostic.is_bulk) json["bulk"] = true;
  if (!diagnostic.stand_in.empty()) PutPath(json, "stand_in", diagnostic.stand_in);
  json["subject"] = diagnostic.subject;
  if (!diagnostic.subjects.empty()) json["subjects"] = diagnostic.subjects;
  json["field"] = diagnostic.field;
  json["line"] = NumberOrNull(diagnostic.line);
  json["column"] = NumberOrNull(diagnostic.column);
  json["fingerprint"] = diagnostic.fingerprint;
  if (!diagnostic.excerpt.empty()) {
    json["excerpt"] = diagnostic.excerpt;
    json["caret"] = diagnostic.caret;
  }
  return json;
}

ReportJson RuleAsJson(const RuleText& rule) {
  return {{"id", rule.id},
          {"severity", SeverityName(rule.severity)},
          {"summary", rule.summary},
          {"details", rule.details},
          {"help", rule.help}};
}

ReportJson UncheckedAsJson(const Unchecked& one) {
  ReportJson json;
  PutPath(json, "path", one.path);
  json["reason"] = Escape(one.reason);
  return json;
}

ReportJson ShardedEntryAsJson(const ShardedEntry& entry) {
  return {{"used", entry.used},
          {"fails", entry.fails},
          {"diagnostic", DiagnosticAsJson(entry.diagnostic)},
          {"rule", RuleAsJson(entry.rule)}};
}

ReportJson SummaryAsJson(const RunResult& result) {
  return {{"models", result.models.size()},
          {"skipped", result.skipped},
          {"error", CountOf(result, Severity::kError)},
          {"warning", CountOf(result, Severity::kWarning)},
          {"note", CountOf(result, Severity::kNote)},
          {"suppressed", result.suppressed},
          {"excluded", result.excluded}};
}

// Not the ordered type, which takes quadratic time in an object's keys.
using ParsedJson = nlohmann::json;

// Takes typed values out of objects, and remembers the first key that did not have one.
class JsonReportReader {
 public:
  Result<SavedReport> Read(const ParsedJson& root) {
    SavedReport report;
    RunResult& result = report.result;
    for (const ParsedJson& json : List(root, "models")) {
      result.models.push_back({Path(json, "path"), Line(json, "kind"), Count(json, "suppressed"),
                               json.contains("compared") && !Flag(json, "compared")});
      if (json.contains("values")) result.models.back().values = ReadValueChanges(Member(json, "values"));
    }
    for (const ParsedJson& json : List(root, "diagnostics")) result.diagnostics.push_back(ReadDiagnostic(json));
    for (const ParsedJson& json : List(root, "rules")) result.rules.push_back(ReadRule(json));
    if (root.contains("not_checked")) {
      for (const ParsedJson& json : List(root, "not_checked"))
        result.unchecked.push_back({Path(json, "path"), Line(json, "reason")});
    }
    if (root.contains("config_entries")) result.sharded_entries = ReadShardedEntries(List(root, "config_entries"));
    const ParsedJson& summary = Member(root, "summary");
    Require(summary.is_object(), "summary");
    result.skipped = Count(summary, "skipped");
    result.suppressed = Count(summary, "suppressed");
    result.excluded = Count(summary, "excluded");
    result.failed = Flag(root, "failed");
    if (root.contains("shard")) {
      const auto shard = Shard::Parse(Text(root, "shard"));
      Require(shard.has_value(), "shard");
      report.shard = shard.value_or(Shard{});
    }
    if (!bad_key_.empty()) return Fail("'{}' is missing or has a wrong value", bad_key_);
    return report;
  }

  static const ParsedJson& Member(const ParsedJson& json, std::string_view key) {
    static const ParsedJson kAbsent;
    const auto found = json.find(key);
    return found == json.end() ? kAbsent : *found;
  }

 private:
  Diagnostic ReadDiagnostic(const ParsedJson& json) {
    return {.rule = Line(json, "rule"),
            .severity = Level(json),
            .message = Line(json, "message"),
            .help = Line(json, "help"),
            .model = Path(json, "model"),
            .path = Path(json, "path"),
            .subject = Line(json, "subject"),
            .field = Line(json, "field"),
            .line = Count(json, "line"),
            .column = Count(json, "column"),
            .fingerprint = Line(json, "fingerprint"),
            .excerpt = json.contains("excerpt") ? Line(json, "excerpt") : "",
            .caret = Count(json, "caret"),
            .subjects = json.contains("subjects") ? Lines(json, "subjects") : std::vector<std::string>(),
            .is_bulk = json.contains("bulk") && Flag(json, "bulk"),
            .stand_in = json.contains("stand_in") ? Path(json, "stand_in") : "",
            .archive = json.contains("archive") ? Path(json, "archive") : ""};
  }

  ValueChanges ReadValueChanges(const ParsedJson& json) {
    ValueChanges changes{.identical = Count<int64_t>(json, "identical"),
                         .added = Lines(json, "added"),
                         .removed = Lines(json, "removed"),
                         .reshaped = Lines(json, "reshaped"),
                         .unreadable = Lines(json, "unreadable")};
    for (const ParsedJson& one : List(json, "changed")) {
      changes.changed.push_back({Line(one, "name"), Count<int64_t>(one, "values"), Count<int64_t>(one, "changed"),
                                 Number(one, "relative"), Number(one, "max_abs")});
    }
    return changes;
  }

  RuleText ReadRule(const ParsedJson& json) {
    return {Line(json, "id"), Level(json), Text(json, "summary"), Text(json, "details"), Text(json, "help")};
  }

  std::vector<ShardedEntry> ReadShardedEntries(const ParsedJson& list) {
    std::vector<ShardedEntry> entries;
    for (const ParsedJson& json : list) {
      entries.push_back({Flag(json, "used"), Flag(json, "fails"), ReadDiagnostic(Member(json, "diagnostic")),
                         ReadRule(Member(json, "rule"))});
    }
    return entries;
  }

  bool Flag(const ParsedJson& json, std::string_view key) {
    const ParsedJson& value = Member(json, key);
    return Require(value.is_boolean(), key) && value.get<bool>();
  }

  std::vector<std::string> Lines(const ParsedJson& json, std::string_view key) {
    std::vector<std::string> lines;
    for (const ParsedJson& value : List(json, key)) {
      if (Require(value.is_string(), key)) lines.push_back(Escape(value.get<std::string>()));
    }
    return lines;
  }

  bool Require(bool holds, std::string_view key) {
    if (!holds && bad_key_.empty()) bad_key_ = key;
    return holds;
  }

  const ParsedJson& List(const ParsedJson& json, std::string_view key) {
    const ParsedJson& list = Member(json, key);
    Require(list.is_array(), key);
    return list;
  }

  std::string Text(const ParsedJson& json, const std::string& key) {
    const ParsedJson& value = Member(json, key);
    return Require(value.is_string(), key) ? value.get<std::string>() : "";
  }

  std::string Line(const ParsedJson& json, const std::string& key) { return Escape(Text(json, key)); }

  // Absent or null is 0.
  template <typename Integer = int>
  Integer Count(const ParsedJson& json, const std::string& key) {
    const ParsedJson& value = Member(json, key);
    if (value.is_null()) return 0;
    const bool fits =
        value.is_number_unsigned() && std::cmp_less(value.get<uint64_t>(), std::numeric_limits<Integer>::max());
    return Require(fits, key) ? value.get<Integer>() : 0;
  }

  std::optional<double> Number(const ParsedJson& json, const std::string& key) {
    const ParsedJson& value = Member(json, key);
    return value.is_null() || !Require(value.is_number(), key) ? std::nullopt : std::optional(value.get<double>());
  }

  Severity Level(const ParsedJson& json) {
    const Severity severity = SeverityNamed(Text(json, "severity")).value_or(Severity::kOff);
    Require(severity != Severity::kOff, "severity");
    return severity;
  }

  std::string Path(const ParsedJson& json, const std::string& key) {
    const std::string hex_key = key + "_hex";
    if (!json.contains(hex_key)) return Text(json, key);
    const std::string hex = Text(json, hex_key);
    std::string path;
    Require(hex.size() % 2 == 0, hex_key);
    for (size_t i = 0; i + 2 <= hex.size(); i += 2) {
      uint8_t byte = 0;
      Require(std::from_chars(hex.data() + i, hex.data() + i + 2, byte, 16).ptr == hex.data() + i + 2, hex_key);
      path += static_cast<char>(byte);
    }
    return path;
  }

  std::string bad_key_;
};

}  // namespace

std::string JsonReport(const RunResult& result, const ReportOptions& options) {
  std::string text = fmt::format("{{\n  \"version\": {}", kJsonReportVersion);
  const auto add = [&](std::string_view key, const std::string& value) {
    text.append(",\n  \"").append(key).append("\": ").append(value);
  };
  if (options.shard.count > 1) add("shard", JsonText(options.shard.Text()));
  add("models", JsonLines(result.models, "  ", ModelAsJson));
  add("diagnostics", JsonLines(result.diagnostics, "  ", DiagnosticAsJson));
  add("rules", JsonLines(result.rules, "  ", RuleAsJson));
  add("not_checked", JsonLines(result.unchecked, "  ", UncheckedAsJson));
  if (result.sharded_entries) add("config_entries", JsonLines(*result.sharded_entries, "  ", ShardedEntryAsJson));
  add("summary", JsonText(SummaryAsJson(result)));
  add("failed", JsonText(result.failed));
  text += "\n}\n";
  return text;
}

Result<SavedReport> ParseJsonReport(std::string_view text) {
  const auto root = ParsedJson::parse(text, nullptr, /*allow_exceptions=*/false);
  if (root.is_discarded()) return Fail("it is not JSON, or is cut short");
  const ParsedJson& version = JsonReportReader::Member(root, "version");
  if (!version.is_number_integer()) return Fail("it is not a report written with --format json");
  if (version.get<int64_t>() != kJsonReportVersion) {
    return Fail("it is a report of version {}, and this modellint reads version {}", version.get<int64_t>(),
                kJsonReportVersion);
  }
  return JsonReportReader().Read(root);
}

}  // namespace modellint
