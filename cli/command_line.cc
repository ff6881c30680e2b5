#include "cli/command_line.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>

#include "base/disk.h"
#include "base/nearest.h"
#include "base/text.h"
#include "report/formats.h"
#include "report/shard.h"
#include "report/wording.h"

namespace modellint {
namespace {

using Choices = std::vector<std::string>;

constexpr int kMaxJobs = 4096;

Choices ReportFormatNames() {
  Choices names;
  for (const ReportFormat& format : ReportFormats()) names.emplace_back(format.name);
  return names;
}

// CLI11's convention: the complaint, or "" for a good value.
std::string ComplaintAboutChoice(const std::string& value, const Choices& choices) {
  if (std::ranges::find(choices, value) != choices.end()) return "";
  return fmt::format("'{}' is not one of {}{}", value, QuotedList(choices, choices.size()), DidYouMean(value, choices));
}

std::string ComplaintAboutReport(const std::string& value) {
  const size_t equals = value.find('=');
  if (equals == std::string::npos || equals + 1 == value.size()) {
    return fmt::format("'{}' is not FORMAT=FILE, such as sarif=modellint.sarif", value);
  }
  if (value.substr(equals + 1) == "-") return "it writes a file; choose what goes to standard output with --format";
  return ComplaintAboutChoice(value.substr(0, equals), ReportFormatNames());
}

std::string ComplaintAboutShard(const std::string& value) {
  return Shard::Parse(value) ? "" : fmt::format("'{}' is not K/N with K from 1 to N, such as 2/8", value);
}

std::string ComplaintAboutJobs(const std::string& value) {
  const int jobs = ParseNumber<int>(value).value_or(-1);
  return jobs >= 0 && jobs <= kMaxJobs ? "" : fmt::format("'{}' is not a number from 0 to {}", value, kMaxJobs);
}

// An unset variable in a script must not quietly turn an option off.
std::string ComplaintAboutEmpty(const std::string& value) { return value.empty() ? "the value is empty" : ""; }

// Declares the options of one command, which fill in the arguments.
class CommandOptions {
 public:
  CommandOptions(CLI::App& command, Arguments& arguments) : command_(command), arguments_(arguments) {}

  void Check() {
    Operands("PATH", "Files, folders and checkpoint prefixes (default: .); - is standard input");
    Config();
    Rules();
    Value("--tensorflow", "RELEASE", arguments_.tensorflow, "The release that must load the model (default: newest)");
    Value("--keras", "RELEASE", arguments_.keras, "The Keras that must load it (default: the one that wrote it)");
    Type();
    Value("--checkpoint", "PATH", arguments_.checkpoint,
          "Ask whether the model restores from this checkpoint or file of weights");
    Flag("--no-weights", arguments_.no_weights, "Do not read tensor data");
    Selection();
    Flag("--changed", arguments_.changed, "Check the staged models that the PATHs and staged deletions affect");
    Reports();
  }

  void Diff() {
    Operands("PATH", "OLD and NEW; with --against, the models to compare (default: .)");
    Value("--against", "GIT_REF", arguments_.against, "Compare each model with its version in this commit");
    Config();
    Rules();
    Type();
    Flag("--no-weights", arguments_.no_weights, "Do not read tensor data");
    Flag("--values", arguments_.values, "List the tensors whose values changed, and by how much");
    Selection();
    Reports();
  }

  void Inspect() {
    Operands("PATH", "Files, folders and checkpoint prefixes")->required();
    Config();
    Type();
    Flag("--values", arguments_.values, "Add each tensor's range, mean, spread and histogram");
    Output({"text", "json", "html", "policy"});
  }

  void ListRules() {
    Operands("RULE", "Rule ids or families (default: all)");
    Config();
    Output({"text", "json", "markdown", "schema"});
  }

  void Explain() {
    Operands("RULE", "A rule id, such as slice/overlap")->required();
    Config();
    group_ = "Output";
    Color();
  }

  void ShowConfig() {
    Operands("PATH", "A model or a folder (default: .)");
    Config();
    Output({"text", "json"});
  }

  void Init() {
    Operands("FOLDER", "Where to write it (default: .)");
    Flag("--force", arguments_.force, "Replace a config that is already there");
  }

  void Merge() {
    Operands("REPORT", "Reports written with --format json or --report json=FILE")->required();
    Flag("--allow-empty", arguments_.allow_empty, "Reports without any model are not a failure");
    Flag("--allow-partial", arguments_.allow_partial, "A shard without a report is not a failure");
    Reports();
  }

 private:
  using Complaint = std::function<std::string(const std::string&)>;

  void Config() {
    group_ = "Rules";
    Value("--config", "FILE", arguments_.config, "Use this config for every model");
    Flag("--no-config", arguments_.no_config, "Use no config");
  }

