#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace modellint {

using TableRow = std::vector<std::string>;
// Takes a report piece by piece, so that a long one is never held whole.
using TextSink = std::function<void(std::string_view)>;

// Escapes the cells and lines their columns up. A very long cell pushes only its own row out. Asks twice for each row,
// and writes one line at a time.
void WriteTable(size_t rows, const std::function<TableRow(size_t)>& row_at, std::string_view margin,
                const TextSink& write);
std::string TableText(const std::vector<TableRow>& rows, std::string_view margin);

}  // namespace modellint
