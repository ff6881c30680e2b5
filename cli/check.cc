#include <optional>
#include <string>
#include <vector>

#include "base/disk.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/run/run.h"
#include "cli/run/targets.h"

namespace modellint {
namespace {

// A finding about a staged file is a riddle to one who looks at a working copy that is fine.
void MentionUnstagedFiles(const Commit& commit, const Discovery& targets) {
  const std::vector<std::string> files = commit.UnstagedFilesOf(targets.models);
  if (files.empty()) return;
  PrintNotice(fmt::format("what is staged was checked; the working tree differs in {}", Escape(QuotedList(files))));
}

}  // namespace

Result<Outcome> RunCheck(const Arguments& arguments) {
  std::optional<Commit> commit;
  const Result<Discovery> targets = SelectTargetsToCheck(arguments, commit);
  if (!targets) return targets.error();
  Result<Outcome> outcome =
      RunOverModels(arguments, RunKind::kCheck, *targets, LoadAlone, commit ? commit->tree() : Disk());
  if (commit && outcome && *outcome == Outcome::kFindings && !arguments.quiet) MentionUnstagedFiles(*commit, *targets);
  return outcome;
}

}  // namespace modellint