  void Rules() {
    List("--select", arguments_.select, "Run only these rules or families, even if they are off");
    List("--ignore", arguments_.ignore, "Do not run these rules or families");
    Each("--fail-on", "LEVEL", "What fails the run: error (default), warning, note or never",
         OneOf({"error", "warning", "note", "never"}), [&arguments = arguments_](const std::string& level) {
           arguments.fail_on = SeverityNamed(level).value_or(Severity::kOff);
         });
    Value("--baseline", "FILE", arguments_.baseline, "Report only what this baseline does not hold");
    Value("--write-baseline", "FILE", arguments_.write_baseline, "Record what there is now, and exit 0");
  }

  void Type() {
    group_ = "Reading";
    Value("--type", "MESSAGE", arguments_.type, "Read the named files as this message, such as tensorflow.SaverDef");
  }

  void Selection() {
    Each("-j,--jobs", "N", "Use this many threads (default: one for each core)", ComplaintAboutJobs,
         [&arguments = arguments_](const std::string& jobs) { arguments.jobs = ParseNumber<int>(jobs).value_or(0); });
    group_ = "Models";
    Value("--files-from", "FILE", arguments_.files_from,
          "Read paths from this file, one on a line; - is standard input");
    Value("--shard", "K/N", arguments_.shard, "Take only the Kth of N parts of the models", ComplaintAboutShard);
    Flag("--allow-empty", arguments_.allow_empty, "Finding no model is not a failure");
  }

  void Reports() {
    Output(ReportFormatNames());
    Each("--report", "FORMAT=FILE", "Also write this report; repeatable", ComplaintAboutReport,
         [&arguments = arguments_](const std::string& value) {
           const size_t equals = value.find('=');
           arguments.reports.push_back({value.substr(0, equals), value.substr(equals + 1)});
         });
    Flag("-q,--quiet", arguments_.quiet, "Print the diagnostics alone: no summary, no progress");
  }

  void Output(const Choices& formats) {
    group_ = "Output";
    std::string help = formats.front() + " (default)";
    for (size_t i = 1; i < formats.size(); ++i) help += (i + 1 == formats.size() ? " or " : ", ") + formats[i];
    Value("--format", "FORMAT", arguments_.format, help, OneOf(formats));
    Color();
  }

  void Color() {
    Value("--color", "WHEN", arguments_.color, "auto (default), always or never", OneOf({"auto", "always", "never"}));
  }

  static Complaint OneOf(const Choices& choices) {
    return [choices](const std::string& value) { return ComplaintAboutChoice(value, choices); };
  }

  CLI::Option* Operands(const std::string& name, const std::string& help) {
    return command_.add_option(name, arguments_.operands, help)->type_name("");
  }

  CLI::Option* Flag(const std::string& name, bool& flag, const std::string& help) {
    return command_
        .add_flag_callback(
            name, [&flag] { flag = true; }, help)
        ->group(group_);
  }

  // An option that takes one value each time that it is given.
  CLI::Option* Each(const std::string& name, const std::string& value_name, const std::string& help,
                    const Complaint& complaint, const std::function<void(const std::string&)>& take) {
    const CLI::callback_t take_all = [take](const CLI::results_t& values) {
      std::ranges::for_each(values, take);
      return true;
    };
    return command_.add_option(name, take_all, help)
        ->take_all()
        ->check(complaint)
        ->type_name(value_name)
        ->group(group_);
  }

  CLI::Option* Value(const std::string& name, const std::string& value_name, std::string& target,
                     const std::string& help, const Complaint& complaint = ComplaintAboutEmpty) {
    return Each(name, value_name, help, complaint, [&target](const std::string& value) { target = value; });
  }

  void List(const std::string& name, std::vector<std::string>& target, const std::string& help) {
    Each(name, "LIST", help, ComplaintAboutEmpty, [&target](const std::string& list) {
      for (const std::string_view item : Split(list, ',')) {
        if (!Trim(item).empty()) target.emplace_back(Trim(item));
      }
    });
  }

