#include "formats/tflite/kernels/call.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"

namespace modellint::kernels {
namespace {

// "2 inputs", "2 or 3 inputs", "at least 1 input".
std::string CountRangeText(size_t least, size_t most, std::string_view noun) {
  const auto counted = [&](size_t count) { return Counted(static_cast<int64_t>(count), noun); };
  if (most == kAnyCount) return "at least " + counted(least);
  if (least == most) return counted(most);
  return fmt::format("{} {} {}", least, least + 1 == most ? "or" : "to", counted(most));
}

}  // namespace

const Operand& Call::At(const std::vector<int32_t>& indices, size_t position) const {
  static const Operand absent;
  if (position >= indices.size() || static_cast<size_t>(indices[position]) >= tensors_.size()) return absent;
  return tensors_[static_cast<size_t>(indices[position])];
}

Operand* Call::Written(size_t output) {
  return Out(output).tensor != nullptr ? &tensors_[static_cast<size_t>(op_.outputs[output])] : nullptr;
}

bool Call::shaped() const {
  for (size_t i = 0; i < input_count(); ++i) {
    if (Has(i) && !In(i).dims) return false;
  }
  return ok() && !gave_up_;
}

const Dims& Call::DimsOf(size_t input) const {
  static const Dims none;
  const std::optional<Dims>& dims = In(input).dims;
  return dims ? *dims : none;
}

int64_t Call::Size(size_t input, int64_t axis) const {
  const std::optional<size_t> position = shapes::AxisPosition(axis, Rank(input));
  return position ? DimsOf(input)[*position] : 0;
}

std::string Call::Shown(size_t input) const { return In(input).Name() + " " + ValuesText(DimsOf(input)); }

std::optional<Values> Call::Sizes(size_t input, Type as) {
  if (!In(input).is_constant()) SizeAtRunTime();
  return ReadIntegers(file_, In(input), as == kUnknownType ? In(input).type : as);
}

std::optional<int64_t> Call::FirstSize(size_t input, Type as) {
  const std::optional<Values> values = Sizes(input, as);
  return values && !values->empty() ? std::optional(values->front()) : std::nullopt;
}

bool Call::NeedsType(const Operand& operand, Types types) {
  if (operand.type == kUnknownType || types.Has(operand.type)) return true;
  Refuse(Defect::kType, "needs {} for {}, which is {}", types.ToString(), operand.Name(), TypeText(operand.type));
  return false;
}

bool Call::NeedsSameType(const Operand& a, const Operand& b) {
  if (a.type == b.type || a.type == kUnknownType || b.type == kUnknownType) return true;
  Refuse(Defect::kType, "needs one type for {} and {}, which are {} and {}", a.Name(), b.Name(), TypeText(a.type),
         TypeText(b.type));
  return false;
}

bool Call::NeedsRank(size_t input, int64_t least, int64_t most) {
  if (!In(input).dims || (Rank(input) >= least && Rank(input) <= most)) return true;
  std::string wanted = std::to_string(least);
  if (least != most) wanted = Rank(input) < least ? "at least " + wanted : fmt::format("at most {}", most);
  Object({.reason = fmt::format("needs rank {} for {}", wanted, Shown(input)), .is_about_rank = true});
  return false;
}

bool Call::NeedsShape(size_t input, const Dims& dims) {
  if (!In(input).dims || DimsOf(input) == dims) return true;
  Object({.reason = fmt::format("needs the shape {} for {}", ValuesText(dims), Shown(input)),
          .is_about_rank = Rank(input) != RankOf(dims)});
  return false;
}

bool Call::NeedsElements(size_t input, int64_t count) {
  if (!In(input).dims || Elements(input) == count) return true;
  Refuse(Defect::kShape, "needs {} in {}", Counted(count, "element"), Shown(input));
  return false;
}

bool Call::NeedsSameSize(size_t a, int64_t a_axis, size_t b, int64_t b_axis) {
  if (!In(a).dims || !In(b).dims || Size(a, a_axis) == Size(b, b_axis)) return true;
  const auto position = [&](size_t input, int64_t axis) { return axis < 0 ? axis + Rank(input) : axis; };
  Refuse(Defect::kShape, "needs dimension {} of {} to equal dimension {} of {}", position(a, a_axis), Shown(a),
         position(b, b_axis), Shown(b));
  return false;
}

bool Call::NeedsPositive(std::string_view option, int64_t value) {
  if (value > 0) return true;
  if (options().present) {
    Refuse(Defect::kOption, "has the {} {}, which must be positive", option, value);
  } else {
    Refuse(Defect::kOption, "lacks its options, so its {} is 0", option);
  }
  return false;
}

bool Call::NeedsCounts(size_t least_inputs, size_t most_inputs, size_t least_outputs, size_t most_outputs) {
  if (input_count() < least_inputs || input_count() > most_inputs) {
    Refuse(Defect::kArity, "takes {}, but has {}", CountRangeText(least_inputs, most_inputs, "input"), input_count());
  } else if (output_count() < least_outputs || output_count() > most_outputs) {
    Refuse(Defect::kArity, "gives {}, but has {}", CountRangeText(least_outputs, most_outputs, "output"),
           output_count());
  }
  return ok();
}

bool Call::NeedsInput(size_t input) {
  if (!Has(input)) Refuse(Defect::kArity, "needs input {}, which is left out", input);
  return Has(input);
}

std::optional<size_t> Call::Axis(int64_t axis, int64_t rank) {
  const std::optional<size_t> position = shapes::AxisPosition(axis, rank);
  if (!position) {
    Object({.reason = fmt::format("names the axis {}, but the rank is {}", axis, rank), .is_about_rank = true});
  }
  return position;
}

void Call::Set(size_t output, Dims dims) {
  if (Out(output).tensor == nullptr || RankOf(dims) > kMaxRank) return;
  if (std::ranges::any_of(dims, [](int64_t size) { return size < INT32_MIN || size > INT32_MAX; })) return;
  if (std::ranges::none_of(dims, [](int64_t size) { return size < 0; })) {
    outputs_.push_back({output, std::move(dims)});
  } else if (std::ranges::find(dims, 0) == dims.end()) {
    Refuse(Defect::kShape, "would give {} the shape {}", Out(output).Name(), ValuesText(dims));
  }
}

void Call::SetRank(size_t output, int64_t rank) {
  if (Out(output).tensor == nullptr || rank < 0 || rank > kMaxRank) return;
  // Only a file that marks free sizes tells where their influence ends.
  if (std::ranges::count(Out(output).tensor->shape_signature, -1) == 0) return;
  outputs_.push_back({output, Dims(static_cast<size_t>(rank), 1), std::nullopt, true});
}

void Call::SetRankFromLength(size_t output, size_t input) {
  if (shaped() && !In(input).has_made_up_size) SetRank(output, Size(input, 0));
}

bool Call::HasMadeUpSize() const {
  for (size_t i = 0; i < input_count(); ++i) {
    if (In(i).has_made_up_size) return true;
  }
  return false;
}

void Call::SetType(size_t output, Type type) {
  if (Operand* operand = Written(output)) operand->type = type;
}

void Call::SetValues(size_t output, std::optional<Values> values) {
  if (!values || outputs_.empty() || outputs_.back().position != output) return;
  if (!(kIndices | kBool).Has(Out(output).type) || std::ssize(*values) > shapes::kMaxValues) return;
  if (std::ranges::any_of(*values, [](int64_t value) { return value < INT32_MIN || value > INT32_MAX; })) return;
  if (Product(outputs_.back().dims) == std::ssize(*values)) outputs_.back().values = std::move(values);
}

void Call::SetResource(size_t output, std::string name) {
  if (Operand* operand = Written(output)) operand->resource = std::move(name);
}

void Call::Object(Objection objection) {
  objection.at_run_time |= running_ || sized_at_run_time_;
  if (objection.defect == Defect::kShape && !objection.is_about_rank && HasMadeUpSize()) {
    gave_up_ = true;
    return;
  }
  if (!objection_) {
    objection_ = std::move(objection);
    return;
  }
  // One reader's refusal and the other's add up.
  const auto both = static_cast<Refuser>(static_cast<unsigned>(objection_->by) | static_cast<unsigned>(objection.by));
  if (objection.by > objection_->by) objection_ = std::move(objection);
  objection_->by = both;
}

void Call::Finish() {
  bool free_batch = false;
  bool free_size = false;
  const bool made_up = HasMadeUpSize();
  for (size_t i = 0; i < input_count(); ++i) {
    free_batch |= In(i).has_free_batch;
    free_size |= In(i).has_free_size;
  }
  for (size_t i = 0; i < output_count(); ++i) {
    Operand* operand = Written(i);
    if (operand == nullptr) continue;
    operand->dims.reset();
    operand->values.reset();
    operand->data = {};
    operand->has_free_batch = free_batch;
    operand->has_free_size = free_size;
    operand->has_made_up_size = false;
    if (!ok()) operand->type = kUnknownType;
  }
  if (!ok() || gave_up_) return;
  for (Output& output : outputs_) {
    Operand& operand = *Written(output.position);
    operand.dims = std::move(output.dims);
    const bool is_fixed = operand.dims == operand.tensor->declared_shape();
    operand.has_made_up_size = output.is_made_up || (made_up && !is_fixed);
    if (!made_up) operand.values = std::move(output.values);
  }
}

}  // namespace modellint::kernels
