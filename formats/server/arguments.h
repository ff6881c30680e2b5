#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/shell/shell_word.h"
#include "model/place.h"

namespace modellint {

// The arguments of tensorflow_model_server, as its parser takes them: `--name=value`, or `--name` for a switch. The
// last of a name wins.
class ServerArguments {
 public:
  struct Given {
    ShellWord word;
    ShellWord value;  // Empty for a bare switch.
  };

  // One that the server passes over.
  struct Ignored {
    Fault fault;
    std::string_view meant{};  // The flag that it was to set, if that shows.
  };

  ServerArguments() = default;
  explicit ServerArguments(std::span<const ShellWord> words);

  // Null if it is not given. Asking for a flag that the server lacks is a bug, and throws.
  const Given* Find(std::string_view flag) const;
  // Null also for an empty value, which the server takes for none.
  const ShellWord* Text(std::string_view flag) const;
  // These two give nothing if only a run can tell, or if the value does not parse.
  std::optional<bool> Switch(std::string_view flag) const;
  std::optional<int64_t> Number(std::string_view flag, int64_t by_default) const;
  // Whether an ignored argument was to set the flag.
  const Ignored* FailedToSet(std::string_view flag) const;

  // False if a variable may hold more flags.
  bool is_complete() const { return is_complete_; }
  bool asks_for_help() const { return asks_for_help_; }
  const std::vector<Fault>& malformed() const { return malformed_; }
  const std::vector<Ignored>& ignored() const { return ignored_; }

 private:
  // Whether the word that follows was meant as its value.
  bool Read(const ShellWord& word, const ShellWord* next);

  std::map<std::string_view, Given> given_;
  std::vector<Fault> malformed_;
  std::vector<Ignored> ignored_;
  bool is_complete_ = true;
  bool asks_for_help_ = false;
};

// For messages: `$...` stands for what only a run can tell.
std::string ShownWord(std::string_view text);

}  // namespace modellint
