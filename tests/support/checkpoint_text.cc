#include "tests/support/checkpoint_text.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "formats/tensorflow/checkpoint/v2_shards.h"
#include "model/protobuf/protobuf_compat.h"
#include "model/shape.h"
#include "proto/checkpoint.pb.h"
#include "tests/support/encoders.h"

namespace modellint {
namespace {

// Removes the first `separator` and all after it from `text`, and gives what followed it.
std::string_view CutAfter(std::string_view& text, std::string_view separator) {
  const size_t at = text.find(separator);
  if (at == std::string_view::npos) return {};
  const std::string_view rest = text.substr(at + separator.size());
  text = text.substr(0, at);
  return rest;
}

std::vector<std::string_view> WordsOfLine(std::string_view text, char separator = ' ') {
  std::vector<std::string_view> words = Split(text, separator);
  std::erase(words, std::string_view());
  return words;
}

std::vector<int64_t> NumbersInList(std::string_view text) {
  std::vector<int64_t> numbers;
  for (const auto word : WordsOfLine(text, ',')) numbers.push_back(ParseNumber<int64_t>(Trim(word)).value_or(0));
  return numbers;
}

Status ParseTensorOption(std::string_view option, TensorLine& tensor) {
  const std::string_view value = CutAfter(option, "=");
  if (option == "shard") {
    tensor.shard = ParseNumber<int>(value).value_or(0);
  } else if (option == "absent") {
    tensor.absent = true;
  } else if (option == "slice") {
    tensor.slice.emplace();
    for (const std::string_view extent : WordsOfLine(value, ':')) {
      const std::vector<int64_t> numbers = NumbersInList(extent);
      tensor.slice->push_back(numbers.size() == 2 ? Extent{numbers[0], numbers[1]} : Extent{});
    }
  } else {
    return Fail("unknown tensor option '{}'", option);
  }
  return {};
}

Result<TensorLine> ParseTensorLine(const std::string_view line) {
  TensorLine tensor;
  std::string_view head = line;
  tensor.changes = CutAfter(head, " | ");
  for (const std::string_view word : WordsOfLine(CutAfter(head, " = "))) {
    const auto value = UnescapeBytes(word == "''" ? "" : word);
    if (!value) return value.error();
    tensor.values.push_back(*value);
  }
  const std::string_view options = CutAfter(head, "]");
  tensor.dims = NumbersInList(CutAfter(head, "["));
  const std::vector<std::string_view> words = WordsOfLine(head);
  const auto dtype = words.size() == 2 ? TypeNamed(words[1]) : std::nullopt;
  if (!dtype) return Fail("'{}' is not 'NAME DTYPE [DIMS]'", line);
  tensor.name = words[0];
  tensor.dtype = *dtype;
  for (const std::string_view option : WordsOfLine(options)) {
    if (const Status status = ParseTensorOption(option, tensor); !status) return status.error();
  }
  return tensor;
}

// The tree that the keys `a/b/.ATTRIBUTES/NAME` spell.
tensorflow::TrackableObjectGraph ObjectGraphOfKeys(const std::vector<TensorLine>& tensors) {
  tensorflow::TrackableObjectGraph graph;
  graph.add_nodes();
  std::map<std::pair<int, std::string_view>, int> children;
  for (const TensorLine& tensor : tensors) {
    std::string_view path = tensor.name;
    const std::string_view attribute_name = CutAfter(path, "/.ATTRIBUTES/");
    if (attribute_name.empty()) continue;
    int node = 0;
    for (const std::string_view name : WordsOfLine(path, '/')) {
      const auto [child, added] = children.try_emplace({node, name}, graph.nodes_size());
      if (added) {
        auto* reference = graph.mutable_nodes(node)->add_children();
        reference->set_local_name(std::string(name));
        reference->set_node_id(child->second);
        graph.add_nodes();
      }
      node = child->second;
    }
    auto* attribute = graph.mutable_nodes(node)->add_attributes();
    attribute->set_name(std::string(attribute_name));
    attribute->set_checkpoint_key(tensor.name);
  }
  return graph;
}

Status AddObjectGraph(std::string_view text, CheckpointText& checkpoint) {
  tensorflow::TrackableObjectGraph graph;
  if (Trim(text).empty()) {
    graph = ObjectGraphOfKeys(checkpoint.tensors);
  } else if (TextParseError error; !ParseText(text, graph, error)) {
    return Fail("bad object graph: {}", error.message);
  }
  TensorLine& tensor = checkpoint.tensors.emplace_back();
  tensor.name = kObjectGraphKey;
  tensor.dtype = tensorflow::DT_STRING;
  tensor.values = {graph.SerializeAsString()};
  return {};
}

Status ParseCheckpointDirective(std::string_view name, CheckpointText& checkpoint) {
  std::string_view argument = CutAfter(name, " ");
  const size_t number = ParseNumber<size_t>(argument).value_or(1);
  if (name == "@header") {
    checkpoint.header = argument == "none" ? std::nullopt : std::optional<std::string>(argument);
  } else if (name == "@row") {
    const auto value = UnescapeBytes(CutAfter(argument, " "));
    if (!value) return value.error();
    checkpoint.raw_rows.emplace_back(argument == "''" ? "" : argument, *value);
  } else if (name == "@block-type") {
    checkpoint.layout.block_type = static_cast<char>(number);
  } else if (name == "@block-rows") {
    checkpoint.layout.rows_per_block = number;
  } else if (name == "@align") {
    checkpoint.alignment = number;
  } else if (name == "@unsorted") {
    checkpoint.unsorted = true;
  } else {
    return Fail("unknown directive '{}'", name);
  }
  return {};
}

}  // namespace

std::vector<int64_t> TensorLine::StoredDims() const {
  if (!slice) return dims;
  std::vector<int64_t> lengths;
  for (const Extent& extent : *slice) {
    lengths.push_back(extent.LengthIn(lengths.size() < dims.size() ? dims[lengths.size()] : 1));
  }
  return lengths;
}

std::vector<std::string> TensorLine::PaddedValues() const {
  const auto count = static_cast<size_t>(ElementCount(StoredDims()).value_or(0)) * (IsComplexType(dtype) ? 2 : 1);
  std::vector<std::string> padded = values;
  padded.resize(count, values.empty() ? "1" : values.back());
  return padded;
}

int CheckpointText::ShardCount() const {
  int count = 1;
  for (const TensorLine& tensor : tensors) count = std::max(count, tensor.shard + 1);
  return count;
}

std::string CheckpointText::EncodeRows(const TableRows& rows) const {
  std::map<std::string, std::string> by_key(raw_rows.begin(), raw_rows.end());
  by_key.insert(rows.begin(), rows.end());
  TableRows sorted(by_key.begin(), by_key.end());
  if (unsorted && sorted.size() > 1) std::swap(sorted.back(), sorted[sorted.size() - 2]);
  return EncodeTable(sorted, layout);
}

Result<CheckpointText> ParseCheckpointText(const std::string& text) {
  CheckpointText checkpoint;
  std::string_view lines = text;
  const bool has_objects = Contains(lines, "@objects");
  const std::string_view objects = CutAfter(lines, "@objects");
  for (const std::string_view line : WordsOfLine(lines, '\n')) {
    if (line.starts_with('@')) {
      if (const Status status = ParseCheckpointDirective(line, checkpoint); !status) return status.error();
    } else {
      auto tensor = ParseTensorLine(line);
      if (!tensor) return tensor.error();
      checkpoint.tensors.push_back(std::move(*tensor));
    }
  }
  if (const Status status = has_objects ? AddObjectGraph(objects, checkpoint) : Status(); !status)
    return status.error();
  return checkpoint;
}

}  // namespace modellint
