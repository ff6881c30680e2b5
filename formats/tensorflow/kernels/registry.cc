#include "formats/tensorflow/kernels/registry.h"

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "formats/tensorflow/graph/op_registry.h"

namespace modellint {

// proto/ops/kernels.txt: a comment, a line of the releases, and then rows that are sorted by op.
//
//   OP FIRST LAST ATTR=VALUE,VALUE ...    Kernels of the releases FIRST to LAST. Their label is the attr `_kernel`.
//   OP FIRST LAST none                    These releases have the op, and no kernel.
std::string_view EmbeddedKernels();

namespace {

constexpr std::string_view kNoKernelRow = "none";

// Takes what comes before the separator, and the separator, off the text.
std::string_view TakeUpTo(char separator, std::string_view& text) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(part.size() < text.size() ? part.size() + 1 : part.size());
  return part;
}

// The rows from the op's first one on. Searching the text itself spares a small model the time for an index.
std::string_view KernelRowsFrom(std::string_view op) {
  std::string_view rows = EmbeddedKernels();
  TakeUpTo('\n', rows);
  TakeUpTo('\n', rows);
  size_t low = 0;
  for (size_t high = rows.size(); low < high;) {
    const size_t middle = low + (high - low) / 2;
    const size_t start = middle == 0 ? 0 : rows.rfind('\n', middle - 1) + 1;
    if (rows.substr(start, rows.find(' ', start) - start) < op) {
      low = rows.find('\n', middle) + 1;
    } else {
      high = start;
    }
  }
  return rows.substr(low);
}

size_t PositionOfKernels(std::string_view release) {
  size_t position = 0;
  while (KernelRegistry::All()[position].ops().release() != release) ++position;
  return position;
}

}  // namespace

std::span<const KernelRegistry> KernelRegistry::All() {
  static const std::vector<KernelRegistry> all = [] {
    std::string_view text = EmbeddedKernels();
    TakeUpTo('\n', text);
    std::vector<KernelRegistry> registries;
    for (const std::string_view release : Split(TakeUpTo('\n', text), ' ')) {
      registries.push_back(KernelRegistry(*OpRegistry::ForRelease(release)));
    }
    return registries;
  }();
  return all;
}

std::vector<std::string_view> KernelRegistry::RowsOf(std::string_view op) const {
  const auto position = static_cast<size_t>(this - All().data());
  std::vector<std::string_view> found;
  for (std::string_view rows = KernelRowsFrom(op); !rows.empty();) {
    std::string_view row = TakeUpTo('\n', rows);
    if (TakeUpTo(' ', row) != op) break;
    const std::string_view first = TakeUpTo(' ', row);
    const std::string_view last = TakeUpTo(' ', row);
    if (position <= PositionOfKernels(last) && PositionOfKernels(first) <= position) found.push_back(row);
  }
  return found;
}

bool KernelRegistry::Knows(std::string_view op) const { return !RowsOf(op).empty(); }

std::vector<Kernel> KernelRegistry::KernelsOf(std::string_view op) const {
  std::vector<Kernel> kernels;
  for (std::string_view row : RowsOf(op)) {
    if (row == kNoKernelRow) continue;
    Kernel& kernel = kernels.emplace_back();
    while (!row.empty()) {
      std::string_view values = TakeUpTo(' ', row);
      const std::string_view attr = TakeUpTo('=', values);
      if (attr == "_kernel") {
        kernel.label = values;
      } else {
        kernel.constraints.push_back({attr, Split(values, ',')});
      }
    }
  }
  return kernels;
}

}  // namespace modellint
