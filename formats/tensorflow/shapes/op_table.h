#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "formats/tensorflow/shapes/formula.h"
#include "formats/tensorflow/shapes/op_context.h"

namespace modellint::shapes {

using Pattern = void (*)(OpContext&);

// Ops that share their shapes. The formula is applied first; the pattern says what a formula cannot.
struct OpRow {
  std::string_view ops;  // Separated by spaces.
  std::string_view formula{};
  Pattern pattern = nullptr;
};

std::span<const OpRow> ArrayOps();
std::span<const OpRow> IndexOps();
std::span<const OpRow> InputOps();
std::span<const OpRow> MathOps();
std::span<const OpRow> NeuralOps();
std::span<const OpRow> StateOps();

// A row, ready for use.
struct OpShapes {
  Formula formula;
  Pattern pattern;

  void Apply(OpContext& op) const;
};

// Null for an op that no row names.
const OpShapes* FindOpShapes(std::string_view op);
// In the tables' order.
std::vector<std::string_view> OpsWithShapes();

// Patterns that several tables use.

// Each output is the input at its position, with its values and the content of its handle.
void Forward(OpContext& op);
// NumPy's broadcasting. Null if either rank is unknown.
const Dims* Broadcast(OpContext& op, const Dims* a, const Dims* b);

// The last two sizes of a product of two stacks of matrices.
Dims MatrixProduct(OpContext& op, const Dims& a, bool flip_a, const Dims& b, bool flip_b);

}  // namespace modellint::shapes
