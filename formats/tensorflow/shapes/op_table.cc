#include "formats/tensorflow/shapes/op_table.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "base/text.h"

namespace modellint::shapes {
namespace {

std::array<std::span<const OpRow>, 6> AllTables() {
  return {ArrayOps(), IndexOps(), InputOps(), MathOps(), NeuralOps(), StateOps()};
}

// A model uses few of the rows, so each is read on first use.
class OpIndex {
 public:
  OpIndex() {
    for (const std::span<const OpRow> table : AllTables()) {
      for (const OpRow& row : table) {
        for (const std::string_view op : Split(row.ops, ' ')) by_op_.emplace_back(op, &row);
      }
    }
  }

  const OpShapes* Find(std::string_view op) {
    const auto named = std::ranges::find(by_op_, op, &NamedRow::first);
    if (named == by_op_.end()) return nullptr;
    const OpRow& row = *named->second;
    const std::scoped_lock lock(mutex_);
    auto known = read_.find(&row);
    if (known == read_.end()) known = read_.emplace(&row, OpShapes{Formula(row.formula), row.pattern}).first;
    return &known->second;
  }

 private:
  using NamedRow = std::pair<std::string_view, const OpRow*>;

  std::vector<NamedRow> by_op_;
  std::mutex mutex_;
  std::unordered_map<const OpRow*, OpShapes> read_;
};

}  // namespace

void OpShapes::Apply(OpContext& op) const {
  op.CheckHeldTypes();
  formula.Apply(op);
  if (pattern != nullptr && op.ok()) pattern(op);
}

const OpShapes* FindOpShapes(std::string_view op) {
  static OpIndex index;
  return index.Find(op);
}

std::vector<std::string_view> OpsWithShapes() {
  std::vector<std::string_view> ops;
  for (const std::span<const OpRow> table : AllTables()) {
    for (const OpRow& row : table) {
      for (const std::string_view op : Split(row.ops, ' ')) ops.push_back(op);
    }
  }
  return ops;
}

void Forward(OpContext& op) {
  for (size_t i = 0; i < op.output_count(); ++i) op.Set(i, op.In(i));
}

const Dims* Broadcast(OpContext& op, const Dims* a, const Dims* b) {
  if (a == nullptr || b == nullptr) return nullptr;
  if (a == b || b->empty()) return a;
  if (a->empty()) return b;
  std::string misfit;
  const std::optional<Dims> dims = BroadcastDims(*a, *b, misfit);
  if (!dims) op.Misfit("{}", misfit);
  return dims ? op.Intern(*dims) : nullptr;
}

Dims MatrixProduct(OpContext& op, const Dims& a, bool flip_a, const Dims& b, bool flip_b) {
  const auto size = [](const Dims& dims, bool last) { return dims[dims.size() - (last ? 1 : 2)]; };
  op.Same(size(a, !flip_a), size(b, flip_b), "the inner dimensions");
  return {size(a, flip_a), size(b, !flip_b)};
}

}  // namespace modellint::shapes
