#include "formats/keras/releases.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "base/version.h"

namespace modellint {

std::string_view KerasReleaseTables();

namespace {

std::string_view KeyOfRow(std::string_view row) { return row.substr(0, row.find(' ')); }

// From the first whose key is no less than `key`.
std::span<const std::string_view> RowsFrom(std::string_view key) {
  static const std::vector<std::string_view> lines = Split(Trim(KerasReleaseTables()), '\n');
  const auto rows = std::span(lines).subspan(1);
  return {std::ranges::lower_bound(rows, key, {}, KeyOfRow), rows.end()};
}

std::vector<std::string_view> WordsUnderMask(std::string_view key, uint64_t releases) {
  const std::span<const std::string_view> rows = RowsFrom(key);
  if (rows.empty() || KeyOfRow(rows.front()) != key) return {};
  std::vector<std::string_view> words;
  uint64_t mask = 0;
  for (const std::string_view word : Split(rows.front(), ' ')) {
    if (word.starts_with('#')) {
      std::from_chars(word.data() + 1, word.data() + word.size(), mask, 16);
    } else if ((mask & releases) != 0) {
      words.push_back(word);
    }
  }
  return words;
}

}  // namespace

KerasRelease::KerasRelease(std::string_view name, uint64_t bit) : name_(name), bit_(bit) {
  const std::vector<int64_t> numbers = ParseVersion(name).numbers;
  major_ = numbers[0];
  minor_ = numbers[1];
}

std::span<const KerasRelease> KerasRelease::All() {
  static const std::vector<KerasRelease> all = [] {
    const std::string_view tables = KerasReleaseTables();
    std::vector<KerasRelease> releases;
    for (const std::string_view name : Split(tables.substr(0, tables.find('\n')), ' ')) {
      releases.push_back(KerasRelease(name, uint64_t{1} << releases.size()));
    }
    return releases;
  }();
  return all;
}

const KerasRelease* KerasRelease::Named(std::string_view version) {
  const std::vector<int64_t> numbers = ParseVersion(version).numbers;
  if (numbers.size() < 2) return nullptr;
  const KerasRelease& nearest = Nearest(version);
  return nearest.major_ == numbers[0] && nearest.minor_ == numbers[1] ? &nearest : nullptr;
}

const KerasRelease& KerasRelease::Nearest(std::string_view version) {
  std::vector<int64_t> numbers = ParseVersion(version).numbers;
  numbers.resize(2);
  const KerasRelease* nearest = &Newest();
  for (const KerasRelease& release : All()) {
    if (release.major_ != numbers[0]) continue;
    nearest = &release;
    if (release.minor_ >= numbers[1]) break;
  }
  return *nearest;
}

std::vector<std::string_view> KerasRelease::Words(std::string_view key) const { return WordsUnderMask(key, bit_); }

bool KerasRelease::Has(std::string_view key, std::string_view word) const {
  const std::vector<std::string_view> words = Words(key);
  return std::ranges::find(words, word) != words.end();
}

std::vector<std::string_view> WordsInAnyKeras(std::string_view key) { return WordsUnderMask(key, ~uint64_t{0}); }

std::vector<std::string_view> KerasKeysStartingWith(std::string_view start) {
  std::vector<std::string_view> keys;
  for (const std::string_view row : RowsFrom(start)) {
    if (!row.starts_with(start)) break;
    keys.push_back(KeyOfRow(row));
  }
  return keys;
}

}  // namespace modellint
