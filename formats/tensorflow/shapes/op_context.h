#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/shapes/facts.h"

namespace modellint::shapes {

// How a graph is being looked at.
enum class Stage : uint8_t {
  kImport,  // Alone and with its recorded shapes, as TensorFlow's importer does.
  kRun,     // With the tensors that its callers give it, as the kernels see them.
};

// Why a node has no output shapes.
struct Objection {
  enum class Kind : uint8_t {
    kSilent,    // Something is missing that another rule reports, or that only a caller knows.
    kAttr,      // `attr` is set.
    kOperands,  // The inputs do not fit.
    kHeldType,  // The first input is a handle to something of another type.
    kDeclared,  // An input contradicts a declared shape, which the importer checks and the kernel does not.
  };

  Kind kind = Kind::kSilent;
  std::string reason{};
  std::string_view attr{};
};

// One node, as a shape pattern sees it. The first objection sticks and discards the outputs. Every method stays safe
// after it and for any position, so a pattern needs to return early only where it indexes a list itself.
class OpContext {
 public:
  OpContext(const Node& node, std::span<const Fact> inputs, std::span<Fact> outputs, Pool& pool, Stage stage,
            bool certain)
      : node_(node), inputs_(inputs), outputs_(outputs), pool_(pool), stage_(stage), certain_(certain) {}

  const Node& node() const { return node_; }
  Pool& pool() const { return pool_; }
  size_t input_count() const { return inputs_.size(); }
  size_t output_count() const { return outputs_.size(); }
  // The graph version that decides how the node is read.
  int producer() const;
  bool importing() const { return stage_ == Stage::kImport; }
  // Whether no condition guards the node, so that what only its kernel checks is a fault too.
  bool certain() const { return certain_; }

  Fact In(size_t input) const { return input < inputs_.size() ? inputs_[input] : Fact{}; }
  const Dims* DimsOf(size_t input) const { return In(input).dims; }
  // Null unless every element is known.
  const Values* Constant(size_t input) const;
  // The value of an input with one element.
  std::optional<int64_t> Number(size_t input) const;
  // The elements of a vector, each of which may be kAnyValue. Nothing if its length is unknown.
  std::optional<Values> Vector(size_t input);
  // The shape that a vector spells out.
  const Dims* AsShape(size_t input);
  // The size that a scalar gives.
  int64_t AsSize(size_t input);
  // Always has `rank` sizes.
  Dims WithRank(size_t input, int64_t rank);
  // Gives up, and returns true, on a rank that a kernel may overlook: many take [1] for [], and [] for [1].
  bool Overlooks(const Dims& dims, int64_t wanted_rank);
  // Null if the rank is unknown or too low.
  const Dims* WithRankAtLeast(size_t input, int64_t rank);
  // For messages: "input 'filter'".
  std::string NameOf(size_t input) const;

  // The size that two sizes, which `what` names in the plural, must share.
  int64_t Same(int64_t a, int64_t b, std::string_view what);
  const Dims* Same(const Dims* a, const Dims* b, std::string_view what);
  // The position that a possibly negative axis means.
  std::optional<size_t> Axis(int64_t axis, int64_t rank);

  // Holds the types that the node's attrs name against those behind its first input.
  void CheckHeldTypes();

  // An attr that is missing or of another kind is a silent objection.
  int64_t Int(std::string_view attr);
  bool Bool(std::string_view attr);
  std::string_view String(std::string_view attr);
  std::span<const int64_t> Ints(std::string_view attr);
  const Dims* ShapeAttr(std::string_view attr);

  void Set(size_t output, const Fact& fact);
  void Set(size_t output, const Dims* dims) { Set(output, Fact{.dims = dims}); }
  void Set(size_t output, const Dims& dims) { Set(output, Intern(dims)); }
  // After Set. Values that do not suit the output's type or shape are dropped.
  void SetValues(size_t output, Values values);
  // The handle holds the types that the node's attrs name.
  void SetHandle(size_t output, const Dims* content);
  const Dims* Intern(const Dims& dims) const { return RankOf(dims) <= kMaxRank ? pool_.Intern(dims) : nullptr; }

  template <typename... Args>
  void Misfit(fmt::format_string<Args...> format, Args&&... args) {
    Object({Objection::Kind::kOperands, fmt::format(format, std::forward<Args>(args)...)});
  }
  // The reason follows "attr 'strides' of node 'a' ".
  template <typename... Args>
  void BadAttr(std::string_view attr, fmt::format_string<Args...> format, Args&&... args) {
    Object({Objection::Kind::kAttr, fmt::format(format, std::forward<Args>(args)...), attr});
  }
  void GiveUp() { Object({}); }
  void Object(Objection objection);
  bool ok() const { return !objection_; }
  const std::optional<Objection>& objection() const { return objection_; }

 private:
  template <typename T>
  T OrGiveUp(std::optional<T> value) {
    if (!value) GiveUp();
    return value.value_or(T{});
  }

  const Node& node_;
  std::span<const Fact> inputs_;
  std::span<Fact> outputs_;
  Pool& pool_;
  Stage stage_;
  bool certain_;
  std::optional<Objection> objection_;
};

}  // namespace modellint::shapes
