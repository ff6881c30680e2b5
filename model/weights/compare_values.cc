#include "model/weights/compare_values.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <vector>

#include "model/weights/tensor_pairs.h"
#include "model/weights/tensor_values.h"

namespace modellint {
namespace {

struct Difference {
  uint64_t changed = 0;
  bool is_finite = true;
  long double largest = 0;
  long double squares = 0;
  long double old_squares = 0;

  void Add(double before, double after, bool has_changed, uint64_t times) {
    if (std::isfinite(before)) old_squares += static_cast<long double>(before) * before * times;
    if (!has_changed) return;
    changed += times;
    if (!std::isfinite(before) || !std::isfinite(after)) {
      is_finite = false;
      return;
    }
    const long double step = std::abs(static_cast<long double>(after) - before);
    largest = std::max(largest, step);
    squares += step * step * times;
  }

  void Append(const Difference& next) {
    changed += next.changed;
    is_finite = is_finite && next.is_finite;
    largest = std::max(largest, next.largest);
    squares += next.squares;
    old_squares += next.old_squares;
  }
};

class ValuePair {
 public:
  ValuePair(TensorValues before, TensorValues after) : before_(std::move(before)), after_(std::move(after)) {}

  // Lets the two agree on how much they spell out.
  void Align() {
    before_.ExtendTo(after_.file.size());
    after_.ExtendTo(before_.file.size());
  }

  Result<bool> AreSame() const {
    if (before_.file.size() != after_.file.size() || (before_.repeats > 0 && before_.filler != after_.filler))
      return false;
    const auto &old_scales = before_.quantization, &new_scales = after_.quantization;
    if (old_scales && new_scales ? *old_scales != *new_scales : old_scales != new_scales) return false;
    return HaveSameBytes(before_.file, after_.file);
  }

  Result<Difference> Measure() const {
    auto whole = SumUpRanges<Difference>(before_.file.size(), [&](FileRange range) { return MeasureRange(range); });
    if (whole && before_.repeats > 0) {
      AddNumbers(before_.filler, after_.filler, before_.FillerNumbers(/*is_real=*/true),
                 after_.FillerNumbers(/*is_real=*/true), before_.repeats, *whole);
    }
    return whole;
  }

 private:
  Result<Difference> MeasureRange(FileRange range) const {
    const uint64_t end = range.offset + range.size;
    FileWindow old_window(before_.file, end);
    FileWindow new_window(after_.file, end);
    std::vector<double> old_numbers;
    std::vector<double> new_numbers;
    Difference difference;
    for (uint64_t at = range.offset; at < end; at += kBytesPerBlock) {
      const std::string_view old_bytes = old_window.At(at, std::min(kBytesPerBlock, end - at));
      const std::string_view new_bytes = new_window.At(at, std::min(kBytesPerBlock, end - at));
      if (old_window.error() || new_window.error()) return *(old_window.error() ? old_window : new_window).error();
      old_numbers.resize(before_.NumbersIn(at, old_bytes));
      new_numbers.resize(old_numbers.size());
      const uint64_t first = at * 8 / static_cast<uint64_t>(before_.decoder.bits());
      before_.Decode(first, old_bytes, old_numbers, /*is_real=*/true);
      after_.Decode(first, new_bytes, new_numbers, /*is_real=*/true);
      AddNumbers(old_bytes, new_bytes, old_numbers, new_numbers, 1, difference);
    }
    return difference;
  }

  // The bytes tell apart what the numbers cannot: 0 and -0, two NaNs, and the largest integers.
  void AddNumbers(std::string_view old_bytes, std::string_view new_bytes, std::span<const double> old_numbers,
                  std::span<const double> new_numbers, uint64_t times, Difference& whole) const {
    const auto width = static_cast<size_t>(before_.decoder.bits() / 8);
    Difference part;
    for (size_t i = 0; i < old_numbers.size(); ++i) {
      const bool has_changed = old_numbers[i] < new_numbers[i] || old_numbers[i] > new_numbers[i] ||
                               old_bytes.substr(i * width, width) != new_bytes.substr(i * width, width);
      part.Add(old_numbers[i], new_numbers[i], has_changed, times);
    }
    whole.Append(part);
  }

  TensorValues before_;
  TensorValues after_;
};

int64_t CountThatFits(uint64_t count) {
  return static_cast<int64_t>(std::min<uint64_t>(count, std::numeric_limits<int64_t>::max() - 1));
}

double SizeThatFits(long double size) {
  return static_cast<double>(std::min<long double>(size, std::numeric_limits<double>::max()));
}

}  // namespace

Result<TensorChange> CompareValues(const TensorEntry& before, const TensorEntry& after) {
  Result<TensorValues> old_values = TensorValues::Open(before);
  if (!old_values) return Fail("in the old model, {}", old_values.error().message);
  Result<TensorValues> new_values = TensorValues::Open(after);
  if (!new_values) return new_values.error();
  const bool has_places = old_values->are_numbers() && !before.coding.is_sparse && !after.coding.is_sparse;
  const auto elements = static_cast<uint64_t>(after.shape.Elements().value_or(0));
  TensorChange change{.name = after.Label(), .values = CountThatFits(elements * (IsComplexType(after.dtype) ? 2 : 1))};
  ValuePair pair(std::move(*old_values), std::move(*new_values));
  if (has_places) pair.Align();
  const Result<bool> are_same = pair.AreSame();
  if (!are_same) return are_same.error();
  if (*are_same) return change;
  if (!has_places) {
    change.changed = change.values;
    return change;
  }
  const Result<Difference> difference = pair.Measure();
  if (!difference) return difference.error();
  change.changed = CountThatFits(difference->changed);
  if (!difference->is_finite) return change;
  const long double base = difference->old_squares > 0 ? difference->old_squares : difference->squares;
  change.relative = base > 0 ? SizeThatFits(std::sqrt(difference->squares / base)) : 0;
  change.max_abs = SizeThatFits(difference->largest);
  return change;
}

ValueChanges ValueChangesOf(const Model& model) {
  const std::vector<TensorPair>& pairs = model.Derived<TensorPairs>().all();
  std::vector<Result<TensorChange>> compared(pairs.size(), TensorChange());
  ParallelFor(pairs.size(), [&](size_t i) {
    if (pairs[i].IsOfOneForm()) compared[i] = CompareValues(*pairs[i].before, *pairs[i].after);
  });
  ValueChanges changes;
  for (size_t i = 0; i < pairs.size(); ++i) {
    const std::string& name = pairs[i].Either().Label();
    if (pairs[i].before == nullptr || pairs[i].after == nullptr) {
      (pairs[i].before == nullptr ? changes.added : changes.removed).push_back(name);
    } else if (!pairs[i].IsOfOneForm() || !compared[i]) {
      (compared[i] ? changes.reshaped : changes.unreadable).push_back(name);
    } else if (compared[i]->changed == 0) {
      ++changes.identical;
    } else {
      changes.changed.push_back(std::move(*compared[i]));
    }
  }
  std::ranges::stable_sort(changes.changed, std::greater(), [](const TensorChange& change) {
    return std::tuple(!change.relative, change.relative, change.max_abs);
  });
  return changes;
}

}  // namespace modellint
