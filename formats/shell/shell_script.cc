#include "formats/shell/shell_script.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "base/path.h"
#include "formats/shell/programs.h"
#include "formats/shell/shell_lexer.h"

namespace modellint {
namespace {

using WorkingFolder = std::optional<std::string>;

bool IsKeyword(std::string_view word, std::initializer_list<std::string_view> keywords) {
  return std::ranges::find(keywords, word) != keywords.end();
}

bool IsAssignment(std::string_view spelling) {
  const size_t end = spelling.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
  return end != 0 && end != std::string_view::npos && (spelling[end] == '=' || spelling.substr(end).starts_with("+="));
}

// Whether the word begins with one of the idioms for "the folder of this script".
bool StartsAtScriptFolder(std::string_view spelling) {
  static constexpr std::array<std::string_view, 8> kIdioms = {
      "$(dirname$0)", "`dirname$0`",     "$(dirname$BASH_SOURCE[0])", "$(dirname$BASH_SOURCE)",
      "$0%/*",        "$BASH_SOURCE%/*", "$(dirname$(realpath$0))",   "$(dirname$(readlink-f$0))"};
  std::string bare(spelling);
  std::erase_if(bare, [](char byte) { return byte == '"' || byte == ' ' || byte == '{' || byte == '}'; });
  return std::ranges::any_of(kIdioms, [&](std::string_view idiom) { return bare.starts_with(idiom); });
}

bool NamesCheckedProgram(const ShellWord& word) {
  const std::string_view name = NameOf(word.text());
  return IsConverterName(name) || name == kServerProgram;
}

// Whether a wrapper of moderate length runs "$@", "$*" or "$1".
bool ForwardsArguments(std::span<const ShellWord> words) {
  constexpr size_t kMostWords = 64;
  if (words.empty() || words.size() > kMostWords || words.back().known() || words.back().text().size() != 1 ||
      IsKeyword(words[0].text(), {"echo", "printf"}) || std::ranges::any_of(words, NamesCheckedProgram)) {
    return false;
  }
  const std::string_view written = words.back().SourceFromStart();
  return IsKeyword(written.substr(0, 2), {"$@", "$*", "$1"}) ||
         IsKeyword(written.substr(0, 4), {"${@}", "${*}", "${1}"});
}

// Follows the structure of a script just far enough to know the commands and where each one runs.
class ShellWalker {
 public:
  ShellWalker(WorkingFolder script_folder, ShellLocation start)
      : script_folder_(std::move(script_folder)),
        container_(std::move(start.container)),
        folder_(std::move(start.folder)) {}

  ShellScript Read(ShellTokens read) && {
    Walk(read.tokens);
    return {std::move(commands_), std::move(read.open_part)};
  }

 private:
  using Kind = ShellToken::Kind;

  struct Scope {
    enum class Kind : uint8_t { kSubshell, kGroup, kBranch };
    Kind kind;
    WorkingFolder entered_in;
    std::string function;  // Empty unless this is a function's body.
    size_t first_command;
    bool moved = false;  // In an earlier branch.
  };

  struct Function {
    WorkingFolder defined_in;
    size_t first_command = 0;
    size_t end_command = 0;
    bool moves = false;
    std::optional<size_t> forwarder{};  // The last command that ends in the function's arguments.
  };

  void Walk(std::vector<ShellToken>& tokens) {
    std::vector<ShellToken*> pending;
    bool in_pattern = false;
    for (size_t i = 0; i < tokens.size(); ++i) {
      ShellToken& token = tokens[i];
      if (in_pattern && token.spelling != "esac") {
        in_pattern = token.kind != Kind::kClose;
        continue;
      }
      in_pattern = token.kind == Kind::kCaseEnd;
      Walk(token.inner);
      if (token.kind == Kind::kWord && token.spelling == "in" && pending.size() == 2 &&
          pending[0]->spelling == "case") {
        pending.clear();
        Enter(Scope::Kind::kBranch);
        in_pattern = true;
      } else if (token.kind == Kind::kOpen && i + 1 < tokens.size() && tokens[i + 1].kind == Kind::kClose) {
        if (!pending.empty()) function_name_ = pending.back()->word.text();
        pending.clear();
        ++i;
      } else {
        Step(token, pending);
      }
    }
    Finish(pending);
  }

  void Step(ShellToken& token, std::vector<ShellToken*>& pending) {
    if (token.kind == Kind::kWord || token.kind == Kind::kWrittenFile) {
      if (pending.size() == 2 && pending[0]->spelling == "function") Finish(pending);
      if (token.kind == Kind::kWrittenFile || !pending.empty() || !TakeKeyword(token.spelling))
        pending.push_back(&token);
      return;
    }
    Finish(pending);
    if (token.kind == Kind::kOpen) Enter(Scope::Kind::kSubshell);
    if (token.kind == Kind::kClose) Leave(Scope::Kind::kSubshell);
    if (token.kind == Kind::kCaseEnd) NextBranch();
  }

  // True if the word is no part of a command.
  bool TakeKeyword(std::string_view word) {
    if (IsKeyword(word, {"if", "do"})) Enter(Scope::Kind::kBranch);
    if (IsKeyword(word, {"elif", "else"})) NextBranch();
    if (IsKeyword(word, {"fi", "done", "esac"})) Leave(Scope::Kind::kBranch);
    if (word == "{") Enter(Scope::Kind::kGroup);
    if (word == "}") Leave(Scope::Kind::kGroup);
    return IsAssignment(word) ||
           IsKeyword(word, {"if", "do", "elif", "else", "fi", "done", "esac", "{", "}", "then", "while", "until", "!"});
  }

