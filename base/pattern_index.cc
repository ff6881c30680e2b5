#include "base/pattern_index.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <numeric>
#include <span>
#include <utility>

#include <re2/filtered_re2.h>

#include "base/text.h"

namespace modellint {
namespace {

// RE2 gives its literals in Unicode's lower case. Texts and literals are compared without the letters for which that is
// not ASCII's: those beyond ASCII, and `k` and `s`, which the Kelvin sign and the long s become.
std::string ComparedLetters(std::string_view text) {
  std::string letters = ToLower(text);
  std::erase_if(letters, [](char c) { return static_cast<unsigned char>(c) >= 0x80 || c == 'k' || c == 's'; });
  return letters;
}

}  // namespace

struct PatternIndex::State {
  void Build() {
    const RE2::Options options(RE2::Quiet);
    for (const std::string& pattern : patterns) {
      // The empty pattern is a candidate for every text.
      if (int id = 0; filter.Add(pattern, options, &id) != RE2::NoError) filter.Add("", options, &id);
    }
    std::vector<std::string> atoms;
    filter.Compile(&atoms);
    for (const std::string& atom : atoms) literals.emplace_back(ComparedLetters(atom), literals.size());
    std::ranges::sort(literals);
  }

  std::vector<std::string> patterns;
  std::atomic<int64_t> texts = 0;
  std::once_flag built;
  re2::FilteredRE2 filter{/*min_atom_len=*/1};
  std::vector<std::pair<std::string, int>> literals;  // Sorted, each with its number in the filter.
};

PatternIndex::PatternIndex(std::vector<std::string> patterns) : state_(std::make_shared<State>()) {
  state_->patterns = std::move(patterns);
}

std::vector<int> PatternIndex::Candidates(std::string_view text) const {
  std::vector<int> candidates;
  if (state_->patterns.size() <= kFew || ++state_->texts <= kFew) {
    candidates.resize(state_->patterns.size());
    std::iota(candidates.begin(), candidates.end(), 0);
    return candidates;
  }
  std::call_once(state_->built, &State::Build, *state_);
  const std::string letters = ComparedLetters(text);
  std::vector<int> found;
  std::span all(state_->literals);
  for (; !all.empty() && all.front().first.empty(); all = all.subspan(1)) found.push_back(all.front().second);
  for (size_t start = 0; start < letters.size(); ++start) {
    // Those that start with the `length` letters at `start`, and are longer.
    std::span alike = all;
    for (size_t length = 0; !alike.empty() && start + length < letters.size(); ++length) {
      const auto letter_of = [&](const auto& literal) { return literal.first[length]; };
      alike = {std::ranges::lower_bound(alike, letters[start + length], {}, letter_of),
               std::ranges::upper_bound(alike, letters[start + length], {}, letter_of)};
      for (; !alike.empty() && alike.front().first.size() == length + 1; alike = alike.subspan(1))
        found.push_back(alike.front().second);
    }
  }
  state_->filter.AllPotentials(found, &candidates);
  return candidates;
}

}  // namespace modellint
