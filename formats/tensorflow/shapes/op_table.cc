#include "formats/tensorflow/shapes/op_table.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <deque>
#include <unordered_map>

#include "base/text.h"

namespace modellint::shapes {
namespace {

std::array<std::span<const OpRow>, 6> AllTables() {
  return {ArrayOps(), IndexOps(), InputOps(), MathOps(), NeuralOps(), StateOps()};
}

class OpIndex {
 public:
  OpIndex() {
    for (const std::span<const OpRow> table : AllTables()) {
      for (const OpRow& row : table) {
        rows_.push_back({Formula(row.formula), row.pattern});
        for (const std::string_view op : Split(row.ops, ' ')) by_op_.emplace(op, &rows_.back());
      }
    }
  }

  const OpShapes* Find(std::string_view op) const {
    const auto found = by_op_.find(op);
    return found == by_op_.end() ? nullptr : found->second;
  }

 private:
  std::deque<OpShapes> rows_;
  std::unordered_map<std::string_view, const OpShapes*> by_op_;
};

}  // namespace

void OpShapes::Apply(OpContext& op) const {
  op.CheckHeldTypes();
  formula.Apply(op);
  if (pattern != nullptr && op.ok()) pattern(op);
}

const OpShapes* FindOpShapes(std::string_view op) {
  static const OpIndex index;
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
