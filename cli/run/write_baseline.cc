#include "cli/run/write_baseline.h"

#include <algorithm>
#include <iterator>
#include <string_view>
#include <utility>

#include "base/archive/archive_name.h"
#include "base/disk.h"
#include "base/path.h"
#include "base/text.h"
#include "base/write_file.h"
#include "cli/output.h"
#include "formats/formats.h"

namespace modellint {
namespace {

// Whether the rule would have reported its recorded findings again, if they were still there.
bool HasLooked(const RunPlan& plan, const Examined& examined, std::string_view rule_id) {
  const Settings& settings = examined.config->settings;
  const RuleSetting* setting = settings.Find(rule_id);
  if (setting == nullptr || !plan.command_line().Admits(rule_id)) return false;
  if (!examined.kind) return !plan.is_shard() && plan.CoversFolderOf(examined.path);
  if (examined.is_unreadable && !setting->rule->reports_unreadable) return false;
  return !examined.rules_run.empty() && examined.rules_run[static_cast<size_t>(setting - settings.rules.data())];
}

// A search passes over hidden and excluded models, which are still there.
bool IsGoneModel(const std::string& path) {
  if (Disk().IsFolder(path)) return !IsModelFolder(Disk(), Formats(), path);
  if (Disk().Exists(path) && !HasArchiveEnding(path)) return false;
  const Result<Discovery> found = Discover(Disk(), Formats(), {&path, 1});
  // An archive that has been mended is no model any more.
  return !found ||
         (HasArchiveEnding(path) && std::ranges::count(found->models, DisplayPath(path), &ModelSource::path) == 0);
}

// Takes out, and gives, the findings of rules that are locked against this baseline.
std::vector<Diagnostic> TakeLockedFindings(const RunPlan& plan, Examined& examined) {
  std::vector<Diagnostic> locked;
  for (const RuleHold& hold : examined.holds) {
    const auto is_held = [&](const Diagnostic& diagnostic) { return diagnostic.rule == hold.rule_id; };
    if (std::ranges::none_of(examined.diagnostics, is_held)) continue;
    if (plan.baselines().LockAgainst(*examined.config, hold) == nullptr) continue;
    std::ranges::copy_if(examined.diagnostics, std::back_inserter(locked), is_held);
    std::erase_if(examined.diagnostics, is_held);
  }
  return locked;
}

}  // namespace

Result<Baseline> BaselineToUpdate(const std::string& path) {
  if (IsStream(path) || !Disk().IsFile(path)) return Baseline(path);
  if (const Result<File> file = Disk().Open(path); file && file->size() == 0) return Baseline(path);
  Result<Baseline> earlier = Baseline::Read(path);
  if (earlier) return earlier;
  return Fail("{}; it is left as it is, so mend it, or remove it to start anew", earlier.error().message);
}

Status WriteBaseline(const Arguments& arguments, const RunPlan& plan, std::vector<Examined>& all) {
  const UpdateLock lock(arguments.write_baseline);
  Result<Baseline> baseline = BaselineToUpdate(arguments.write_baseline);
  if (!baseline) return baseline.error();
  int64_t recorded = 0;
  int64_t refused = 0;
  for (Examined& examined : all) {
    std::vector<Diagnostic> locked = TakeLockedFindings(plan, examined);
    refused += std::ssize(locked);
    baseline->Record(examined.path, examined.diagnostics, [&](std::string_view rule_id) {
      return !arguments.no_weights && HasLooked(plan, examined, rule_id);
    });
    const auto count = static_cast<int>(std::exchange(examined.diagnostics, std::move(locked)).size());
    examined.suppressed += count;
    examined.sharded_entries.clear();
    recorded += count;
  }
  if (!plan.is_shard()) baseline->ForgetGoneBelow(plan.covered_folders(), IsGoneModel);
  if (const Status written = WriteOutputFile(arguments.write_baseline, baseline->ToText()); !written)
    return written.error();
  if (arguments.quiet) return {};
  const std::string but = refused == 0 ? "" : fmt::format(", but not the {} of locked rules", refused);
  PrintNotice(fmt::format("recorded {} in {}{}", Counted(recorded, "finding"), arguments.write_baseline, but));
  return {};
}

}  // namespace modellint
