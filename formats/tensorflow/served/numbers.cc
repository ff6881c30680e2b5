#include "formats/tensorflow/served/numbers.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <unordered_set>

#include "formats/tensorflow/checkpoint/checkpoint_values.h"
#include "formats/tensorflow/graph/constant.h"
#include "formats/tensorflow/graph/per_program.h"
#include "formats/tensorflow/graph/signatures.h"
#include "formats/tensorflow/served/origins.h"

namespace modellint {
namespace {

constexpr int64_t kMostNumbers = int64_t{1} << 20U;

template <typename Number>
Numbers DecodedAs(std::string_view bytes) {
  Numbers numbers(bytes.size() / sizeof(Number));
  for (size_t i = 0; i < numbers.size(); ++i) {
    Number number{};
    std::memcpy(&number, bytes.data() + i * sizeof(Number), sizeof(Number));
    numbers[i] = static_cast<double>(number);
  }
  return numbers;
}

std::optional<Numbers> NumbersIn(DataType type, int64_t count, const TensorContent& content) {
  if (content.size != static_cast<uint64_t>(count * ByteWidth(type))) return std::nullopt;
  const Result<std::string> bytes =
      content.file != nullptr ? content.file->Read(content.offset, content.size) : std::string(content.bytes);
  if (!bytes || bytes->size() != content.size) return std::nullopt;
  switch (type) {
    case tensorflow::DT_BOOL:
      return DecodedAs<uint8_t>(*bytes);
    case tensorflow::DT_INT32:
      return DecodedAs<int32_t>(*bytes);
    case tensorflow::DT_INT64:
      return DecodedAs<int64_t>(*bytes);
    case tensorflow::DT_FLOAT:
      return DecodedAs<float>(*bytes);
    case tensorflow::DT_DOUBLE:
      return DecodedAs<double>(*bytes);
    default:
      return std::nullopt;
  }
}

std::optional<Numbers> ListedNumbers(const tensorflow::TensorProto& tensor) {
  const auto copy = [](const auto& list) { return Numbers(list.begin(), list.end()); };
  switch (tensor.dtype()) {
    case tensorflow::DT_BOOL:
      return copy(tensor.bool_val());
    case tensorflow::DT_INT32:
      return copy(tensor.int_val());
    case tensorflow::DT_INT64:
      return copy(tensor.int64_val());
    case tensorflow::DT_FLOAT:
      return copy(tensor.float_val());
    case tensorflow::DT_DOUBLE:
      return copy(tensor.double_val());
    default:
      return std::nullopt;
  }
}

struct NodesThatRequestsFeed {
  explicit NodesThatRequestsFeed(const Program& program) {
    for (const Signature& signature : Signature::AllIn(program)) {
      for (const auto& input : signature.def.inputs()) {
        for (const auto name : TensorNamesOf(input.value())) nodes.insert(program.top().Resolve(name).node);
      }
    }
  }

  std::unordered_set<const Node*> nodes;
};

// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it.
std::optional<double> FoldedNumberAt(const Node& user, size_t input, int depth) {
  const auto keeps_value = [](const Node& node) { return node.op() == "Squeeze"; };
  const Node* node = depth > 0 ? OriginsOf(user, input, {.hands_on = keeps_value}).Only() : nullptr;
  if (node == nullptr || DerivedFrom<NodesThatRequestsFeed>(user.graph().program()).nodes.contains(node))
    return std::nullopt;
  if (node->op() == "PlaceholderWithDefault" || node->op() == "Cast") return FoldedNumberAt(*node, 0, depth - 1);
  if (node->op() == "Sub") {
    const std::optional<double> left = FoldedNumberAt(*node, 0, depth - 1);
    const std::optional<double> right = left ? FoldedNumberAt(*node, 1, depth - 1) : std::nullopt;
    return left && right ? std::optional(*left - *right) : std::nullopt;
  }
  const tensorflow::TensorProto* tensor = ConstantOf(node);
  if (tensor == nullptr || Shape(tensor->tensor_shape()).Elements() != 1) return std::nullopt;
  const std::optional<Numbers> numbers = NumbersOf(node);
  return numbers ? std::optional(numbers->front()) : std::nullopt;
}

}  // namespace

std::optional<Numbers> NumbersOf(const Node* constant) {
  const tensorflow::TensorProto* tensor = ConstantOf(constant);
  const int64_t count = tensor != nullptr ? Shape(tensor->tensor_shape()).Elements().value_or(-1) : -1;
  if (count < 0 || count > kMostNumbers) return std::nullopt;
  const TensorContent content = ContentOf(constant->graph().program().document(), *tensor);
  if (content.size > 0) return NumbersIn(tensor->dtype(), count, content);
  std::optional<Numbers> numbers = ListedNumbers(*tensor);
  if (numbers) numbers->resize(static_cast<size_t>(count), numbers->empty() ? 0 : double{numbers->back()});
  return numbers;
}

std::optional<Numbers> NumbersOf(const Model& model, const StoredTensor& tensor) {
  const Checkpoint& checkpoint = Checkpoint::Of(model);
  const int64_t count = ElementCount(tensor.dims).value_or(-1);
  const bool is_plain =
      checkpoint.sound() && !checkpoint.is_v1() && !checkpoint.is_big_endian() && tensor.slices.empty();
  if (!is_plain || count < 0 || count > kMostNumbers || model.options().depth < ReadDepth::kChecksums)
    return std::nullopt;
  const Result<File> file = model.Derived<CheckpointValues>().Open(tensor);
  return file ? NumbersIn(tensor.dtype, count, {.size = file->size(), .file = &*file}) : std::nullopt;
}

std::optional<double> FixedNumberAt(const Node& user, size_t input) {
  constexpr int kDeepestArithmetic = 6;
  return FoldedNumberAt(user, input, kDeepestArithmetic);
}

}  // namespace modellint
