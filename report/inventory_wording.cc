#include "report/inventory_wording.h"

#include <algorithm>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "report/figures.h"

namespace modellint {
namespace {

std::vector<std::string> PortRow(std::string_view side, const PortSpec& port) {
  const bool is_sparse = port.spec.encoding == TensorSpec::Encoding::kSparse;
  return {port.position ? fmt::format("{} {}", side, *port.position) : std::string(side), port.key,
          (is_sparse ? "sparse " : "") + port.spec.ToString()};
}

bool IsLessByNumbers(std::string_view one, std::string_view other) {
  const auto same = static_cast<size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
  const auto rank = [&](std::string_view name) {
    name.remove_prefix(same);
    return std::pair(std::min(name.find_first_not_of("0123456789"), name.size()), name);
  };
  return rank(one) < rank(other);
}

}  // namespace

std::string_view KindText(const Inventory& model) {
  return model.kind == kMessageKind && !model.message_type.empty() ? std::string_view(model.message_type) : model.kind;
}

std::string GraphHeadline(const GraphSummary& graph) {
  std::string line = graph.tags.empty() ? "graph" : fmt::format("meta graph {{{}}}", fmt::join(graph.tags, ", "));
  line += ": " + Counted(graph.nodes, graph.terms.node);
  if (graph.functions > 0) line += ", " + Counted(graph.functions, graph.terms.function);
  if (!graph.written_by.empty()) line += fmt::format(", written by {} {}", graph.terms.writer, graph.written_by);
  return line;
}

std::vector<std::string> GraphFacts(const GraphSummary& graph) {
  std::vector<std::string> facts;
  const OpAge& age = graph.age;
  if (!age.oldest_release.empty()) {
    facts.push_back(fmt::format("oldest {} with these ops: {}{}{}", graph.terms.release, age.oldest_release,
                                age.limiting_ops.empty() ? "" : fmt::format(" (for {})", QuotedList(age.limiting_ops)),
                                age.may_be_older ? " or earlier" : ""));
  }
  if (!age.unknown_ops.empty()) facts.push_back("ops of no known release: " + QuotedList(age.unknown_ops));
  if (graph.device) facts.push_back("arena: at least " + HumanBytes(static_cast<uint64_t>(graph.device->arena_bytes)));
  return facts;
}

std::vector<OpUse> OpsByCount(const GraphSummary& graph) {
  std::vector<OpUse> ops = graph.ops;
  std::ranges::stable_sort(ops, std::greater(), &OpUse::count);
  return ops;
}

std::vector<std::vector<std::string>> PortRows(const SignatureSpec& signature) {
  std::vector<std::vector<std::string>> rows;
  for (const PortList* list : {&signature.inputs, &signature.outputs}) {
    for (const PortSpec& port : list->ports) {
      std::vector<std::string>& row = rows.emplace_back(PortRow(list == &signature.inputs ? "input" : "output", port));
      const auto& given = port.quantization;
      row.push_back(fmt::format("{}", fmt::join(port.tensors, ", ")));
      row.push_back(given ? fmt::format("scale {}, zero point {}", given->scale, given->zero_point) : "");
    }
  }
  return rows;
}

std::vector<std::vector<std::string>> PlaceholderRows(const GraphSummary& graph) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(graph.placeholders.size());
  for (const PortSpec& port : graph.placeholders) rows.push_back(PortRow("placeholder", port));
  return rows;
}

std::vector<const InventoryTensor*> TensorsInShownOrder(const Inventory& model) {
  std::vector<const InventoryTensor*> shown;
  shown.reserve(model.tensors.size());
  for (const InventoryTensor& tensor : model.tensors) shown.push_back(&tensor);
  if (std::ranges::is_sorted(shown, {}, &InventoryTensor::name))
    std::ranges::stable_sort(shown, IsLessByNumbers, &InventoryTensor::name);
  std::ranges::stable_sort(shown, {}, &InventoryTensor::role);
  return shown;
}

std::string FormText(const InventoryTensor& tensor) {
  return TensorSpec{.dtype = tensor.dtype, .shape = tensor.shape}.ToString();
}

std::string_view RoleNote(const InventoryTensor& tensor) {
  if (tensor.role == TensorRole::kOptimizer) return "optimizer state";
  if (tensor.role != TensorRole::kCopy) return "";
  return tensor.shares_bytes ? "shared" : "stored twice";
}

std::string NonFiniteNote(const InventoryTensor& tensor) {
  if (!tensor.values) return "";
  const ValueRange& range = tensor.values->range;
  std::vector<std::string> counts;
  if (range.nans > 0) counts.push_back(GroupedDigits(range.nans) + " NaN");
  if (range.infinities > 0) counts.push_back(GroupedDigits(range.infinities) + " infinite");
  return fmt::format("{}", fmt::join(counts, ", "));
}

std::string SlicesNote(const InventoryTensor& tensor) {
  constexpr size_t kSlicesShown = 4;
  if (tensor.slices.empty()) return "";
  const std::span<const std::string> shown(tensor.slices.data(), std::min(tensor.slices.size(), kSlicesShown));
  return fmt::format("{}: {}{}", Counted(std::ssize(tensor.slices), "slice"), fmt::join(shown, " "),
                     shown.size() < tensor.slices.size() ? " ..." : "");
}

std::vector<std::string> ValueCells(const InventoryTensor& tensor) {
  if (!tensor.values || tensor.values->range.finite == 0) return std::vector<std::string>(std::size(kValueHeadings));
  const ValueRange& range = tensor.values->range;
  return {ShortNumber(range.min), ShortNumber(range.max), ShortNumber(range.Mean()),
          ShortNumber(tensor.values->deviation), ShareText(range.zeros, range.finite + range.nans + range.infinities)};
}

}  // namespace modellint
