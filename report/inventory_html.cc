#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "base/unicode.h"
#include "report/byte_shares.h"
#include "report/figures.h"
#include "report/inventory.h"
#include "report/inventory_wording.h"
#include "report/wording.h"

namespace modellint {

std::string_view InventoryStyle();  // Embedded from inventory.css.

namespace {

// All text that is not ours goes through this.
std::string HtmlText(std::string_view text) {
  std::string html;
  for (const char c : Escape(text)) {
    html += Contains("&<>\"'", {&c, 1}) ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return WithoutRunnerCommands(html, "&#91;");
}

template <typename Item>
std::span<const Item> ItemsAbout(const Inventory& model, const std::vector<Item>& sorted, std::string Item::*path) {
  return {std::ranges::lower_bound(sorted, model.path, {}, path),
          std::ranges::upper_bound(sorted, model.path, {}, path)};
}

// What `check` says of one model.
struct Verdict {
  Verdict(const Inventory& model, const RunResult& result) {
    const auto found = ItemsAbout(model, result.models, &CheckedModel::path);
    checked = found.empty() ? nullptr : &found.front();
    for (const Diagnostic& one : ItemsAbout(model, result.diagnostics, &Diagnostic::model)) findings.push_back(&one);
    std::ranges::stable_sort(findings, std::greater(), &Diagnostic::severity);
    unchecked = ItemsAbout(model, result.unchecked, &Unchecked::path);
  }

  // The class of its colour, and a few words.
  std::pair<std::string_view, std::string> Brief() const {
    if (checked == nullptr) return {"warning", "Not checked"};
    if (findings.empty()) return {"good", "No problems"};
    const Severity worst = findings.front()->severity;
    return {SeverityName(worst),
            Counted(std::ranges::count(findings, worst, &Diagnostic::severity), SeverityName(worst))};
  }

  const CheckedModel* checked;  // Null if the config excludes it.
  std::vector<const Diagnostic*> findings;
  std::span<const Unchecked> unchecked;
};

std::string TilesHtml(const Inventory& model, const Verdict& verdict) {
  std::string html = "<div class=tiles>";
  const auto add = [&](std::string_view label, const std::string& figure, std::string_view colour = "") {
    html += fmt::format("<div><span class=faint>{}</span><b class=\"{}\">{}</b></div>", label, colour, figure);
  };
  const auto [colour, words] = verdict.Brief();
  add("Findings", words, colour);
  add("Size", HumanBytes(TotalBytes(model.files)));
  if (!model.tensors.empty()) {
    add("Parameters", GroupedDigits(model.Parameters()));
    add("Tensors", GroupedDigits(model.tensors.size()));
  }
  if (const uint64_t bytes = model.BytesOf(TensorRole::kOptimizer)) add("Optimizer state", HumanBytes(bytes));
  if (const uint64_t bytes = model.BytesOf(TensorRole::kCopy)) add("Stored twice", HumanBytes(bytes));
  return html + "</div>\n";
}

std::string FindingsHtml(const Inventory& model, const Verdict& verdict) {
  std::string html;
  if (verdict.checked == nullptr) html += "<p>The config excludes this model, so no rule has looked at it.</p>\n";
  for (const Diagnostic* one : verdict.findings) {
    html += fmt::format("<div class=\"finding {0}\"><b>{0}</b> <code>{1}</code><p>{2}</p><p class=faint>in {3}</p>",
                        SeverityName(one->severity), HtmlText(one->rule), HtmlText(one->message),
                        HtmlText(LocationText(*one)));
    if (!one->help.empty()) html += fmt::format("<p class=faint>help: {}</p>", HtmlText(one->help));
    html += "</div>\n";
  }
  for (const Unchecked& one : verdict.unchecked) html += fmt::format("<p>Not checked: {}</p>\n", HtmlText(one.reason));
  for (const std::string& problem : model.problems)
    html += fmt::format("<p>This page is not complete: {}</p>\n", HtmlText(problem));
  if (verdict.checked != nullptr && verdict.checked->suppressed > 0)
    html += fmt::format("<p class=faint>{} suppressed.</p>\n", Counted(verdict.checked->suppressed, "finding"));
  return html.empty() ? "" : "<section><h2>Findings</h2>\n" + html + "</section>\n";
}

std::string PortsHtml(std::string_view title, const std::vector<TableRow>& rows) {
  std::string html = fmt::format("<h3>{}</h3><table class=ports>\n", HtmlText(title));
  for (const TableRow& row : rows) {
    html += "<tr>";
    for (size_t i = 0; i < row.size(); ++i)
      html += fmt::format("<td class=\"name{}\">{}</td>", i > 2 ? " faint" : "", HtmlText(row[i]));
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string GraphHtml(const GraphSummary& graph) {
  std::string html = fmt::format("<section><h2>{}</h2><p class=faint>{}</p>\n",
                                 graph.signatures.empty() ? "Graph" : "Signatures", HtmlText(GraphHeadline(graph)));
  for (const SignatureSpec& signature : graph.signatures)
    html += PortsHtml(signature.name.empty() ? "Inputs and outputs" : signature.name, PortRows(signature));
  if (!graph.placeholders.empty()) html += PortsHtml("Placeholders", PlaceholderRows(graph));
  if (!graph.ops.empty()) {
    html += "<h3>Ops</h3><ul class=ops>";
    for (const OpUse& use : OpsByCount(graph)) {
      html += fmt::format("<li>{}{} <span class=faint>{}</span></li>", HtmlText(use.op),
                          use.versions.empty() ? "" : fmt::format(" v{}", fmt::join(use.versions, " v")), use.count);
    }
    html += "</ul>\n";
  }
  for (const std::string& fact : GraphFacts(graph)) html += fmt::format("<p class=faint>{}</p>\n", HtmlText(fact));
  return html + "</section>\n";
}

double PercentOf(uint64_t part, uint64_t whole) { return 100 * static_cast<double>(part) / static_cast<double>(whole); }

std::string SharesHtml(std::string_view title, const std::vector<ByteShare>& shares, std::string_view colour) {
  if (shares.empty()) return "";
  const uint64_t largest = std::ranges::max(shares, {}, &ByteShare::bytes).bytes;
  std::string html = fmt::format("<h3>{}</h3><table class=shares>\n", title);
  for (const ByteShare& share : shares) {
    html += fmt::format(
        "<tr><td class=name>{}</td><td><i class={} style=\"width:{:.1f}%\"></i></td><td class=number>{}</td>"
        "<td class=\"number faint\">{}</td></tr>\n",
        HtmlText(share.name), colour, PercentOf(share.bytes, largest), HumanBytes(share.bytes),
        HtmlText(ShareText(share.bytes, SumOfShares(shares))));
  }
  return html + "</table>\n";
}

std::string BytesHtml(const Inventory& model) {
  const std::vector<ByteShare> uses = SharesByUse(model);
  const uint64_t all = SumOfShares(uses);
  std::string stack;
  std::string legend;
  for (size_t i = 0; i < uses.size(); ++i) {
    if (uses[i].bytes == 0) continue;
    stack += fmt::format("<i class=use{} style=\"flex:{:.2f}\"></i>", i, PercentOf(uses[i].bytes, all));
    legend += fmt::format("<span><i class=use{}></i>{} <b>{}</b> <span class=faint>{}</span></span>", i, uses[i].name,
                          HumanBytes(uses[i].bytes), HtmlText(ShareText(uses[i].bytes, all)));
  }
  return fmt::format(
      "<section><h2>Where the bytes go</h2><div class=stack>{}</div><div class=legend>{}</div>\n"
      "<div class=columns><div>{}</div><div>{}{}</div></div></section>\n",
      stack, legend, SharesHtml("Parameters by layer", SharesByLayer(model), "use0"),
      SharesHtml("Tensors by type", SharesByType(model), "use4"), SharesHtml("Files", SharesByFile(model), "use4"));
}

// Heights go by the square root, which keeps the tails in sight beside a sharp peak.
std::string HistogramSvg(const ValueStatistics& values) {
  constexpr int kHeight = 30;
  const auto highest = static_cast<double>(std::ranges::max(values.histogram));
  std::string outline;
  for (const uint64_t count : values.histogram) {
    const double height = std::ceil(kHeight * std::sqrt(static_cast<double>(count) / highest));
    outline += fmt::format("V{}h1", kHeight - static_cast<int>(height));
  }
  const ValueRange& range = values.range;
  std::string zero;
  if (range.min < 0 && range.max > 0) {
    zero = fmt::format(R"(<line x1="{0:.2f}" x2="{0:.2f}" y2="{1}"/>)", kHistogramBins / (1 - range.max / range.min),
                       kHeight);
  }
  return fmt::format(R"(<svg viewBox="0 0 {0} {1}" preserveAspectRatio="none" role="img" aria-label="from {2} to {3}">)"
                     R"(<path d="M0 {1}{4}V{1}z"/>{5}</svg>)",
                     kHistogramBins, kHeight, ShortNumber(range.min), ShortNumber(range.max), outline, zero);
}

std::string TensorHtml(const InventoryTensor& tensor, bool with_values) {
  std::string html = "<tr><td class=name>" + HtmlText(tensor.Label());
  for (const auto& [colour, note] :
       {std::pair("error", NonFiniteNote(tensor)), std::pair("faint", std::string(RoleNote(tensor)))}) {
    if (!note.empty()) html += fmt::format(" <span class=\"tag {}\">{}</span>", colour, note);
  }
  for (const std::string& note : {tensor.variable.empty() ? "" : tensor.name, SlicesNote(tensor)}) {
    if (!note.empty()) html += fmt::format("<small>{}</small>", HtmlText(note));
  }
  html += fmt::format("</td><td>{}</td><td class=number>{}</td>", HtmlText(FormText(tensor)),
                      HumanBytes(static_cast<uint64_t>(tensor.bytes)));
  if (with_values) {
    for (const std::string& cell : ValueCells(tensor)) html += fmt::format("<td class=number>{}</td>", HtmlText(cell));
    html += fmt::format("<td>{}</td>",
                        tensor.values && tensor.values->range.finite > 0 ? HistogramSvg(*tensor.values) : "");
  }
  return html + "</tr>\n";
}

void WriteTensorsHtml(const Inventory& model, const TextSink& write) {
  if (model.tensors.empty()) return;
  write("<section><h2>Tensors</h2>");
  if (model.has_values) {
    write(
        "<p class=faint>Each histogram runs from min to max, with a dashed line at 0. Its heights are the square roots "
        "of the counts.</p>");
  }
  write("<table class=tensors><thead><tr><th>name</th><th>type</th><th class=number>size</th>");
  if (model.has_values)
    write(
        fmt::format("<th class=number>{}</th><th>histogram</th>", fmt::join(kValueHeadings, "</th><th class=number>")));
  write("</tr></thead><tbody>\n");
  for (const InventoryTensor* tensor : TensorsInShownOrder(model)) write(TensorHtml(*tensor, model.has_values));
  write("</tbody></table></section>\n");
}

void WriteIndexHtml(std::span<const Inventory> models, const RunResult& checked, const TextSink& write) {
  write(fmt::format("<nav><h2>{} models</h2><table>\n", models.size()));
  for (size_t i = 0; i < models.size(); ++i) {
    const auto [colour, words] = Verdict(models[i], checked).Brief();
    write(
        fmt::format("<tr><td class=name><a href=\"#model-{}\">{}</a></td><td class=faint>{}</td>"
                    "<td class=number>{}</td><td class={}>{}</td></tr>\n",
                    i + 1, HtmlText(models[i].path), HtmlText(KindText(models[i])),
                    HumanBytes(TotalBytes(models[i].files)), colour, words));
  }
  write("</table></nav>\n");
}

}  // namespace

void WriteInventoryHtml(std::span<const Inventory> models, const RunResult& checked, const TextSink& write) {
  write(fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{} - modellint</title>
<style>
{}</style>
</head>
<body>
)",
                    models.size() == 1 ? HtmlText(models.front().path) : Counted(std::ssize(models), "model"),
                    InventoryStyle()));
  if (models.size() > 1) WriteIndexHtml(models, checked, write);
  for (size_t i = 0; i < models.size(); ++i) {
    const Inventory& model = models[i];
    const Verdict verdict(model, checked);
    write(fmt::format("<article id=model-{}><h1>{}</h1><p class=faint>{}, {}</p>\n", i + 1, HtmlText(model.path),
                      HtmlText(KindText(model)), Counted(std::ssize(model.files), "file")));
    write(TilesHtml(model, verdict) + FindingsHtml(model, verdict));
    for (const GraphSummary& graph : model.graphs) write(GraphHtml(graph));
    write(BytesHtml(model));
    WriteTensorsHtml(model, write);
    write("</article>\n");
  }
  write("</body>\n</html>\n");
}

}  // namespace modellint