  void Enter(Scope::Kind kind) {
    scopes_.push_back({kind, folder_, std::exchange(function_name_, {}), commands_.size()});
  }

  void NextBranch() {
    if (scopes_.empty() || scopes_.back().kind != Scope::Kind::kBranch) return;
    scopes_.back().moved |= folder_ != scopes_.back().entered_in;
    folder_ = scopes_.back().entered_in;
  }

  void Leave(Scope::Kind kind) {
    if (scopes_.empty() || scopes_.back().kind != kind) return;
    const Scope scope = std::move(scopes_.back());
    scopes_.pop_back();
    if (kind == Scope::Kind::kSubshell) folder_ = scope.entered_in;
    const bool moved = scope.moved || folder_ != scope.entered_in;
    if (!scope.function.empty()) {
      functions_[scope.function] = {scope.entered_in, scope.first_command, commands_.size(), moved,
                                    LastForwarder(scope.first_command)};
      folder_ = scope.entered_in;
    } else if (moved && kind == Scope::Kind::kBranch) {
      folder_.reset();
    }
  }

  void Finish(std::vector<ShellToken*>& pending) {
    const std::vector<ShellToken*> tokens = std::exchange(pending, {});
    if (tokens.empty()) return;
    const std::string program = tokens[0]->word.text();
    if (program == "function" && tokens.size() == 2) {
      function_name_ = tokens[1]->word.text();
    } else if (const auto function = functions_.find(program); function != functions_.end()) {
      Forward(function->second, std::span(tokens).subspan(1));
      Call(function->second);
    } else if (IsKeyword(program, {"cd", "pushd", "popd"})) {
      Move(program, std::span(tokens).subspan(1));
    } else {
      Record(tokens);
    }
  }

  void Record(const std::vector<ShellToken*>& tokens) {
    ShellCommand& command = commands_.emplace_back();
    command.location = {folder_, container_};
    for (ShellToken* token : tokens) {
      (token->kind == Kind::kWord ? command.words : command.written_files).push_back(std::move(token->word));
      if (token->unclosed_quote) command.unclosed_quote = token->unclosed_quote;
    }
  }

  std::optional<size_t> LastForwarder(size_t first_command) const {
    constexpr size_t kMostCommands = 32;
    const size_t end = std::min(commands_.size(), first_command + kMostCommands);
    for (size_t i = end; i > first_command; --i) {
      if (ForwardsArguments(commands_[i - 1].words)) return i - 1;
    }
    return std::nullopt;
  }

  // `run tflite_convert ...` after `run() { docker run IMAGE "$@"; }`.
  void Forward(const Function& function, std::span<ShellToken* const> arguments) {
    const auto mentions_program = [](const ShellToken* token) {
      return MentionsConverter(token->word.text()) || MentionsServer(token->word.text());
    };
    if (!function.forwarder || std::ranges::none_of(arguments, mentions_program)) return;
    ShellCommand command = commands_[*function.forwarder];
    command.words.pop_back();
    command.location.folder =
        command.location.folder == function.defined_in && !function.moves ? folder_ : std::nullopt;
    for (const ShellToken* token : arguments) {
      if (token->kind == Kind::kWord) command.words.push_back(token->word);
      if (token->unclosed_quote) command.unclosed_quote = token->unclosed_quote;
    }
    commands_.push_back(std::move(command));
  }

  void Call(Function& function) {
    if (folder_ != function.defined_in) {
      for (; function.first_command < function.end_command; ++function.first_command) {
        commands_[function.first_command].location.folder.reset();
      }
    }
    if (function.moves) folder_.reset();
  }

  void Move(std::string_view program, std::span<ShellToken* const> arguments) {
    if (program == "popd") {
      folder_ = pushed_.empty() ? std::nullopt : pushed_.back();
      if (!pushed_.empty()) pushed_.pop_back();
      return;
    }
    if (program == "pushd") pushed_.push_back(folder_);
    const auto target = std::ranges::find_if(arguments, [](const ShellToken* token) {
      return token->kind == Kind::kWord && !IsKeyword(token->word.text(), {"--", "-P", "-L"});
    });
    WorkingFolder next;
    if (target != arguments.end()) next = (*target)->word.text() == "-" ? previous_ : Destination(**target);
    previous_ = std::exchange(folder_, next);
  }

  WorkingFolder Destination(const ShellToken& target) const {
    if (script_folder_ && StartsAtScriptFolder(target.spelling))
      return ShellLocation{script_folder_}.Follow("." + target.word.Part(1).text());
    return ShellLocation{folder_, container_}.Follow(target.word.text());
  }

  WorkingFolder script_folder_;
  std::shared_ptr<const ShellContainer> container_;
  WorkingFolder folder_;
  WorkingFolder previous_;
  std::vector<WorkingFolder> pushed_;
  std::vector<Scope> scopes_;
  std::string function_name_;  // Of the body that comes next.
  std::unordered_map<std::string, Function> functions_;
  std::vector<ShellCommand> commands_;
};

}  // namespace

ShellScript ReadShellScript(const std::shared_ptr<const SourceText>& source) {
  const std::string folder = FolderOf(source->path());
  return ShellWalker(folder, {folder}).Read(ReadShellTokens(source));
}

ShellScript ReadShellScript(const ShellWord& text, ShellLocation start) {
  return ShellWalker(std::nullopt, std::move(start)).Read(ReadShellTokens(text));
}

}  // namespace modellint
