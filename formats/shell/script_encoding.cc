#include "formats/shell/script_encoding.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/text.h"
#include "base/unicode.h"

namespace modellint {
namespace {

EncodingFault LineEndFault(const std::string& file, size_t line, std::string_view effect, Severity ceiling) {
  return {{InFile(file, static_cast<int>(line), 1), "line ends", "this line ends in CR LF, so " + std::string(effect),
           "save the script with LF line ends; `*.sh text eol=lf` in .gitattributes keeps them"},
          ceiling};
}

std::optional<EncodingFault> FindLineEndFault(std::string_view bytes, std::span<const CallExtent> calls,
                                              std::string_view program) {
  const std::vector<std::string_view> lines = Split(bytes, '\n');
  const std::string& file = calls[0].first.file;
  std::optional<EncodingFault> lesser;
  for (const CallExtent& call : calls) {
    const size_t last = std::min(static_cast<size_t>(call.last.line), lines.size());
    // The call may itself continue the line before it.
    for (auto line = static_cast<size_t>(std::max(1, call.first.line - 1)); line <= last; ++line) {
      if (!lines[line - 1].ends_with("\\\r") || Trim(lines[line - 1]).starts_with('#')) continue;
      return LineEndFault(file, line,
                          fmt::format("its backslash continues nothing, and a shell cuts the {}'s call here", program),
                          Severity::kError);
    }
    if (!lesser && last > 0 && lines[last - 1].ends_with('\r') && !Contains(lines[last - 1], " #"))
      lesser = LineEndFault(file, last, "a shell adds a carriage return to its last word", Severity::kWarning);
  }
  if (!lesser && lines[0].starts_with("#!") && lines[0].ends_with('\r'))
    return LineEndFault(file, 1, "the script's interpreter is not found", Severity::kWarning);
  return lesser;
}

}  // namespace

std::optional<EncodingFault> FindEncodingFault(std::string_view bytes, std::span<const CallExtent> calls,
                                               std::string_view program) {
  if (calls.empty()) return std::nullopt;
  const Place& first = calls[0].first;
  std::string start(bytes.substr(0, 4));
  const TextEncoding encoding = NormalizeText(start);
  if (encoding.utf16) {
    return EncodingFault{
        {InFile(first.file, 1, 1), "encoding", "the script is in UTF-16, which no shell runs", "save it as UTF-8"}};
  }
  if (encoding.byte_order_mark && first.line == 1 && first.column == 1) {
    return EncodingFault{{first, "encoding", "a shell takes the script's byte order mark for a part of this name",
                          "save it as UTF-8 without a byte order mark"}};
  }
  return Contains(bytes, "\r\n") ? FindLineEndFault(bytes, calls, program) : std::nullopt;
}

}  // namespace modellint
