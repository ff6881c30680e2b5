#include "formats/tensorflow/graph/same_function.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "formats/tensorflow/graph/attr_check.h"
#include "formats/tensorflow/graph/constant.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/wire/canonical_bytes.h"
#include "model/protobuf/document.h"
#include "model/shape.h"

namespace modellint {
namespace {

// Both must lie in a file.
bool HaveSameContent(const TensorContent& a, const TensorContent& b) {
  constexpr uint64_t kChunkBytes = uint64_t{1} << 18U;
  if (a.size != b.size) return false;
  for (uint64_t done = 0; done < a.size; done += kChunkBytes) {
    const uint64_t count = std::min(kChunkBytes, a.size - done);
    const auto left = a.file->Read(a.offset + done, count);
    const auto right = b.file->Read(b.offset + done, count);
    if (!left || !right || *left != *right) return false;
  }
  return true;
}

bool AreSameAttrValue(const Document& document, const tensorflow::AttrValue& a, const tensorflow::AttrValue& b) {
  const TensorContent left = ContentOf(document, a.tensor());
  const TensorContent right = ContentOf(document, b.tensor());
  if (left.file == nullptr || right.file == nullptr) return CanonicalBytes(a) == CanonicalBytes(b);
  return a.tensor().dtype() == b.tensor().dtype() &&
         Shape(a.tensor().tensor_shape()) == Shape(b.tensor().tensor_shape()) && HaveSameContent(left, right);
}

std::map<std::string_view, const tensorflow::AttrValue*> PublicAttrsOf(const Node& node) {
  std::map<std::string_view, const tensorflow::AttrValue*> attrs;
  for (const auto& entry : node.def().attr()) {
    if (!IsInternalAttr(entry.key())) attrs[entry.key()] = &entry.value();
  }
  return attrs;
}

bool AreSameNode(const Node& a, const Node& b) {
  const Document& document = a.graph().program().document();
  return a.op() == b.op() && a.def().device() == b.def().device() &&
         std::ranges::equal(a.def().input(), b.def().input()) &&
         std::ranges::equal(PublicAttrsOf(a), PublicAttrsOf(b), [&](const auto& left, const auto& right) {
           return left.first == right.first && AreSameAttrValue(document, *left.second, *right.second);
         });
}

std::string InterfaceBytesOf(const tensorflow::FunctionDef& function) {
  tensorflow::FunctionDef interface;
  *interface.mutable_signature() = function.signature();
  *interface.mutable_attr() = function.attr();
  *interface.mutable_ret() = function.ret();
  *interface.mutable_control_ret() = function.control_ret();
  return CanonicalBytes(interface);
}

}  // namespace

bool AreSameFunction(const Graph& first, const Graph& second) {
  return first.nodes().size() == second.nodes().size() &&
         InterfaceBytesOf(*first.function()) == InterfaceBytesOf(*second.function()) &&
         std::ranges::all_of(first.nodes(), [&](const Node& node) {
           const Node* twin = second.Find(node.name());
           return twin != nullptr && AreSameNode(node, *twin);
         });
}

}  // namespace modellint
