#include "formats/tensorflow/graph/graph.h"

#include <limits>

#include <fmt/core.h>

#include "base/text.h"
#include "formats/tensorflow/graph/program.h"

namespace modellint {
namespace {

// Removes a final `:N`. A number too large for its type is still a number, and past every output.
std::optional<int64_t> TakePortIndex(std::string_view& reference) {
  size_t colon = reference.size();
  while (colon > 0 && reference[colon - 1] >= '0' && reference[colon - 1] <= '9') --colon;
  if (colon == 0 || colon == reference.size() || reference[--colon] != ':') return std::nullopt;
  const int64_t index = ParseNumber<int32_t>(reference.substr(colon + 1)).value_or(std::numeric_limits<int>::max());
  reference = reference.substr(0, colon);
  return index;
}

void ResolveArgument(const tensorflow::OpDef::ArgDef& arg, std::optional<int64_t> index, Source& source) {
  const bool is_list = !arg.number_attr().empty() || !arg.type_list_attr().empty();
  source.status = !is_list && index > 0 ? Source::Status::kNoSuchPort : Source::Status::kResolved;
  source.port = index.value_or(0);
  source.count = is_list && !index ? -1 : 1;
  const bool has_own_type = IsDefinedType(arg.type()) && arg.type_attr().empty() && arg.type_list_attr().empty();
  if (source.resolved() && has_own_type) source.type = arg.is_ref() ? RefType(arg.type()) : arg.type();
}

void ResolveOutput(std::string_view output, std::optional<int64_t> index, Source& source) {
  const Node& node = *source.node;
  source.status = Source::Status::kResolved;
  source.count = index ? 1 : -1;
  if (node.is_ambiguous()) return;
  const auto found = node.form().FindOutput(output);
  if (!found) source.status = Source::Status::kNoSuchOutput;
  const std::optional<Ports::Range> range = found.value_or(std::nullopt);
  if (!range) return;
  if (index >= range->count) {
    source.status = Source::Status::kNoSuchPort;
    return;
  }
  source.port = range->first + index.value_or(0);
  source.count = index ? 1 : range->count;
  if (source.count > 0) source.type = node.output_ports().TypeAt(source.port);
}

struct NodeNameAt {
  const Graph& graph;
  std::string_view operator()(size_t position) const { return graph.nodes()[position].name_view(); }
};

struct ArgumentNameAt {
  const Graph& graph;
  std::string_view operator()(size_t position) const {
    return graph.function()->signature().input_arg(static_cast<int>(position)).name();
  }
};

}  // namespace

std::string_view NodeNameOf(std::string_view reference) {
  if (reference.starts_with('^')) reference.remove_prefix(1);
  return reference.substr(0, reference.find(':'));
}

std::string_view Graph::name() const {
  return function_ != nullptr ? std::string_view(function_->signature().name()) : std::string_view();
}

const Node* Graph::Find(std::string_view node_name) const {
  const std::optional<size_t> position = node_index_.Find(node_name, NodeNameAt{*this});
  return position ? &nodes_[*position] : nullptr;
}

int Graph::FindArgument(std::string_view argument_name) const {
  if (!is_function()) return -1;
  const std::optional<size_t> position = argument_index_.Find(argument_name, ArgumentNameAt{*this});
  return position ? static_cast<int>(*position) : -1;
}

Source Graph::Resolve(std::string_view reference) const {
  if (!reference.starts_with('^')) return is_function() ? ResolveInBody(reference) : ResolveAtTopLevel(reference);
  reference.remove_prefix(1);
  Source source{.node = Find(reference), .count = 0, .control = true};
  if (source.node == nullptr) source.argument = FindArgument(reference);
  if (source.node != nullptr || source.argument >= 0) source.status = Source::Status::kResolved;
  return source;
}

Source Graph::ResolveAtTopLevel(std::string_view reference) const {
  const std::optional<int64_t> index = TakePortIndex(reference);
  Source source{.node = Find(reference), .port = index.value_or(0), .has_index = index.has_value()};
  if (source.node == nullptr) return source;
  const Ports outputs = source.node->is_ambiguous() ? Ports() : source.node->output_ports();
  const bool exists = !outputs.known() || source.port < outputs.size();
  source.status = exists ? Source::Status::kResolved : Source::Status::kNoSuchPort;
  source.type = outputs.TypeAt(source.port);
  return source;
}

Source Graph::ResolveInBody(std::string_view reference) const {
  const std::optional<int64_t> index = TakePortIndex(reference);
  const size_t colon = reference.find(':');
  Source source{.has_index = index.has_value()};
  if (colon == std::string_view::npos) source.argument = FindArgument(reference);
  if (source.argument >= 0) {
    ResolveArgument(function_->signature().input_arg(source.argument), index, source);
    return source;
  }
  source.node = Find(reference.substr(0, colon));
  if (source.node == nullptr) return source;
  if (colon == std::string_view::npos || Contains(reference.substr(colon + 1), ":")) {
    source.status = Source::Status::kMalformed;
  } else {
    ResolveOutput(reference.substr(colon + 1), index, source);
  }
  return source;
}

std::string Graph::Describe() const { return is_function() ? fmt::format("function '{}'", name()) : "the graph"; }

std::vector<const Graph*> Graph::AllIn(const Model& model) {
  std::vector<const Graph*> graphs;
  for (const Program& program : Program::AllIn(model)) {
    for (const Graph& graph : program.graphs()) graphs.push_back(&graph);
  }
  return graphs;
}

void Graph::IndexNames(std::span<const uint32_t> hashes) {
  const size_t arguments = is_function() ? function_->signature().input_arg_size() : 0;
  argument_index_ = NameIndex(arguments);
  for (size_t i = 0; i < arguments; ++i) argument_index_.Add(i, ArgumentNameAt{*this});

  constexpr size_t kLead = 16;
  node_index_ = NameIndex(nodes_.size());
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (i + kLead < hashes.size()) node_index_.Prefetch(hashes[i + kLead]);
    const size_t first = node_index_.Add(i, hashes[i], NodeNameAt{*this});
    if (first != i) nodes_[first].is_ambiguous_ = true;
    if (first != i || FindArgument(nodes_[i].name_view()) >= 0) duplicates_.push_back(&nodes_[i]);
  }
}

}  // namespace modellint
