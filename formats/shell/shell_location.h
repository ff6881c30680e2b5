#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/shell/shell_word.h"

namespace modellint {

struct ShellContainer {
  struct Mount {
    std::string inside;                  // Absolute.
    std::optional<std::string> outside;  // A display path. Nothing for a volume, or if only a run can tell.
  };

  std::string image{};
  std::vector<Mount> mounts{};
  Place image_place{};
  std::vector<ShellWord> environment{};  // The values of `-e`, in order.
  bool has_unknown_options = false;      // A variable or `--env-file` may add mounts or environment.
  bool runs_entrypoint = false;          // The command's words are the arguments of the image's own entry point.
};

// Where a command runs. Each function gives nothing if only a run can tell.
struct ShellLocation {
  // The working directory: a display path, or in a container an absolute one.
  std::optional<std::string> folder{};
  std::shared_ptr<const ShellContainer> container{};  // Null outside of one.

  // A path as the command sees it, in the form of `folder`.
  std::optional<std::string> Follow(std::string_view path) const;
  // The display path of the same file. A container reaches files only through its mounts.
  std::optional<std::string> Resolve(std::string_view path) const;
};

}  // namespace modellint
