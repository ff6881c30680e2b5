#pragma once

#include <string>
#include <unordered_set>

#include "formats/shell/shell_script.h"

namespace modellint {

// What the commands of a script have written so far. A copy of such a path in the checkout may be stale.
class WrittenPaths {
 public:
  void Add(const ShellCommand& command);

  // Whether a command plainly writes this display path, or a SavedModel's graph into it.
  bool Has(const std::string& path) const;
  bool has_paths() const { return !paths_.empty() || !folders_.empty(); }
  // Whether a program has run that may write files which its arguments do not name.
  bool may_have_others() const { return may_have_others_; }

 private:
  std::unordered_set<std::string> paths_;
  std::unordered_set<std::string> folders_;  // If these are folders, their files are written too.
  bool may_have_others_ = false;
};

}  // namespace modellint
