#include "config/locks/strictness.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/version.h"

namespace modellint {
namespace {

// The lists that ask more of a model with each entry. A new entry in any other list is taken to let more through.
constexpr auto kDemandingLists = std::to_array<std::string_view>({"deny", "files", "tensors", "in-training-input"});

bool IsSameEntry(const Pattern& a, const Pattern& b) { return a.text() == b.text(); }

template <typename T>
bool IsSameEntry(const T& a, const T& b) {
  return a == b;
}

bool KeepsPinnedSide(const std::optional<TensorContracts>& side, const std::optional<TensorContracts>& pinned) {
  const auto keeps = [](const auto& tensor, const auto& pin) {
    return tensor.first == pin.first && tensor.second.encoding == pin.second.encoding &&
           tensor.second.dtype == pin.second.dtype &&
           (!pin.second.shape.has_rank() || tensor.second.shape == pin.second.shape);
  };
  return !pinned || (side && std::ranges::equal(*side, *pinned, keeps));
}

// `held` is null if the option has no value so far.
template <typename Limit>
bool IsLooserValue(std::string_view /*name*/, const Limit& limit, const Limit* held) {
  if (held == nullptr) return false;
  if constexpr (std::is_arithmetic_v<Limit>) {
    return limit > *held;
  } else {
    const auto& [amount] = limit;
    const auto& [held_amount] = *held;
    return amount > held_amount;
  }
}

bool IsLooserValue(std::string_view name, const std::string& text, const std::string* held) {
  return held == nullptr || (name == "runtime" ? IsLaterRelease(text, *held) : text != *held);
}

template <typename T>
bool IsLooserValue(std::string_view name, const std::vector<T>& list, const std::vector<T>* held) {
  if (std::ranges::count(kDemandingLists, name) > 0) return false;
  // Without `linked`, every operator counts as linked.
  if (held == nullptr) return name != "linked" && (name != "allow" || !list.empty());
  return std::ranges::any_of(list, [&](const T& entry) {
    return std::ranges::none_of(*held, [&](const T& known) { return IsSameEntry(entry, known); });
  });
}

bool IsLooserValue(std::string_view /*name*/, const SignatureContracts& contracts, const SignatureContracts* held) {
  return held != nullptr && std::ranges::any_of(contracts, [&](const auto& entry) {
           const auto pinned = held->find(entry.first);
           return pinned != held->end() && !(KeepsPinnedSide(entry.second.inputs, pinned->second.inputs) &&
                                             KeepsPinnedSide(entry.second.outputs, pinned->second.outputs));
         });
}

}  // namespace

bool IsLaterRelease(std::string_view release, std::string_view than) {
  return ParseVersion(release).numbers > ParseVersion(than).numbers;
}

bool Loosens(const StatedOption& option, const RuleSetting& setting) {
  const auto& held = setting.options.values;
  if (setting.rule->id == "policy/denied-op") {
    // It is silent without options. With `allow` alone it denies all other ops, which a `deny` would end.
    if (held.empty()) return false;
    if (option.name == "deny") return !held.contains("deny");
  }
  const auto found = held.find(option.name);
  const OptionValue* before = found == held.end() ? nullptr : &found->second;
  return std::visit(
      [&]<typename T>(const T& value) { return IsLooserValue(option.name, value, std::get_if<T>(before)); },
      option.value);
}

}  // namespace modellint
