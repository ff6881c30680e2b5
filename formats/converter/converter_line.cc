#include "formats/converter/converter_line.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>

#include "base/nearest.h"
#include "base/text.h"
#include "base/unicode.h"

namespace modellint {
namespace {

// An argument whose flag name, or all of it, only a run can tell.
bool IsUnknownArgument(const ShellWord& argument) {
  const std::string& text = argument.text();
  return text.find(ShellWord::kUnknownPart) < (text.starts_with('-') ? text.find('=') : std::string::npos);
}

// Whether Python's argparse takes the argument as the value of the flag before it.
bool CanBeSeparateValue(std::string_view text) {
  if (!text.starts_with('-') || text.size() == 1) return true;
  const std::string_view number = text.substr(1);
  const size_t point = number.find('.');
  if (point == std::string_view::npos
          ? IsDigits(number)
          : (point == 0 || IsDigits(number.substr(0, point))) && IsDigits(number.substr(point + 1))) {
    return true;
  }
  return !text.starts_with("--") && Contains(text, " ");
}

// As the user wrote it, but for the value and for what the shell fills in.
std::string ShownArgument(const ShellWord& argument) {
  const std::string& text = argument.text();
  return text.substr(
      0, std::min(text.find(ShellWord::kUnknownPart), text.starts_with('=') ? text.size() : text.find('=')));
}

// What comes before the first letter: "--", or a typographic dash in its place.
std::string_view DashesOf(std::string_view text) {
  const auto* letter =
      std::ranges::find_if(text, [](char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0; });
  return text.substr(0, static_cast<size_t>(letter - text.data()));
}

std::string_view MeantFlag(Dialect dialect, const ShellWord& argument) {
  const std::string shown = ShownArgument(argument);
  std::string name = shown.substr(DashesOf(shown).size());
  name = name.substr(0, name.find(' '));
  std::ranges::replace(name, '-', '_');
  const bool of_v1 =
      dialect == Dialect::kV2 && !MatchFlags(Dialect::kV1, name).empty() && MatchFlags(dialect, name).empty();
  if (of_v1) return "";
  NearestName nearest(name);
  for (const CommandFlag& flag : FlagsOf(dialect)) nearest.Consider(flag.name);
  return nearest.best() ? MatchFlags(dialect, *nearest.best())[0]->name : "";
}

// Why an argument that nearly is the flag `meant` is not read.
std::string ExplainUnread(const ShellWord& argument, std::string_view meant) {
  const std::string shown = ShownArgument(argument);
  std::string_view dashes = DashesOf(shown);
  if (Trim(shown).empty()) return "a blank or empty word is no flag";
  if (shown.starts_with("--") && Contains(shown, " "))
    return fmt::format("'{}' is one argument, as it has no '='", shown);
  while (!dashes.empty()) {
    const std::optional<char32_t> character = TakeCodePoint(dashes);
    if (character && *character > 0x7F) {
      return fmt::format("'{}' starts with U+{:04X} in the place of a plain dash", shown,
                         static_cast<uint32_t>(*character));
    }
  }
  if (!shown.starts_with('-') && meant.empty()) return fmt::format("'{}' belongs to no flag", shown);
  return fmt::format("'{}' is no flag of the converter", shown);
}

ConverterLine::Flag SplitFlag(const ShellWord& argument) {
  const size_t equals = argument.text().find('=');
  const bool has_value = equals != std::string::npos;
  return {argument, argument.Part(has_value ? equals + 1 : argument.text().size()), has_value};
}

}  // namespace

ConverterLine::ConverterLine(const ConverterCommand& command)
    : invalid(command.faults),
      command_(command),
      dialect_(command.pinned_to_1x_by.empty() ? DialectOf(command.arguments) : Dialect::kV1),
      incomplete_(command.incomplete) {
  if (dialect_ == Dialect::kToco) {
    ReadTocoArguments();
  } else {
    ReadPythonArguments();
  }
}

const ConverterLine::Flag* ConverterLine::Find(std::string_view name) const {
  const auto found = flags_.find(name);
  return found == flags_.end() || refused_.contains(name) ? nullptr : &found->second;
}

const ShellWord* ConverterLine::Value(std::string_view name) const {
  const Flag* flag = Find(name);
  return flag != nullptr && flag->value.known() && !flag->value.empty() ? &flag->value : nullptr;
}

bool ConverterLine::Has(std::string_view name) const {
  const Flag* flag = Find(name);
  return refused_.contains(name) || (flag != nullptr && !(flag->has_value && flag->value.empty()));
}

bool ConverterLine::IsOn(std::string_view name) const {
  const ShellWord* value = Value(name);
  return Has(name) && (value == nullptr || (ToLower(value->text()) != "false" && value->text() != "0"));
}

void ConverterLine::Require(std::string_view name, const Place& place, std::string_view need) {
  if (Has(name) || incomplete_) return;
  const auto slip = std::ranges::find(unread_, name, &Unread::meant);
  if (slip == unread_.end()) {
    Refuse(name, place, "--{} is missing, and {}", name, need).help = fmt::format("add --{}", name);
    return;
  }
  slip->blamed = true;
  Refuse(name, slip->argument.place(), "{}, so --{} is missing, and {}", ExplainUnread(slip->argument, name), name,
         need)
      .help = fmt::format("write --{}{}", name,
                          MatchFlags(dialect_, name)[0]->takes == CommandFlag::Takes::kValue ? "=VALUE" : "");
}

void ConverterLine::Ignore(const ShellWord& argument, std::string message, std::string help) {
  ignored.push_back({argument.place(), ShownArgument(argument), std::move(message), std::move(help)});
}

void ConverterLine::ReportUnread() {
  for (const Unread& unread : unread_) {
    if (!unread.blamed) ReportOneUnread(unread);
  }
}

void ConverterLine::ReportOneUnread(const Unread& unread) {
  const ShellWord& argument = unread.argument;
  const std::string_view name = FlagNameOf(argument);
  const bool of_v1 = dialect_ == Dialect::kV2 && !MatchFlags(Dialect::kV1, name).empty();
  const bool of_toco = dialect_ != Dialect::kToco && !MatchFlags(Dialect::kToco, name).empty();
  if (incomplete_ && dialect_ == Dialect::kV2) {
    // The unknown arguments may choose another dialect.
    if (of_v1 || !(Has("saved_model_dir") || Has("keras_model_file"))) return;
  }
  if (of_v1) {
    Ignore(argument, fmt::format("--{} is ignored: only the 1.x converter reads it", name),
           "remove it, or add --enable_v1_converter");
  } else if (of_toco) {
    Ignore(argument, fmt::format("--{} is ignored: only the native toco program of TensorFlow 1 reads it", name),
           "remove it");
  } else if (Trim(argument.text()).empty()) {
    Ignore(argument, "a blank or empty word is ignored", "remove it, and any blank after a backslash that ends a line");
  } else {
    Ignore(argument,
           fmt::format("{}, so it is ignored{}", ExplainUnread(argument, unread.meant),
                       unread.meant.empty() ? "" : fmt::format("; did you mean '--{}'?", unread.meant)),
           "");
  }
}

void ConverterLine::Set(std::string_view name, Flag flag) {
  const auto [entry, added] = flags_.try_emplace(std::string(name), flag);
  if (added) return;
  const Flag earlier = std::exchange(entry->second, std::move(flag));
  const Flag& later = entry->second;
  const auto meaning = [&](const Flag& given) {
    if (MatchFlags(dialect_, name)[0]->takes == CommandFlag::Takes::kValue) return given.value.text();
    return given.has_value ? ToLower(given.value.text()) : "true";
  };
  if (!earlier.value.known() || !later.value.known() || meaning(earlier) == meaning(later)) return;
  // Another file may be one that must not be quoted.
  const std::string again = later.argument.file() == earlier.argument.file()
                                ? fmt::format("as '{}'", meaning(later))
                                : fmt::format("in '{}'", later.argument.file());
  Ignore(earlier.argument,
         fmt::format("--{} is given again {}, so its value '{}' is ignored", name, again, meaning(earlier)),
         "give the flag once; a list takes commas");
}

void ConverterLine::ReadPythonArguments() {
  const std::vector<ShellWord>& arguments = command_.arguments;
  bool after_flags = false;
  for (size_t i = 0; i < arguments.size();) {
    if (IsUnknownArgument(arguments[i])) {
      incomplete_ = true;
      // It may be a flag that takes the next word.
      i += i + 1 < arguments.size() && CanBeSeparateValue(arguments[i + 1].text()) ? 2 : 1;
    } else if (after_flags) {
      Ignore(arguments[i], fmt::format("'{}' is ignored, as it follows '--'", ShownArgument(arguments[i])),
             "remove the '--'");
      ++i;
    } else if (arguments[i].text() == "--") {
      after_flags = true;
      ++i;
    } else {
      i += ReadPythonFlag(i);
    }
  }
}

size_t ConverterLine::ReadPythonFlag(size_t position) {
  const std::vector<ShellWord>& arguments = command_.arguments;
  const ShellWord& argument = arguments[position];
  const std::vector<const CommandFlag*> matches = MatchFlags(dialect_, FlagNameOf(argument));
  if (matches.empty()) return SkipUnread(position);
  Flag flag = SplitFlag(argument);
  const ShellWord* next = position + 1 < arguments.size() ? &arguments[position + 1] : nullptr;
  const bool separate = !flag.has_value && next != nullptr && CanBeSeparateValue(next->text()) &&
                        matches[0]->takes != CommandFlag::Takes::kNothing;
  if (separate) flag = {argument, *next, true};
  const std::string_view name = matches[0]->name;
  if (matches.size() > 1) {
    for (const CommandFlag* match : matches) refused_.emplace(match->name);
    Refuse(name, argument.place(), "{} is ambiguous: it could be --{} or --{}", ShownArgument(argument), name,
           matches[1]->name)
        .help = "write the flag's whole name";
  } else if (matches[0]->takes == CommandFlag::Takes::kNothing && flag.has_value) {
    Refuse(name, flag.value.place(), "--{} takes no value", name).help =
        fmt::format("write --{} alone, or leave it out", name);
  } else if (matches[0]->takes == CommandFlag::Takes::kValue && !flag.has_value) {
    const bool dashed = next != nullptr && !next->text().starts_with("--");
    Refuse(name, argument.place(), "--{} has no value{}", name,
           dashed ? fmt::format(": '{}' starts with a dash, so it is taken for a flag", ShownArgument(*next)) : "")
        .help = fmt::format("write --{}=VALUE", name);
    if (dashed) return 2;
  } else {
    incomplete_ |= separate && !next->known() && matches[0]->takes == CommandFlag::Takes::kOptionalTruth;
    Set(name, std::move(flag));
  }
  return separate ? 2 : 1;
}

size_t ConverterLine::SkipUnread(size_t position) {
  const std::vector<ShellWord>& arguments = command_.arguments;
  const ShellWord& argument = arguments[position];
  if (!RefuseOldSpelling(argument)) unread_.push_back({argument, MeantFlag(dialect_, argument)});
  const bool takes_next = !DashesOf(argument.text()).empty() && !Contains(argument.text(), "=") &&
                          position + 1 < arguments.size() && CanBeSeparateValue(arguments[position + 1].text()) &&
                          !Trim(argument.text()).empty();
  if (!takes_next) return 1;
  incomplete_ |= !arguments[position + 1].known();
  return 2;
}

bool ConverterLine::RefuseOldSpelling(const ShellWord& argument) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kRenamed = {{
      {"input_file", "graph_def_file"},
      {"savedmodel_directory", "saved_model_dir"},
      {"std_value", "std_dev_values"},
      {"batch_size", "input_shapes"},
      {"dump_graphviz", "dump_graphviz_dir"},
  }};
  const std::string_view name = FlagNameOf(argument);
  const auto* renamed =
      std::ranges::find_if(kRenamed, [&](const auto& entry) { return name.starts_with(entry.first); });
  if (dialect_ != Dialect::kV1 || renamed == kRenamed.end()) return false;
  Refuse(name, argument.place(), "--{} is a flag of the native toco program, and tflite_convert refuses it", name)
      .help = fmt::format("use --{}", renamed->second);
  // It stands in for the new flag, which is then not missing as well.
  incomplete_ = true;
  return true;
}

void ConverterLine::ReadTocoArguments() {
  const std::vector<ShellWord>& arguments = command_.arguments;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const ShellWord& argument = arguments[i];
    const std::string_view name = FlagNameOf(argument);
    const std::vector<const CommandFlag*> matches = MatchFlags(dialect_, name);
    Flag flag = SplitFlag(argument);
    if (IsUnknownArgument(argument)) {
      incomplete_ = true;
    } else if (name.empty()) {
      unread_.push_back({argument, MeantFlag(dialect_, argument)});
    } else if (!matches.empty() && matches[0]->takes == CommandFlag::Takes::kValue && !flag.has_value) {
      Refuse(name, argument.place(), "--{} has no value: toco reads only the form --{}=VALUE", name, name).help =
          "join the flag and its value with '='";
      if (i + 1 < arguments.size() && CanBeSeparateValue(arguments[i + 1].text())) ++i;
    } else if (!matches.empty()) {
      Set(name, std::move(flag));
    }
  }
}

}  // namespace modellint
