#include "report/value_changes.h"

#include <array>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/text.h"
#include "base/unicode.h"
#include "report/figures.h"
#include "report/table.h"
#include "report/wording.h"

namespace modellint {

std::array<NamedTensorList, 4> UnmeasuredTensors(const ValueChanges& changes) {
  return {{{"added", &changes.added},
           {"removed", &changes.removed},
           {"of another type or shape", &changes.reshaped},
           {"unreadable", &changes.unreadable}}};
}

std::string ValueChangeCounts(const ValueChanges& changes) {
  std::string counts =
      fmt::format("{} changed, {} identical", Counted(std::ssize(changes.changed), "tensor"), changes.identical);
  for (const auto& [what, names] : UnmeasuredTensors(changes)) {
    if (!names->empty()) counts += fmt::format(", {} {}", names->size(), what);
  }
  return counts;
}

TableRow ChangeRow(const TensorChange& change) {
  return {change.name, change.relative ? ShortNumber(100 * *change.relative) + "%" : "unknown",
          change.max_abs ? ShortNumber(*change.max_abs) : "unknown",
          fmt::format("{} of {}", GroupedDigits(change.changed), GroupedDigits(change.values))};
}

std::string ValueChangesText(const CheckedModel& model) {
  if (!model.values) return "";
  const std::vector<TensorChange>& changed = model.values->changed;
  std::string text = fmt::format("{}: {}\n", Escape(model.path), ValueChangeCounts(*model.values));
  const auto row_at = [&](size_t i) {
    return i == 0 ? TableRow{"tensor", "change", "largest step", "values changed"} : ChangeRow(changed[i - 1]);
  };
  if (!changed.empty()) WriteTable(changed.size() + 1, row_at, "  ", [&](std::string_view line) { text += line; });
  for (const auto& [what, names] : UnmeasuredTensors(*model.values)) {
    if (!names->empty()) text += fmt::format("  {}: {}\n", what, Escape(QuotedList(*names)));
  }
  return AsPlainLog(text + '\n');
}

}  // namespace modellint
