#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/tensorflow/shapes/op_context.h"

namespace modellint::shapes {

// The shapes of an op, written as `[n,k] [k] -> [n]`: one term for each argument of its definition, where a list
// argument's term holds for each tensor. Arguments past the last term are free.
//
//   _          any shape
//   S          a capital letter is a run of sizes; on its own, a whole shape
//   [S,n,2,?]  sizes: a run, a small letter for one size, a number, any size, or {attr} for an int attr.
//              A letter means the same wherever it stands. `*` is a run without a name.
//   ~          a scalar or a vector
//   <attr>     the shape in an attr (outputs only)
//   @term      the variable behind a handle
//   $term      the shape that a vector spells out (inputs only)
//   #n         a scalar whose value is the size `n` (inputs only)
class Formula {
 public:
  // `text` must outlive the formula, and follow the grammar.
  explicit Formula(std::string_view text);

  void Apply(OpContext& op) const;

 private:
  struct Item {
    enum class Kind : uint8_t { kNumber, kSize, kRun, kAttr };
    Kind kind = Kind::kNumber;
    int64_t value = kAnySize;  // The number, or the letter's position in the alphabet; kAnySize for `?` and `*`.
    std::string_view attr{};
  };
  struct Term {
    enum class Kind : uint8_t { kAny, kItems, kScalarOrVector, kAttr };
    Kind kind = Kind::kAny;
    char prefix = 0;
    bool has_run = false;
    std::vector<Item> items{};
    std::string_view attr{};
  };
  class Bindings;

  static Item ParseItem(std::string_view text);
  static Term ParseTerm(std::string_view text);

  std::vector<Term> inputs_;
  std::vector<Term> outputs_;
};

}  // namespace modellint::shapes
