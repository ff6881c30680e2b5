#include "report/formats.h"

#include <algorithm>

namespace modellint {

std::span<const ReportFormat> ReportFormats() {
  static constexpr ReportFormat kFormats[] = {
      {"text", TextReport},     {"json", JsonReport},   {"sarif", SarifReport},       {"github", GithubReport},
      {"gitlab", GitlabReport}, {"junit", JunitReport}, {"markdown", MarkdownReport},
  };
  return kFormats;
}

const ReportFormat* FindReportFormat(std::string_view name) {
  const auto formats = ReportFormats();
  const auto found = std::ranges::find(formats, name, &ReportFormat::name);
  return found == formats.end() ? nullptr : &*found;
}

}  // namespace modellint
