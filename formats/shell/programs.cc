#include "formats/shell/programs.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/path.h"
#include "base/text.h"

namespace modellint {
namespace {

// A program that runs the command which follows its own options.
struct CommandWrapper {
  std::string_view name;
  std::string_view valued_options{};  // Those that take the next word, each between blanks.
  int operands = 0;                   // Words of its own that are no options, such as `run` or a duration.
};

constexpr std::array<CommandWrapper, 22> kCommandWrappers = {{
    {"sudo", " -u -g -h -p -C -D --user --group "},
    {"doas", " -u "},
    {"time", " -f -o "},
    {"exec", " -a "},
    {"env", " -u -C --unset --chdir "},
    {"command"},
    {"nice", " -n "},
    {"ionice", " -c -n "},
    {"nohup"},
    {"setsid"},
    {"stdbuf", " -i -o -e "},
    {"timeout", " -k -s ", 1},
    {"taskset", "", 1},
    {"xargs", " -a -d -n -I -L -P "},
    {"uv", " -p --python --with --project --group --extra ", 1},
    {"poetry", "", 1},
    {"pipenv", "", 1},
    {"pdm", "", 1},
    {"pixi", " -e ", 1},
    {"conda", " -n -p --name --prefix ", 1},
    {"mamba", " -n -p --name --prefix ", 1},
    {"micromamba", " -n -p --name --prefix ", 1},
}};

// Moves `call.program` to the wrapped command. False if the wrapper runs none.
bool SkipWrapper(const CommandWrapper& wrapper, std::span<const ShellWord> words, ProgramCall& call) {
  call.incomplete |= wrapper.name == "xargs";
  int operands = wrapper.operands;
  for (++call.program; call.program < words.size(); ++call.program) {
    const std::string& word = words[call.program].text();
    if (word.starts_with('-')) {
      if (wrapper.name == "command" && ToLower(word) == "-v") return false;
      call.moved |= word == "-C" || word == "-D" || word.starts_with("--chdir") || word.starts_with("--cwd");
      if (Contains(wrapper.valued_options, " " + word + " ")) ++call.program;
    } else if (operands > 0) {
      if (word != "run" && wrapper.name != "timeout" && wrapper.name != "taskset") return false;
      --operands;
    } else if (!Contains(word, "=")) {
      return true;
    }
  }
  return false;
}

const CommandWrapper* WrapperNamed(std::string_view name) {
  const auto* wrapper = std::ranges::find(kCommandWrappers, name, &CommandWrapper::name);
  return wrapper == kCommandWrappers.end() ? nullptr : wrapper;
}

}  // namespace

std::optional<ProgramCall> SkipWrappers(std::span<const ShellWord> words) {
  if (words.empty()) return std::nullopt;
  ProgramCall call;
  while (const CommandWrapper* wrapper = WrapperNamed(NameOf(words[call.program].text()))) {
    if (!SkipWrapper(*wrapper, words, call)) return std::nullopt;
  }
  call.first_argument = call.program + 1;
  return call;
}

bool IsConverterName(std::string_view name) { return name == "tflite_convert" || name == "toco"; }

bool IsShellName(std::string_view name) {
  return name == "sh" || name == "bash" || name == "dash" || name == "ash" || name == "ksh" || name == "zsh";
}

bool IsBazelName(std::string_view name) { return name == "bazel" || name == "bazelisk" || name == "blaze"; }

bool MentionsConverter(std::string_view text) { return Contains(text, "tflite_convert") || Contains(text, "toco"); }

bool MentionsServer(std::string_view text) { return Contains(text, kServerProgram) || Contains(text, kServerImage); }

bool MayStartCheckedProgram(const ShellWord& program) {
  const std::string_view name = NameOf(program.text());
  if (name == "python" || name.starts_with("python2") || name.starts_with("python3")) return true;
  return IsConverterName(name) || name == kServerProgram || IsShellName(name) || IsBazelName(name) ||
         WrapperNamed(name) != nullptr;
}

}  // namespace modellint
