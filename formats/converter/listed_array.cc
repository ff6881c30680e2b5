#include "formats/converter/listed_array.h"

#include <array>
#include <cstddef>
#include <optional>
#include <unordered_set>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "base/unicode.h"
#include "formats/converter/request.h"

namespace modellint {
namespace {

using ArrayRole = ListedArray::Role;
using ArrayDefect = ListedArray::Defect;

// What is wrong with the spelling, to follow the name; empty if nothing is.
std::string_view SpellingDefect(std::string_view name, ArrayRole role) {
  if (name.empty()) return "is empty, so it names nothing";
  if (Contains(name, ",")) return "holds a comma: each name needs an entry of its own";
  if (name.find_first_of("'\"") != std::string_view::npos) return "holds a quote, which is taken as part of the name";
  if (name.find_first_of(" \t") != std::string_view::npos) return "holds a blank, which is taken as part of the name";
  if (Contains(name, "^")) return "holds '^', which only a node's list of inputs may use";
  const size_t colon = name.find(':');
  if (colon == std::string_view::npos) return "";
  if (role == ArrayRole::kControl) return "holds ':', but a control output is a node and has no port";
  if (colon == 0) return "has no node name before its ':'";
  return IsDigits(name.substr(colon + 1)) ? "" : "has no port number after its ':'";
}

// "U+200B" for the first character outside printable ASCII; empty if there is none.
std::string FirstNonAscii(std::string_view name) {
  while (!name.empty()) {
    const auto byte = static_cast<uint8_t>(name.front());
    const std::optional<char32_t> character = TakeCodePoint(name);
    if (!character) return fmt::format("the byte 0x{:02X}", byte);
    if (*character < 0x20 || *character > 0x7E) return fmt::format("U+{:04X}", static_cast<uint32_t>(*character));
  }
  return "";
}

class ArrayLister {
 public:
  explicit ArrayLister(const ConverterRequest& request) : request_(request), flags_(request.flags()) {}

  std::vector<ListedArray> List() && {
    for (const tflite::InputArray& input : flags_.input_arrays()) {
      if (request_.is_command() && !input.has_name()) continue;
      Add({ArrayRole::kInput, input.name(), request_.Where(input, input.has_name() ? "name" : ""), &input});
    }
    for (int i = 0; i < flags_.output_arrays_size(); ++i) {
      Add({ArrayRole::kOutput, flags_.output_arrays(i), request_.Where(flags_, "output_arrays", i)});
    }
    for (int i = 0; i < flags_.control_output_arrays_size(); ++i) {
      Add({ArrayRole::kControl, flags_.control_output_arrays(i), request_.Where(flags_, "control_output_arrays", i)});
    }
    AddStates();
    return std::move(arrays_);
  }

 private:
  void Add(ListedArray array) {
    const auto mark = [&](ArrayDefect defect, std::string_view predicate) {
      array.defect = defect;
      array.message = fmt::format("{} {}", array.Describe(), predicate);
    };
    const std::string_view key = request_.path == ImportPath::kSavedModel ? array.name : WithoutPortZero(array.name);
    const std::string_view spelling = SpellingDefect(array.name, array.role);
    const std::string character = flags_.allow_nonascii_arrays() ? "" : FirstNonAscii(array.name);
    if (!spelling.empty()) {
      mark(ArrayDefect::kMalformed, spelling);
    } else if (!character.empty()) {
      mark(ArrayDefect::kNonAscii, fmt::format("holds {}, which no node's name can", character));
    } else if (!Seen(array.role).insert(key).second) {
      mark(array.role == ArrayRole::kOutput ? ArrayDefect::kRedundant : ArrayDefect::kDuplicate, "is listed twice");
    } else if (array.role == ArrayRole::kOutput && Seen(ArrayRole::kInput).contains(key)) {
      mark(ArrayDefect::kRedundant, "is also an input, so the model only hands it back");
    }
    arrays_.push_back(std::move(array));
  }

  void AddStates() {
    const std::vector<std::string> defects = RnnStateDefects(flags_);
    for (int i = 0; i < flags_.rnn_states_size(); ++i) {
      const tflite::RnnState& state = flags_.rnn_states(i);
      const ArrayDefect defect = defects[static_cast<size_t>(i)].empty() ? ArrayDefect::kNone : ArrayDefect::kBadState;
      arrays_.push_back({ArrayRole::kState, state.state_array(), request_.Where(state, "state_array"), nullptr,
                         state.discardable(), defect});
      arrays_.push_back({ArrayRole::kBackEdge, state.back_edge_source_array(),
                         request_.Where(state, "back_edge_source_array"), nullptr, state.discardable(), defect});
    }
  }

  std::unordered_set<std::string_view>& Seen(ArrayRole role) { return seen_[static_cast<size_t>(role)]; }

  const ConverterRequest& request_;
  const tflite::ModelFlags& flags_;
  std::array<std::unordered_set<std::string_view>, 3> seen_;  // Inputs, outputs, control outputs.
  std::vector<ListedArray> arrays_;
};

std::string OwnStateDefect(const tflite::RnnState& state) {
  constexpr int kMostDimensions = 4;
  if (state.state_array().empty()) return "has no state_array";
  if (state.back_edge_source_array().empty()) return "has no back_edge_source_array to feed it on the next step";
  if (state.has_size() && state.size() <= 0) return fmt::format("has the size {}, which is not positive", state.size());
  if (state.num_dims() < 0 || state.num_dims() > kMostDimensions) {
    return fmt::format("has num_dims {}, which is outside 0 to {}", state.num_dims(), kMostDimensions);
  }
  return "";
}

}  // namespace

std::string ListedArray::Describe() const {
  static constexpr std::array<std::string_view, 5> kRoleNames = {"input", "output", "control output", "state array",
                                                                 "back edge source"};
  return fmt::format("{} '{}'", kRoleNames[static_cast<size_t>(role)], name);
}

std::vector<ListedArray> ListArrays(const ConverterRequest& request) { return ArrayLister(request).List(); }

std::string_view WithoutPortZero(std::string_view name) {
  return name.ends_with(":0") ? name.substr(0, name.size() - 2) : name;
}

std::vector<std::string> RnnStateDefects(const tflite::ModelFlags& flags) {
  std::vector<std::string> defects;
  std::unordered_set<std::string_view> seen;
  for (const tflite::RnnState& state : flags.rnn_states()) {
    const bool first = seen.insert(WithoutPortZero(state.state_array())).second;
    defects.push_back(OwnStateDefect(state));
    if (defects.back().empty() && !first) defects.back() = "has the state_array of an earlier state";
  }
  return defects;
}

}  // namespace modellint