  CLI::App& command_;
  Arguments& arguments_;
  std::string group_ = "Options";
};

struct CommandSpec {
  std::string_view name;
  std::string_view summary;
  void (CommandOptions::*declare)();
  Command run;
};

constexpr CommandSpec kCommandSpecs[] = {
    {"check", "Lint models, checkpoints, archives of them and converter flags", &CommandOptions::Check, RunCheck},
    {"diff", "Report what a new version of a model breaks for users of the old one", &CommandOptions::Diff, RunDiff},
    {"inspect", "Show a model's signatures, tensors, ops and sizes", &CommandOptions::Inspect, RunInspect},
    {"rules", "List the rules", &CommandOptions::ListRules, RunListRules},
    {"explain", "Say what a rule finds, why that matters and what to do", &CommandOptions::Explain, RunExplain},
    {"config", "Show the settings that apply to a model, and where each is set", &CommandOptions::ShowConfig,
     RunConfig},
    {"init", "Write a commented modellint.yaml", &CommandOptions::Init, RunInit},
    {"merge", "Join the JSON reports of several runs into one report", &CommandOptions::Merge, RunMerge},
};

constexpr std::string_view kHelpFooter = R"(Examples:
  modellint check models/
  modellint check --report sarif=modellint.sarif
  modellint diff --against origin/main
  modellint explain slice/overlap

'modellint COMMAND --help' lists a command's options.
Exit status: 0 passed, 1 found problems, 2 could not do what was asked.)";

void SetHelpLayout(CLI::App& app) {
  constexpr size_t kHelpColumn = 28;
  app.get_formatter()->column_width(kHelpColumn);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.set_help_flag("-h,--help", "Show this help");
}

std::string HelpText(const CLI::App& app) { return ReplaceEvery(Trim(app.help()), "\n\n\n", "\n\n") + "\n"; }

std::string GeneralHelp() {
  CLI::App app("Checks TensorFlow, Keras, TFLite and safetensors models without loading them.", "modellint");
  SetHelpLayout(app);
  app.add_flag_callback(
      "--version", [] {}, "Show the version");
  app.require_subcommand(1);
  for (const CommandSpec& spec : kCommandSpecs) {
    app.add_subcommand(std::string(spec.name), std::string(spec.summary))->group("Commands");
  }
  return fmt::format("{}\n{}\n", HelpText(app), kHelpFooter);
}

Error UnknownOption(const CLI::App& app, const std::string& word) {
  Choices known;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  }
  const std::string name = word.substr(0, word.find('='));
  return Fail("unknown option '{}'{}\nSee '{} --help'.", name, DidYouMean(name, known), app.get_name());
}

// pre-commit appends a commit's files without a `--` before them, and a file's name may start with a dash.
void SpellOutTrailingFiles(std::vector<std::string>& words) {
  const auto flag = std::ranges::find(words, "--changed");
  if (flag == words.end()) return;
  for (auto word = words.end() - 1; word != flag && Disk().Exists(*word); --word) {
    if (word->starts_with('-') && *(word - 1) != "--files-from") word->insert(0, "./");
  }
}

// Only the command that runs is declared, which keeps the start quick.
Result<CommandLine> ParseCommand(const CommandSpec& spec, std::vector<std::string> words) {
  CommandLine line;
  CLI::App app(fmt::format("{}.", spec.summary), fmt::format("modellint {}", spec.name));
  SetHelpLayout(app);
  CommandOptions options(app, line.arguments);
  (options.*spec.declare)();
  SpellOutTrailingFiles(words);
  try {
    for (std::string& word : words) {
      // CLI11 would read this as a list.
      if (word.starts_with('[') && word.ends_with(']')) word.insert(0, "./");
    }
    std::ranges::reverse(words);
    app.parse(words);
    line.command = spec.run;
  } catch (const CLI::CallForHelp&) {
    line.answer = HelpText(app);
  } catch (const CLI::ExtrasError&) {
    return UnknownOption(app, app.remaining().front());
  } catch (const CLI::ArgumentMismatch& error) {
    return Fail("{} needs a value\nSee '{} --help'.", Split(error.what(), ':').front(), app.get_name());
  } catch (const CLI::ParseError& error) {
    return Fail("{}\nSee '{} --help'.", error.what(), app.get_name());
  }
  if (line.arguments.no_config && !line.arguments.config.empty()) return Fail("give --config or --no-config, not both");
  return line;
}

}  // namespace

Result<CommandLine> ParseCommandLine(int argc, const char* const* argv) {
  std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
  if (words.empty()) return Fail("name a command, such as 'modellint check .'\n\n{}", Trim(GeneralHelp()));
  if (words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  const std::string name = words.front();
  if (name == "--help" || name == "-h") return CommandLine{.answer = GeneralHelp()};
  if (name == "--version") return CommandLine{.answer = "modellint " MODELLINT_VERSION "\n"};
  for (const CommandSpec& spec : kCommandSpecs) {
    if (spec.name == name) return ParseCommand(spec, {words.begin() + 1, words.end()});
  }
  const std::string hint = DidYouMean(name, kCommandSpecs, &CommandSpec::name);
  return Fail("'{}' is not a command{}\nSee 'modellint --help'.", name,
              hint.empty() ? "; the command goes first, as in 'modellint check PATH'" : hint);
}

}  // namespace modellint
