#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "base/unicode.h"
#include "report/inventory.h"
#include "report/wording.h"

namespace modellint {
namespace {

using TableRow = std::vector<std::string>;

// Escapes the cells and lines their columns up. A very long cell pushes only its own row out.
void AppendTable(std::vector<TableRow> rows, std::string_view margin, std::string& out) {
  constexpr size_t kWidestColumn = 72;
  std::vector<size_t> widths;
  for (TableRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = Escape(row[i]);
      widths[i] = std::max(widths[i], std::min(CountCodePoints(row[i]), kWidestColumn));
    }
  }
  for (const TableRow& row : rows) {
    out += margin;
    for (size_t i = 0; i < row.size(); ++i) {
      out += row[i];
      if (i + 1 < row.size()) out.append(widths[i] + 2 - std::min(widths[i], CountCodePoints(row[i])), ' ');
    }
    out += '\n';
  }
}

void AddPortRows(std::string_view role, const std::vector<PortSpec>& ports, std::vector<TableRow>& rows) {
  for (const PortSpec& port : ports) {
    const bool is_sparse = port.spec.encoding == TensorSpec::Encoding::kSparse;
    rows.push_back({port.position ? fmt::format("{} {}", role, *port.position) : std::string(role), port.key,
                    (is_sparse ? "sparse " : "") + port.spec.ToString(),
                    fmt::format("{}", fmt::join(port.tensors, ", "))});
    if (const auto& given = port.quantization) {
      rows.back().push_back(fmt::format("scale {}, zero point {}", given->scale, given->zero_point));
    }
  }
}

void AppendSignatures(const GraphSummary& graph, std::string& out) {
  for (const SignatureSpec& signature : graph.signatures) {
    out += signature.name.empty() ? "    interface" : "    signature " + Escape(signature.name);
    out += signature.method.empty() ? "\n" : fmt::format(" ({})\n", Escape(signature.method));
    std::vector<TableRow> rows;
    AddPortRows("input", signature.inputs.ports, rows);
    AddPortRows("output", signature.outputs.ports, rows);
    AppendTable(std::move(rows), "      ", out);
  }
  std::vector<TableRow> rows;
  AddPortRows("placeholder", graph.placeholders, rows);
  for (TableRow& row : rows) row.pop_back();  // The tensor's name is the node's.
  AppendTable(std::move(rows), "    ", out);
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
  std::vector<OpUse> ops = graph.ops;
  std::ranges::stable_sort(ops, std::greater(), &OpUse::count);
  std::vector<std::string> counts;
  counts.reserve(ops.size());
  for (const OpUse& use : ops) counts.push_back(fmt::format("{} {}", use.op, use.count));
  AppendWrappedList("ops", counts, out);
  std::vector<std::string> versions;
  for (const OpUse& use : graph.ops) {
    if (!use.versions.empty()) versions.push_back(fmt::format("{} v{}", use.op, fmt::join(use.versions, " v")));
  }
  AppendWrappedList("operators to link", versions, out);
}

void AppendGraph(const GraphSummary& graph, std::string& out) {
  out += graph.tags.empty() ? "  graph" : Escape(fmt::format("  meta graph {{{}}}", fmt::join(graph.tags, ", ")));
  out += ": " + Counted(graph.nodes, graph.terms.node);
  if (graph.functions > 0) out += ", " + Counted(graph.functions, graph.terms.function);
  if (!graph.written_by.empty()) out += fmt::format(", written by {} {}", graph.terms.writer, Escape(graph.written_by));
  out += '\n';
  AppendSignatures(graph, out);
  AppendOps(graph, out);
  if (!graph.age.oldest_release.empty()) {
    out += fmt::format("    oldest {} with these ops: {}", graph.terms.release, Escape(graph.age.oldest_release));
    if (!graph.age.limiting_ops.empty()) out += fmt::format(" (for {})", QuotedList(graph.age.limiting_ops));
    out += graph.age.may_be_older ? " or earlier\n" : "\n";
  }
  if (!graph.age.unknown_ops.empty())
    out += "    ops of no known release: " + Escape(QuotedList(graph.age.unknown_ops)) + "\n";
  if (graph.device)
    out += fmt::format("    arena: at least {}\n", HumanBytes(static_cast<uint64_t>(graph.device->arena_bytes)));
}

void AppendTensors(const std::vector<InventoryTensor>& tensors, std::string& out) {
  constexpr size_t kSlicesShown = 4;
  uint64_t total = 0;
  std::vector<TableRow> rows;
  for (const InventoryTensor& tensor : tensors) {
    total += static_cast<uint64_t>(tensor.bytes);
    rows.push_back({tensor.name, TensorSpec{.dtype = tensor.dtype, .shape = tensor.shape}.ToString(),
                    HumanBytes(static_cast<uint64_t>(tensor.bytes))});
    if (tensor.slices.empty()) continue;
    const std::span<const std::string> shown(tensor.slices.data(), std::min(tensor.slices.size(), kSlicesShown));
    rows.back().push_back(fmt::format("{}: {}{}", Counted(std::ssize(tensor.slices), "slice"), fmt::join(shown, " "),
                                      shown.size() < tensor.slices.size() ? " ..." : ""));
  }
  if (!rows.empty()) out += fmt::format("  {}, {}\n", Counted(std::ssize(rows), "tensor"), HumanBytes(total));
  AppendTable(std::move(rows), "    ", out);
}

}  // namespace

std::string InventoryText(std::span<const Inventory> models) {
  std::string out;
  for (const Inventory& model : models) {
    if (!out.empty()) out += '\n';
    const std::string_view what =
        model.kind == kMessageKind && !model.message_type.empty() ? std::string_view(model.message_type) : model.kind;
    out += fmt::format("{}: {}, {} in {}\n", Escape(model.path), what, HumanBytes(TotalBytes(model.files)),
                       Counted(std::ssize(model.files), "file"));
    for (const GraphSummary& graph : model.graphs) AppendGraph(graph, out);
    AppendTensors(model.tensors, out);
    for (const std::string& problem : model.problems) out += "  problem: " + Escape(problem) + "\n";
  }
  return AsPlainLog(out);
}

}  // namespace modellint
