#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "formats/converter/command_flags.h"
#include "formats/converter/shell/converter_command.h"
#include "formats/shell/shell_word.h"
#include "model/place.h"

namespace modellint {

// A command's arguments, sorted into flags as its dialect does it. Those who read the flags add the faults they find.
class ConverterLine {
 public:
  struct Flag {
    ShellWord argument;  // Where the name is.
    ShellWord value;     // Empty for a bare switch.
    bool has_value = false;
  };

  explicit ConverterLine(const ConverterCommand& command);

  const ConverterCommand& command() const { return command_; }
  Dialect dialect() const { return dialect_; }
  // Whether it may have flags that only a run can tell, as with "$@".
  bool incomplete() const { return incomplete_; }

  // The last of this name, without dashes; null if there is none or it was refused.
  const Flag* Find(std::string_view name) const;
  // Its value, if that is known and not empty.
  const ShellWord* Value(std::string_view name) const;
  // Whether it was given with more than an empty value, even if that is unknown or was refused.
  bool Has(std::string_view name) const;
  // For a flag that may be bare or have a truth value. An unknown value counts as true.
  bool IsOn(std::string_view name) const;

  // Reports that the converter fails on the flag `name`, which is then left out.
  template <typename... Args>
  Fault& Refuse(std::string_view name, Place place, fmt::format_string<Args...> format, Args&&... args) {
    refused_.emplace(name);
    return invalid.emplace_back(
        Fault{std::move(place), fmt::format("--{}", name), fmt::format(format, std::forward<Args>(args)...)});
  }
  // Reports that the flag is missing, unless it may come from elsewhere. `need` ends the message: "--a needs it".
  void Require(std::string_view name, const Place& place, std::string_view need);
  void Ignore(const ShellWord& argument, std::string message, std::string help);

  // Call once, after the last Require: reports the arguments that were not blamed for a missing flag.
  void ReportUnread();

  std::vector<Fault> invalid;
  std::vector<Fault> ignored;

 private:
  struct Unread {
    ShellWord argument;
    std::string_view meant;  // The flag that it is a misspelling of, if any.
    bool blamed = false;
  };

  void ReadPythonArguments();
  // Each gives the number of arguments that it took.
  size_t ReadPythonFlag(size_t position);
  size_t SkipUnread(size_t position);
  void ReadTocoArguments();
  void Set(std::string_view name, Flag flag);
  bool RefuseOldSpelling(const ShellWord& argument);
  void ReportOneUnread(const Unread& unread);

  const ConverterCommand& command_;
  Dialect dialect_;
  bool incomplete_;
  std::map<std::string, Flag, std::less<>> flags_;
  std::set<std::string, std::less<>> refused_;
  std::vector<Unread> unread_;
};

}  // namespace modellint
