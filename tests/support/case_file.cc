#include "tests/support/case_file.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "base/disk.h"
#include "base/text.h"
#include "base/write_file.h"

namespace modellint {
namespace {

bool IsCaseMarker(std::string_view line) {
  return line.starts_with("=== ") || line.starts_with("--- ") || line.starts_with("$ ") || line == "$";
}

std::vector<std::string> MarkerWords(std::string_view text) {
  std::vector<std::string> words;
  for (text = Trim(text); !text.empty(); text = Trim(text)) {
    const bool quoted = text.front() == '"';
    if (quoted) text.remove_prefix(1);
    const size_t size = std::min(text.find(quoted ? '"' : ' '), text.size());
    words.emplace_back(text.substr(0, size));
    text.remove_prefix(std::min(size + 1, text.size()));
  }
  return words;
}

// A marker and the lines after it, up to the next marker and without blank ones at the end.
LineSpan BlockAt(const std::vector<std::string_view>& lines, size_t begin) {
  size_t end = begin + 1;
  while (end < lines.size() && !IsCaseMarker(lines[end])) ++end;
  while (Trim(lines[end - 1]).empty()) --end;
  return {begin, end};
}

Result<CaseSection> ReadSection(const std::vector<std::string_view>& lines, LineSpan block) {
  const std::string_view marker = lines[block.begin];
  CaseSection section = {.lines = block};
  if (marker.starts_with('$')) {
    section.words = {"$", std::string(Trim(marker.substr(1)))};
    return section;
  }
  section.words = MarkerWords(marker.substr(4));
  if (section.words.empty()) return Fail("the marker names nothing");
  for (size_t i = block.begin + 1; i < block.end; ++i) {
    const bool escaped = lines[i].starts_with('\\') && IsCaseMarker(lines[i].substr(1));
    section.text.append(lines[i].substr(escaped ? 1 : 0)).append("\n");
  }
  return section;
}

Status AddCaseBlock(const std::vector<std::string_view>& lines, LineSpan block, CaseFile& file) {
  const std::string_view marker = lines[block.begin];
  if (marker.starts_with("=== ")) {
    const size_t colon = marker.find(": ");
    const std::string kind(marker.substr(4, colon - 4));
    if (colon == std::string_view::npos || (kind != "fault" && kind != "healthy" && kind != "case")) {
      return Fail("a case starts with '=== fault: TITLE', '=== healthy: TITLE' or '=== case: TITLE'");
    }
    file.cases.push_back({.kind = kind, .title = std::string(marker.substr(colon + 2)), .lines = block});
    return {};
  }
  auto section = ReadSection(lines, block);
  if (!section) return section.error();
  (file.cases.empty() ? file.shared : file.cases.back().sections).push_back(std::move(*section));
  if (!file.cases.empty()) file.cases.back().lines.end = block.end;
  return {};
}

// By path, then by the lines that they replace.
using CaseRewrites = std::map<std::string, std::map<std::pair<size_t, size_t>, std::string>>;

CaseRewrites& PendingCaseRewrites() {
  static CaseRewrites rewrites;
  return rewrites;
}

}  // namespace

bool CaseSection::is_expectation() const {
  constexpr std::string_view kNames[] = {"expect", "status", "stdout", "stderr", "output", "absent"};
  return std::ranges::find(kNames, words.front()) != std::end(kNames);
}

Result<CaseFile> ReadCaseFile(const std::string& path) {
  const auto text = Disk().Read(path, INT32_MAX);
  if (!text) return Fail("{}: {}", path, text.error().message);
  const std::vector<std::string_view> lines = Split(*text, '\n');
  CaseFile file = {.path = path};
  for (size_t i = 0; i < lines.size(); ++i) {
    if (!IsCaseMarker(lines[i])) continue;
    const Status added = AddCaseBlock(lines, BlockAt(lines, i), file);
    if (!added) return Fail("{}:{}: {}", path, i + 1, added.error().message);
  }
  return file;
}

std::string AsSectionText(std::string_view text) {
  if (text.empty()) return "";
  if (text.ends_with('\n')) text.remove_suffix(1);
  std::string escaped;
  for (const std::string_view line : Split(text, '\n')) {
    escaped.append(IsCaseMarker(line) ? "\\" : "").append(line).append("\n");
  }
  return escaped;
}

void ScheduleCaseRewrite(const std::string& path, LineSpan lines, std::string text) {
  PendingCaseRewrites()[path][{lines.begin, lines.end}] = std::move(text);
}

Status ApplyCaseRewrites() {
  for (const auto& [path, rewrites] : PendingCaseRewrites()) {
    const auto old_text = Disk().Read(path, INT32_MAX);
    if (!old_text) return Fail("{}: {}", path, old_text.error().message);
    std::vector<std::string_view> lines = Split(*old_text, '\n');
    if (lines.back().empty()) lines.pop_back();
    std::string text;
    size_t next = 0;
    const auto copy_up_to = [&](size_t end) {
      for (; next < std::min(end, lines.size()); ++next) text.append(lines[next]).append("\n");
    };
    for (const auto& [span, replacement] : rewrites) {
      copy_up_to(span.first);
      text += replacement;
      next = span.second;
    }
    copy_up_to(lines.size());
    if (const Status written = WriteFileAtomically(path, text); !written) {
      return Fail("{}: {}", path, written.error().message);
    }
  }
  return {};
}

}  // namespace modellint
