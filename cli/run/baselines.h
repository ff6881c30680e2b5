#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/result.h"
#include "cli/arguments.h"
#include "config/config.h"
#include "config/locks/locks.h"
#include "engine/baseline.h"

namespace modellint {

// The baselines of one run. A `judge` is the model's config or, for a locked rule, a lock that binds it.
class RunBaselines {
 public:
  explicit RunBaselines(const Arguments& arguments) : arguments_(arguments) {}

  Status Read(const std::vector<const Config*>& configs, const Tree& tree);

  // Null if there is none, or it is being written.
  const Baseline* Of(const Config& config, const Config& judge) const;
  // The lock, if any, for which the baseline that the run reads or writes for the config cannot speak.
  const Config* LockAgainst(const Config& config, const RuleHold& hold) const;
  // Fails if the config's baseline has a finding of a locked rule for the model or config file at `path`.
  Status RefuseLockedFindings(const Config& config, const std::string& path, const GlobTarget* model) const;

 private:
  const std::string& Given() const;
  bool SpeaksFor(const Config& config, const Config& judge) const;
  Status ReadOne(const std::string& path, const PathMention* mention, const Tree& tree);
  // Null if the command line names the baseline, or there is none.
  const PathMention* MentionFor(const Config& config, const Config& judge) const;

  const Arguments& arguments_;
  std::map<std::string, Baseline> by_path_;
};

}  // namespace modellint
