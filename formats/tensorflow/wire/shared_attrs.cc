#include "formats/tensorflow/wire/shared_attrs.h"

#include <cstddef>
#include <string>
#include <unordered_map>

#include "base/limits.h"
#include "model/protobuf/parallel_parse.h"
#include "model/protobuf/wire.h"
#include "proto/graph.pb.h"

namespace modellint {
namespace {

using tensorflow::NodeDef;

// Of all else, protobuf itself must say whether it is UTF-8.
bool IsPlainAscii(std::string_view text) {
  unsigned bits = 0;
  for (const char c : text) bits |= static_cast<unsigned char>(c);
  return bits < 0x80U;
}

// Each function takes the fields that it knows, and leaves all others to protobuf.
class AttrSharingParser {
 public:
  bool Merge(std::string_view bytes, int depth, tensorflow::GraphDef& graph) {
    return MergeList(bytes, depth, graph, tensorflow::GraphDef::kNodeFieldNumber, *graph.mutable_node());
  }
  bool Merge(std::string_view bytes, int depth, tensorflow::FunctionDefLibrary& library) {
    return MergeList(bytes, depth, library, tensorflow::FunctionDefLibrary::kFunctionFieldNumber,
                     *library.mutable_function());
  }
  bool Merge(std::string_view bytes, int depth, tensorflow::FunctionDef& function) {
    return MergeList(bytes, depth, function, tensorflow::FunctionDef::kNodeDefFieldNumber,
                     *function.mutable_node_def());
  }

  bool Merge(std::string_view bytes, int depth, NodeDef& node) {
    return MergeFieldByField(bytes, depth, node, [&](int number, std::string_view body, bool& parsed) {
      if (number == NodeDef::kAttrFieldNumber) {
        parsed = AddAttr(body, depth + 1, node);
        return true;
      }
      if (number > NodeDef::kDeviceFieldNumber || !IsPlainAscii(body)) return false;
      if (number == NodeDef::kNameFieldNumber) node.set_name(body.data(), body.size());
      if (number == NodeDef::kOpFieldNumber) node.set_op(body.data(), body.size());
      if (number == NodeDef::kInputFieldNumber) *node.add_input() = std::string(body);
      if (number == NodeDef::kDeviceFieldNumber) node.set_device(body.data(), body.size());
      return true;
    });
  }

 private:
  // `take` gives whether it has taken the field, and clears `parsed` if that has failed.
  template <typename Take>
  bool MergeFieldByField(std::string_view bytes, int depth, google::protobuf::Message& message, const Take& take) {
    bool parsed = true;
    for (WireFields fields(bytes); parsed && depth < kMaxMessageDepth && fields.Next() && fields.HasPlainHeader();
         bytes = fields.rest()) {
      if (!take(fields.number(), fields.body(), parsed)) parsed = MergeAtDepth(fields.encoded(), depth, message);
    }
    return parsed && (bytes.empty() || MergeAtDepth(bytes, depth, message));
  }

  template <typename List>
  bool MergeList(std::string_view bytes, int depth, google::protobuf::Message& message, int list_number, List& list) {
    return MergeFieldByField(bytes, depth, message, [&](int number, std::string_view body, bool& parsed) {
      if (number == list_number) parsed = Merge(body, depth + 1, *list.Add());
      return number == list_number;
    });
  }

  bool AddAttr(std::string_view bytes, int depth, NodeDef& node) {
    constexpr size_t kLongestShared = 48;
    const auto known = bytes.size() <= kLongestShared ? shared_.find(bytes) : shared_.end();
    if (known != shared_.end()) {
      node.mutable_attr()->UnsafeArenaAddAllocated(known->second);
      return true;
    }
    NodeDef::AttrEntry& entry = *node.add_attr();
    if (!MergeAtDepth(bytes, depth, entry)) return false;
    const tensorflow::AttrValue& value = entry.value();
    const bool holds_message = value.has_list() || value.has_shape() || value.has_tensor() || value.has_func();
    if (bytes.size() <= kLongestShared && !holds_message) shared_.emplace(bytes, &entry);
    return true;
  }

  std::unordered_map<std::string_view, NodeDef::AttrEntry*> shared_;
};

}  // namespace

bool MergeSharingAttrs(std::string_view fields, int depth, google::protobuf::Message& message) {
  AttrSharingParser parser;
  if (auto* graph = dynamic_cast<tensorflow::GraphDef*>(&message)) return parser.Merge(fields, depth, *graph);
  if (auto* library = dynamic_cast<tensorflow::FunctionDefLibrary*>(&message))
    return parser.Merge(fields, depth, *library);
  if (auto* function = dynamic_cast<tensorflow::FunctionDef*>(&message)) return parser.Merge(fields, depth, *function);
  return MergeAtDepth(fields, depth, message);
}

}  // namespace modellint
