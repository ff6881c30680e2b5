#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "base/unicode.h"
#include "report/figures.h"
#include "report/inventory.h"
#include "report/inventory_wording.h"
#include "report/wording.h"

namespace modellint {
namespace {

void AppendSignatures(const GraphSummary& graph, std::string& out) {
  for (const SignatureSpec& signature : graph.signatures) {
    out += signature.name.empty() ? "    interface" : "    signature " + Escape(signature.name);
    out += signature.method.empty() ? "\n" : fmt::format(" ({})\n", Escape(signature.method));
    out += TableText(PortRows(signature), "      ");
  }
  out += TableText(PlaceholderRows(graph), "    ");
}

void AppendWrappedList(std::string_view label, const std::vector<std::string>& items, std::string& out) {
  constexpr size_t kLineWidth = 100;
  std::string line = fmt::format("    {}:", label);
  for (size_t i = 0; i < items.size(); ++i) {
    const std::string item = fmt::format(" {}{}", Escape(items[i]), i + 1 < items.size() ? "," : "");
    if (line.size() + item.size() > kLineWidth) out += std::exchange(line, "     ") + "\n";
    line += item;
  }
  if (!items.empty()) out += line + "\n";
}

void AppendOps(const GraphSummary& graph, std::string& out) {
  std::vector<std::string> counts;
  for (const OpUse& use : OpsByCount(graph)) counts.push_back(fmt::format("{} {}", use.op, use.count));
  AppendWrappedList("ops", counts, out);
  std::vector<std::string> versions;
  for (const OpUse& use : graph.ops) {
    if (!use.versions.empty()) versions.push_back(fmt::format("{} v{}", use.op, fmt::join(use.versions, " v")));
  }
  AppendWrappedList("operators to link", versions, out);
}

std::string GraphText(const GraphSummary& graph) {
  std::string out = fmt::format("  {}\n", Escape(GraphHeadline(graph)));
  AppendSignatures(graph, out);
  AppendOps(graph, out);
  for (const std::string& fact : GraphFacts(graph)) out += fmt::format("    {}\n", Escape(fact));
  return out;
}

// A character for each two bins. Only an empty pair is blank, so that outliers show.
std::string BarChart(const Histogram& histogram) {
  constexpr std::array<std::string_view, 8> kBars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::array<uint64_t, kHistogramBins / 2> pairs{};
  for (size_t bin = 0; bin < kHistogramBins; ++bin) pairs.at(bin / 2) += histogram[bin];
  const auto highest = static_cast<double>(std::ranges::max(pairs));
  std::string chart;
  for (const uint64_t count : pairs) {
    chart += count == 0 ? " " : kBars.at(static_cast<size_t>(static_cast<double>(count) / highest * 7.999));
  }
  return chart;
}

TableRow TensorRow(const InventoryTensor& tensor, bool with_values) {
  TableRow row = {tensor.Label(), FormText(tensor), HumanBytes(static_cast<uint64_t>(tensor.bytes))};
  if (with_values) {
    std::ranges::move(ValueCells(tensor), std::back_inserter(row));
    row.push_back(tensor.values && tensor.values->range.finite > 0 ? BarChart(tensor.values->histogram) : "");
  }
  std::vector<std::string> notes = {NonFiniteNote(tensor), std::string(RoleNote(tensor)), SlicesNote(tensor),
                                    tensor.variable.empty() ? "" : "key " + tensor.name};
  std::erase(notes, "");
  row.push_back(fmt::format("{}", fmt::join(notes, "; ")));
  return row;
}

std::string TensorsHeadline(const Inventory& model) {
  uint64_t total = 0;
  for (const InventoryTensor& tensor : model.tensors) total += tensor.BytesTaken();
  const uint64_t parameters = model.Parameters();
  std::string line = fmt::format("  {}, {}: {} parameter{}", Counted(std::ssize(model.tensors), "tensor"),
                                 HumanBytes(total), GroupedDigits(parameters), parameters == 1 ? "" : "s");
  for (const auto& [role, what] :
       {std::pair(TensorRole::kOptimizer, "of optimizer state"), std::pair(TensorRole::kCopy, "stored twice")}) {
    if (const uint64_t bytes = model.BytesOf(role); bytes > 0)
      line += fmt::format("; {} {} ({})", HumanBytes(bytes), what, ShareText(bytes, total));
  }
  return line + '\n';
}

void WriteTensors(const Inventory& model, const TextSink& write) {
  if (model.tensors.empty()) return;
  write(TensorsHeadline(model));
  TableRow headings = {"name", "type", "size"};
  headings.insert(headings.end(), std::begin(kValueHeadings), std::end(kValueHeadings));
  headings.emplace_back("histogram");
  const std::vector<const InventoryTensor*> shown = TensorsInShownOrder(model);
  const size_t first = model.has_values ? 1 : 0;
  const auto row_at = [&](size_t i) { return i < first ? headings : TensorRow(*shown[i - first], model.has_values); };
  WriteTable(first + model.tensors.size(), row_at, "    ", write);
}

}  // namespace

void WriteInventoryText(std::span<const Inventory> models, const TextSink& write) {
  const TextSink write_lines = [&](std::string_view lines) { write(AsPlainLog(lines)); };
  for (const Inventory& model : models) {
    if (&model != models.data()) write("\n");
    write_lines(fmt::format("{}: {}, {} in {}\n", Escape(model.path), KindText(model),
                            HumanBytes(TotalBytes(model.files)), Counted(std::ssize(model.files), "file")));
    for (const GraphSummary& graph : model.graphs) write_lines(GraphText(graph));
    WriteTensors(model, write_lines);
    for (const std::string& problem : model.problems) write_lines("  problem: " + Escape(problem) + "\n");
  }
}

}  // namespace modellint
