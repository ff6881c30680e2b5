#include "report/table.h"

#include <algorithm>

#include "base/unicode.h"

namespace modellint {

void WriteTable(size_t rows, const std::function<TableRow(size_t)>& row_at, std::string_view margin,
                const TextSink& write) {
  constexpr size_t kWidestColumn = 72;
  constexpr size_t kGap = 2;
  std::vector<size_t> widths;
  for (size_t at = 0; at < rows; ++at) {
    const TableRow row = row_at(at);
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], std::min(CountCodePoints(Escape(row[i])), kWidestColumn));
  }
  for (size_t at = 0; at < rows; ++at) {
    const TableRow row = row_at(at);
    std::string line(margin);
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = Escape(row[i]);
      line += cell;
      if (widths[i] > 0) line.append(widths[i] + kGap - std::min(widths[i], CountCodePoints(cell)), ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    write(line + '\n');
  }
}

std::string TableText(const std::vector<TableRow>& rows, std::string_view margin) {
  std::string text;
  WriteTable(
      rows.size(), [&](size_t i) { return rows[i]; }, margin, [&](std::string_view line) { text += line; });
  return text;
}

}  // namespace modellint
