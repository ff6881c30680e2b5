#include "formats/tensorflow/restore/missing_keys.h"

#include <algorithm>
#include <functional>

#include "base/nearest.h"
#include "base/text.h"

namespace modellint {
namespace {

// Each guess takes a pass over the checkpoint, so only the first missing keys get one of their own.
constexpr size_t kKeysGuessedFor = 20;

// The length of the longest run of whole path parts that both names end with. PyTorch puts dots between them.
size_t SharedTailLength(std::string_view left, std::string_view right) {
  size_t shared = 0;
  for (size_t length = 1; length <= std::min(left.size(), right.size()); ++length) {
    if (left[left.size() - length] != right[right.size() - length]) break;
    const auto starts_part = [&](std::string_view name) {
      return length == name.size() || Contains("/.", name.substr(name.size() - length - 1, 1));
    };
    if (starts_part(left) && starts_part(right)) shared = length;
  }
  return shared;
}

// All object-based keys end alike, which says nothing.
std::string_view WithoutAttribute(std::string_view key) { return key.substr(0, key.find("/.ATTRIBUTES/")); }

// Keras numbers weights and slots alike, and a slot has the shape of its weight.
bool MayBeSame(std::string_view key, const Shape& shape, const StoredTensor& tensor) {
  const auto is_slot = [](std::string_view name) { return Contains(name, "optimizer/"); };
  return shape.CompatibleWith(tensor.shape()) && (is_slot(key) || !is_slot(tensor.name));
}

}  // namespace

void MissingKeys::Guess() {
  if (missing_.empty()) return;
  for (const StoredTensor& tensor : source_.checkpoint.tensors()) {
    if (!read_.contains(&tensor) && tensor.name != kObjectGraphKey) unread_.push_back(&tensor);
  }
  for (size_t i = 0, further = 0; i < missing_.size() && further < kKeysGuessedFor; ++i) {
    // Past the first few, only a key that is still unexplained is worth a guess: it may be under a second prefix.
    if (i >= kKeysGuessedFor) {
      if (RenameThatFinds(i) != nullptr) continue;
      ++further;
    }
    for (Rename& rename : RenamesFor(missing_[i])) Try(std::move(rename));
  }
  std::ranges::stable_sort(renames_, std::greater(), &Rename::finds);
}

void MissingKeys::Try(Rename rename) {
  if (!tried_.emplace(rename.from, rename.to).second) return;
  size_t misfits = 0;
  for (const Missing& missing : missing_) {
    if (Renamed(missing, rename) != nullptr) {
      ++rename.finds;
    } else if (Unread(missing, rename) != nullptr) {
      ++misfits;
    }
  }
  // Numbered keys are alike by chance, and then most of them lead to other shapes.
  if (misfits < rename.finds) renames_.push_back(std::move(rename));
}

// From the few unread tensors of the key's shape that share the longest tail with it.
std::vector<MissingKeys::Rename> MissingKeys::RenamesFor(const Missing& missing) const {
  constexpr size_t kMostPerKey = 3;
  const std::string_view key = WithoutAttribute(missing.key);
  std::vector<Rename> renames;
  size_t longest = 1;
  for (const StoredTensor* tensor : unread_) {
    const std::string_view name = WithoutAttribute(tensor->name);
    const size_t tail = SharedTailLength(key, name);
    if (tail < longest || !MayBeSame(key, missing.shape, *tensor)) continue;
    if (tail > longest) renames.clear();
    longest = tail;
    if (renames.size() < kMostPerKey) {
      renames.push_back(
          {std::string(key.substr(0, key.size() - tail)), std::string(name.substr(0, name.size() - tail))});
    }
  }
  return renames;
}

const StoredTensor* MissingKeys::Unread(const Missing& missing, const Rename& rename) const {
  if (!missing.key.starts_with(rename.from)) return nullptr;
  const StoredTensor* tensor = source_.checkpoint.Find(rename.to + missing.key.substr(rename.from.size()));
  return read_.contains(tensor) ? nullptr : tensor;
}

const StoredTensor* MissingKeys::Renamed(const Missing& missing, const Rename& rename) const {
  const StoredTensor* tensor = Unread(missing, rename);
  return tensor != nullptr && missing.shape.CompatibleWith(tensor->shape()) ? tensor : nullptr;
}

const MissingKeys::Rename* MissingKeys::RenameThatFinds(size_t position) const {
  const auto found = std::ranges::find_if(
      renames_, [&](const Rename& rename) { return Renamed(missing_[position], rename) != nullptr; });
  return found == renames_.end() ? nullptr : &*found;
}

const StoredTensor* MissingKeys::Meant(size_t position) const {
  const Missing& missing = missing_[position];
  if (const Rename* rename = RenameThatFinds(position)) return Renamed(missing, *rename);
  if (position >= kKeysGuessedFor) return nullptr;
  const std::string_view key = WithoutAttribute(missing.key);
  NearestName nearest(key);
  const StoredTensor* meant = nullptr;
  for (const StoredTensor* tensor : unread_) {
    const std::string_view name = WithoutAttribute(tensor->name);
    // A name-based key can differ from an object-based one by just that ending.
    if (name == key) return tensor;
    if (!MayBeSame(missing.key, missing.shape, *tensor)) continue;
    nearest.Consider(name);
    if (nearest.best() == name) meant = tensor;
  }
  return meant;
}

std::string MissingKeys::Suggestion(size_t position) const {
  const StoredTensor* meant = Meant(position);
  if (meant == nullptr) return "";
  const std::string_view name = WithoutAttribute(meant->name);
  if (name == WithoutAttribute(missing_[position].key)) return fmt::format("; it is stored as '{}'", meant->name);
  return fmt::format("; did you mean '{}'?", name);
}

std::string MissingKeys::SharedSuggestion(size_t position) const {
  const Rename* rename = RenameThatFinds(position);
  if (rename == nullptr || rename->finds < 2) return "";
  if (rename->from.empty()) return fmt::format("; they are stored under '{}'", rename->to);
  if (rename->to.empty()) return fmt::format("; they are stored without '{}'", rename->from);
  return fmt::format("; they are stored with '{}' in the place of '{}'", rename->to, rename->from);
}

std::string MissingKeys::Help(size_t position) const {
  if (source_.warm_start == nullptr) return "";
  const Rename* rename = RenameThatFinds(position);
  if (rename == nullptr) return std::string(kMayDifferHelp);
  return fmt::format(
      "renaming the prefix finds {} of the {} missing: map it when you restore, and say so in `restores` with "
      "`rename: {{'{}': '{}'}}`",
      rename->finds, missing_.size(), rename->from, rename->to);
}

}  // namespace modellint
