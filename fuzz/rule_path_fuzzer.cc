// The first line of the input is a path of a YAML rule. It is followed through the rest, read as a binary meta graph.
#include <algorithm>
#include <string_view>

#include "model/protobuf/protobuf_compat.h"
#include "proto/meta_graph.pb.h"
#include "rules/custom/path.h"
#include "scratch.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace modellint;
  [[maybe_unused]] static const bool silenced = (SilenceProtobufLog(), true);
  const std::string_view input = FuzzInput(data, size);
  const std::string_view text = input.substr(0, input.find('\n'));
  const Result<ValuePath> path = ValuePath::Compile(text, *tensorflow::MetaGraphDef::descriptor());
  tensorflow::MetaGraphDef meta_graph;
  if (!path || !ParseBinary(input.substr(std::min(text.size() + 1, size)), meta_graph)) return 0;
  path->ForEachValue(meta_graph, "serve", nullptr, [&](const PathValue& value, const std::vector<TakenStep>& taken) {
    value.IsSet();
    value.Show();
    path->TextOf(taken);
    path->FieldStepsOf(taken);
    return true;
  });
  return 0;
}
