#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/pattern.h"
#include "base/result.h"
#include "base/tree.h"

namespace modellint {

// A glob that is looked up in a tree, from a folder that is not known until then.
class FileGlob {
 public:
  // The error is a predicate: "is empty".
  static Result<FileGlob> Compile(std::string_view text);

  enum class Folders { kNamed, kAny };  // Which may be entered: those that the glob spells out, or also by a wildcard.
  // Whether it leads to a file, or to a folder that is not empty.
  bool FindsAny(const Tree& tree, const std::string& folder, Folders folders) const;
  // Whether a file of this name can be what it finds, wherever that lies.
  bool MayEndIn(std::string_view name) const;

 private:
  struct Step {
    std::string name;
    std::optional<Pattern> pattern{};  // If the name has a wildcard.
  };

  using Position = std::pair<std::string, size_t>;  // A path, and how many steps led to it.

  void TakeStep(const Tree& tree, const Position& from, Folders folders, std::vector<Position>& next) const;

  std::vector<Step> steps_;
};

}  // namespace modellint
