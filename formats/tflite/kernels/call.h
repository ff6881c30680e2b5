#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "formats/tflite/kernels/operand.h"
#include "formats/tflite/kernels/verdict.h"

namespace modellint::kernels {

using Defect = TfliteDefect;

// The interpreter has two readers: the plain kernels, and by default XNNPACK, which takes most operators from them.
enum class Refuser : uint8_t { kNeither, kDefault, kPlain, kBoth };

struct Objection {
  Defect defect = Defect::kShape;
  Refuser by = Refuser::kBoth;
  std::string reason{};      // Follows "operator 3 (ADD) ".
  bool at_run_time = false;  // Allocating tensors does not show it.
  bool is_about_rank = false;
};

// One operator, as its kernel sees it. The weightiest objection sticks, and among equals the first. Every method is
// safe for any position, so a kernel needs to return early only where it divides or indexes a list itself.
class Call {
 public:
  Call(const File& file, const TfliteOperator& op, std::vector<Operand>& tensors, bool micro)
      : file_(file), op_(op), tensors_(tensors), micro_(micro) {}

  const TfliteOperator& op() const { return op_; }
  const TfliteOptions& options() const { return op_.options; }
  bool micro() const { return micro_; }
  size_t input_count() const { return op_.inputs.size(); }
  size_t output_count() const { return op_.outputs.size(); }

  const Operand& In(size_t input) const { return At(op_.inputs, input); }
  const Operand& Out(size_t output = 0) const { return At(op_.outputs, output); }
  const Operand& Intermediate(size_t position) const { return At(op_.intermediates, position); }
  bool Has(size_t input) const { return In(input).tensor != nullptr; }
  // Whether all inputs have shapes and nothing is refused. The next few give nothing of use without.
  bool shaped() const;
  const Dims& DimsOf(size_t input) const;
  int64_t Rank(size_t input) const { return RankOf(DimsOf(input)); }
  // 0 if there is no such axis. A negative one counts from the end.
  int64_t Size(size_t input, int64_t axis) const;
  int64_t Elements(size_t input) const { return Product(DimsOf(input)); }
  bool HasMadeUpSize() const;
  // "'x' [1, 4]".
  std::string Shown(size_t input) const;

  // The input's values, which fit 32 bits.
  std::optional<Values> Integers(size_t input) const { return ReadIntegers(file_, In(input), In(input).type); }
  // The same for an input that decides an output's shape. `as` is for kernels that do not look at its type.
  std::optional<Values> Sizes(size_t input, Type as = kUnknownType);
  std::optional<int64_t> FirstSize(size_t input, Type as = kUnknownType);

  // Each of these objects unless its demand is met, and says whether it is. An input that is left out meets all.
  bool NeedsType(const Operand& operand, Types types);
  bool NeedsSameType(const Operand& a, const Operand& b);
  bool NeedsRank(size_t input, int64_t least, int64_t most);
  bool NeedsRank(size_t input, int64_t rank) { return NeedsRank(input, rank, rank); }
  bool NeedsShape(size_t input, const Dims& dims);
  bool NeedsElements(size_t input, int64_t count);
  bool NeedsSameSize(size_t a, int64_t a_axis, size_t b, int64_t b_axis);
  bool NeedsPositive(std::string_view option, int64_t value);
  bool NeedsCounts(size_t least_inputs, size_t most_inputs, size_t least_outputs, size_t most_outputs);
  bool NeedsInput(size_t input);
  // The position that a possibly negative axis means.
  std::optional<size_t> Axis(int64_t axis, int64_t rank);

  void Set(size_t output, Dims dims);
  // For sizes that depend on unknown values. The rank lets later operators be checked.
  void SetRank(size_t output, int64_t rank);
  void SetRankFromLength(size_t output, size_t input);
  void SetType(size_t output, Type type);
  // After Set. Values that do not suit the output's type or shape are dropped.
  void SetValues(size_t output, std::optional<Values> values);
  void SetResource(size_t output, std::string name);
  // An output's shape is worked out only while the model runs.
  void SizeAtRunTime() { sized_at_run_time_ = true; }
  bool sized_at_run_time() const { return sized_at_run_time_; }

  // What follows is checked only when the kernel runs, or at once again.
  void Running(bool running = true) { running_ = running; }
  // Whether XNNPACK takes the operator.
  bool delegated() const { return delegated_; }
  void SetDelegated(bool delegated) { delegated_ = delegated; }

  template <typename... Args>
  void Refuse(Defect defect, fmt::format_string<Args...> format, Args&&... args) {
    Object({defect, Refuser::kBoth, fmt::format(format, std::forward<Args>(args)...)});
  }
  // XNNPACK overlooks it, if it takes the operator.
  template <typename... Args>
  void PlainRefuses(Defect defect, fmt::format_string<Args...> format, Args&&... args) {
    Object({defect, delegated_ ? Refuser::kPlain : Refuser::kBoth, fmt::format(format, std::forward<Args>(args)...)});
  }
  template <typename... Args>
  void DefaultRefuses(Defect defect, fmt::format_string<Args...> format, Args&&... args) {
    if (delegated_) Object({defect, Refuser::kDefault, fmt::format(format, std::forward<Args>(args)...)});
  }
  // No kernel checks it: the result is a crash, or nonsense.
  template <typename... Args>
  void Doubt(Defect defect, fmt::format_string<Args...> format, Args&&... args) {
    Object({defect, Refuser::kNeither, fmt::format(format, std::forward<Args>(args)...)});
  }
  void Object(Objection objection);
  bool ok() const { return !objection_ || objection_->by != Refuser::kBoth; }
  const std::optional<Objection>& objection() const { return objection_; }

  // Writes what was set to the outputs. The shapes of the others become unknown, and after a refusal their types too.
  void Finish();

 private:
  struct Output {
    size_t position;
    Dims dims;
    std::optional<Values> values{};
    bool is_made_up = false;
  };

  const Operand& At(const std::vector<int32_t>& indices, size_t position) const;
  Operand* Written(size_t output);

  const File& file_;
  const TfliteOperator& op_;
  std::vector<Operand>& tensors_;
  bool micro_;
  bool delegated_ = false;
  bool running_ = false;
  bool gave_up_ = false;
  bool sized_at_run_time_ = false;
  std::vector<Output> outputs_;
  std::optional<Objection> objection_;
};

// As many as there are.
inline constexpr size_t kAnyCount = SIZE_MAX;
inline constexpr int64_t kAnyRank = INT64_MAX;

}  // namespace modellint::kernels
