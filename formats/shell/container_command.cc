#include "formats/shell/container_command.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/path.h"
#include "base/text.h"
#include "formats/shell/programs.h"

namespace modellint {
namespace {

// All other options take a value.
constexpr std::string_view kShortContainerSwitches = "ditqPT";
constexpr std::string_view kLongContainerSwitches =
    " --build --detach --disable-content-trust --init --interactive --no-deps --no-healthcheck --no-TTY "
    "--oom-kill-disable --privileged --publish-all --quiet --quiet-pull --read-only --remove-orphans --replace --rm "
    "--rmi --service-ports --sig-proxy --tty --use-aliases ";

// The word with the working directory in the place of a `$PWD` or `$(pwd)` at its start.
std::string WithWorkingFolder(const ShellWord& word, const std::string& folder) {
  static constexpr std::array<std::string_view, 4> kIdioms = {"$PWD", "${PWD}", "$(pwd)", "`pwd`"};
  if (!word.text().starts_with(ShellWord::kUnknownPart)) return word.text();
  const std::string_view written = word.SourceFromStart();
  const bool is_working_folder = std::ranges::any_of(kIdioms, [&](std::string_view idiom) {
    if (!written.starts_with(idiom)) return false;
    const std::string_view next = written.substr(idiom.size(), 1);
    return next.empty() || (next != "_" && std::isalnum(static_cast<unsigned char>(next[0])) == 0);
  });
  return is_working_folder ? folder + word.text().substr(1) : word.text();
}

class ContainerCommandReader {
 public:
  ContainerCommandReader(const ShellCommand& command, size_t position, bool is_new)
      : host_(command.location), words_(command.words), position_(position) {
    container_.runs_entrypoint = is_new;
    // `-v $PWD:$PWD -w $PWD` works with any absolute name for the folder.
    const std::optional<std::string> folder = host_.Resolve(".");
    working_folder_ = folder ? AbsolutePath(*folder) : std::string(1, ShellWord::kUnknownPart);
  }

  std::optional<ShellCommand> Read() && {
    while (position_ < words_.size() && (words_[position_].text().starts_with('-') || HidesOptions())) ReadOption();
    if (position_ >= words_.size()) return std::nullopt;
    container_.image = words_[position_].text();
    container_.image_place = words_[position_].place();
    const std::span<const ShellWord> rest = words_.subspan(position_ + 1);
    inner_.words.insert(inner_.words.end(), rest.begin(), rest.end());
    inner_.location.container = std::make_shared<const ShellContainer>(std::move(container_));
    return std::move(inner_);
  }

 private:
  // A variable is the image only if a command follows it.
  bool HidesOptions() const {
    const std::span<const ShellWord> rest = words_.subspan(position_ + 1);
    if (words_[position_].known() || rest.empty() || Contains(words_[position_].text(), kServerImage)) return false;
    if (!inner_.words.empty()) return !rest[0].text().starts_with('-');
    return rest[0].text().starts_with(ShellWord::kUnknownPart) || !MayStartCheckedProgram(rest[0]);
  }

  void ReadOption() {
    const ShellWord& word = words_[position_++];
    const std::string& text = word.text();
    container_.has_unknown_options |= !text.starts_with('-');
    if (!text.starts_with('-') || text == "--") return;
    const bool is_long = text.starts_with("--");
    const size_t letter = text.find_first_not_of(kShortContainerSwitches, 1);
    if (is_long ? Contains(kLongContainerSwitches, " " + text + " ") : letter == std::string::npos) return;
    const size_t end = is_long ? std::min(text.find('='), text.size()) : letter + 1;
    const std::string name = is_long ? text.substr(0, end) : std::string{'-', text[letter]};
    if (end < text.size()) {
      Apply(name, word.Part(text[end] == '=' ? end + 1 : end));
    } else if (position_ < words_.size()) {
      Apply(name, words_[position_++]);
    }
  }

  void Apply(std::string_view option, const ShellWord& value) {
    if (option == "-w" || option == "--workdir") {
      inner_.location.folder = InsidePath(value);
    } else if (option == "--entrypoint") {
      inner_.words.assign(value.empty() ? 0 : 1, value);
      container_.runs_entrypoint = false;
    } else if (option == "-e" || option == "--env") {
      container_.environment.push_back(value);
    } else if (option == "--env-file") {
      container_.has_unknown_options = true;
    } else if (option == "-v" || option == "--volume") {
      const std::vector<ShellWord> parts = value.SplitAt(':');
      AddMount(parts.size() > 1 ? parts[0] : ShellWord(), parts[parts.size() > 1 ? 1 : 0]);
    } else if (option == "--mount") {
      ShellWord source;
      ShellWord target;
      for (const ShellWord& part : value.SplitAt(',')) {
        const std::string key = part.text().substr(0, part.text().find('='));
        if (key == "source" || key == "src") source = part.Part(key.size() + 1);
        if (key == "target" || key == "dst" || key == "destination") target = part.Part(key.size() + 1);
      }
      AddMount(source, target);
    }
  }

  std::optional<std::string> InsidePath(const ShellWord& path) const {
    static const ShellLocation anywhere{.container = std::make_shared<const ShellContainer>()};
    return anywhere.Follow(WithWorkingFolder(path, working_folder_));
  }

  void AddMount(const ShellWord& source, const ShellWord& target) {
    std::optional<std::string> inside = InsidePath(target);
    if (!inside) return;
    const std::string outside = WithWorkingFolder(source, ".");
    // Any other word names a volume.
    const bool is_path = outside.starts_with('.') || outside.starts_with('/');
    container_.mounts.push_back({std::move(*inside), is_path ? host_.Resolve(outside) : std::nullopt});
  }

  const ShellLocation& host_;
  std::span<const ShellWord> words_;
  size_t position_;
  std::string working_folder_;
  ShellContainer container_;
  ShellCommand inner_;
};

}  // namespace

std::optional<ShellCommand> CommandInContainer(const ShellCommand& command, size_t program) {
  static constexpr std::array<std::string_view, 6> kEngines = {"docker", "docker-compose", "nvidia-docker",
                                                               "podman", "podman-compose", "nerdctl"};
  const std::span<const ShellWord> words = std::span(command.words).subspan(program);
  if (std::ranges::find(kEngines, NameOf(words[0].text())) == kEngines.end()) return std::nullopt;
  const auto verb =
      std::ranges::find_if(words, [](const ShellWord& word) { return word.text() == "run" || word.text() == "exec"; });
  if (verb == words.end()) return std::nullopt;
  const size_t position = program + static_cast<size_t>(verb - words.begin()) + 1;
  return ContainerCommandReader(command, position, verb->text() == "run").Read();
}

}  // namespace modellint
