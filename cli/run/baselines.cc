#include "cli/run/baselines.h"

#include <algorithm>
#include <utility>

#include "base/disk.h"
#include "base/path.h"

namespace modellint {

const std::string& RunBaselines::Given() const {
  return arguments_.write_baseline.empty() ? arguments_.baseline : arguments_.write_baseline;
}

bool RunBaselines::SpeaksFor(const Config& config, const Config& judge) const {
  if (&judge == &config) return true;
  const std::string& path = Given().empty() && config.baseline ? config.baseline->path : Given();
  if (path.empty()) return false;
  if (judge.baseline && Disk().RealPath(judge.baseline->path) == Disk().RealPath(path)) return true;
  // One that the command line names is of whoever runs the check, unless it lies with the config.
  return !Given().empty() && !IsWithin(Disk().RealPath(FolderOf(path)), Disk().RealPath(FolderOf(config.file())));
}

const PathMention* RunBaselines::MentionFor(const Config& config, const Config& judge) const {
  return judge.baseline && (Given().empty() || !SpeaksFor(config, judge)) ? &*judge.baseline : nullptr;
}

Status RunBaselines::ReadOne(const std::string& path, const PathMention* mention, const Tree& tree) {
  if (by_path_.contains(path)) return {};
  Result<Baseline> baseline = Baseline::Read(path, tree);
  if (baseline) {
    by_path_.emplace(path, std::move(*baseline));
    return {};
  }
  const std::string where = mention == nullptr ? "" : fmt::format("{}:{}: ", mention->file, mention->at.line);
  if (!tree.Exists(path) && Disk().Exists(path))
    return Fail("{}{}; `git add {}` stages it", where, baseline.error().message, path);
  return Fail("{}{}; {}`modellint check --write-baseline {}` writes a new one", where, baseline.error().message,
              Disk().Exists(path) ? "mend it, or remove it, and then " : "", path);
}

Status RunBaselines::Read(const std::vector<const Config*>& configs, const Tree& tree) {
  if (arguments_.write_baseline.empty() && !arguments_.baseline.empty()) {
    if (Status read = ReadOne(arguments_.baseline, nullptr, tree); !read) return read;
  }
  for (const Config* config : configs) {
    std::vector<const PathMention*> mentions = {MentionFor(*config, *config)};
    for (const auto& lock : config->locks) mentions.push_back(MentionFor(*config, *lock));
    std::erase(mentions, nullptr);
    for (const PathMention* mention : mentions) {
      if (Status read = ReadOne(mention->path, mention, tree); !read) return read;
    }
  }
  return {};
}

const Baseline* RunBaselines::Of(const Config& config, const Config& judge) const {
  if (const PathMention* mention = MentionFor(config, judge)) return &by_path_.at(mention->path);
  const bool reads_given = !arguments_.baseline.empty() && arguments_.write_baseline.empty();
  return reads_given && SpeaksFor(config, judge) ? &by_path_.at(arguments_.baseline) : nullptr;
}

const Config* RunBaselines::LockAgainst(const Config& config, const RuleHold& hold) const {
  const auto lock = std::ranges::find_if(hold.keepers, [&](const Config* one) { return !SpeaksFor(config, *one); });
  return lock == hold.keepers.end() ? nullptr : *lock;
}

Status RunBaselines::RefuseLockedFindings(const Config& config, const std::string& path,
                                          const GlobTarget* model) const {
  const Baseline* baseline = config.locks.empty() ? nullptr : Of(config, config);
  const std::vector<BaselineFinding>* recorded = baseline == nullptr ? nullptr : baseline->FindingsOf(path);
  if (recorded == nullptr) return {};
  for (const RuleHold& hold : HoldsOn(config, model)) {
    if (std::ranges::count(*recorded, hold.rule_id, &BaselineFinding::rule) == 0) continue;
    const Config* lock = LockAgainst(config, hold);
    if (lock == nullptr) continue;
    const PathMention* mention = MentionFor(config, config);
    const std::string& file = mention != nullptr ? mention->path : arguments_.baseline;
    const std::string what = fmt::format(
        "the baseline {} cannot hold its findings for {}; remove them, as `--write-baseline` does", file, path);
    if (mention != nullptr) return Attempt(config, {mention->file, mention->at}, *lock, hold.rule_id, what);
    return Fail("--baseline: {}", LockedSo(*lock, hold.rule_id, what));
  }
  return {};
}

}  // namespace modellint
