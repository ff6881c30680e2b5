#include "engine/baseline.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <iterator>
#include <optional>
#include <set>
#include <utility>

#include "base/disk.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/versioned_path.h"
#include "engine/baseline_format.h"
#include "engine/glob.h"
#include "engine/stable_name.h"

namespace modellint {
namespace {

std::string PathFromFolder(const std::string& absolute, const std::string& folder) {
  return std::filesystem::path(absolute).lexically_relative(folder).generic_string();
}

std::string FileWithinModel(const std::string& model, const std::string& file) {
  if (file == model) return "";
  const std::string folder = AbsolutePath(model);
  const std::string path = AbsolutePath(WithoutShardNumber(file));
  return Escape(PathFromFolder(path, IsWithin(path, folder) ? folder : AbsolutePath(folder + "/..")));
}

std::vector<BaselineFinding> AsBaselineFindings(const std::string& model, const std::vector<Diagnostic>& diagnostics) {
  std::vector<BaselineFinding> findings;
  std::map<std::string_view, std::string> files;
  for (const Diagnostic& diagnostic : diagnostics) {
    const auto [file, is_new] = files.try_emplace(diagnostic.path);
    if (is_new) file->second = FileWithinModel(model, diagnostic.path);
    findings.push_back({.rule = diagnostic.rule,
                        .subject = WithoutExportNumbers(diagnostic.subject),
                        .file = file->second,
                        .field = StableFieldPath(diagnostic.field),
                        .severity = diagnostic.severity,
                        .message = WithoutExportNumbers(diagnostic.message),
                        .aliases = diagnostic.aliases,
                        .former_rule = diagnostic.former_rule});
  }
  return findings;
}

// What an earlier release may have recorded for the same fault: a former subject, and a field path that ended sooner.
std::vector<BaselineFinding> FormerFormsOf(const BaselineFinding& found) {
  std::vector<std::string> subjects = {found.subject};
  std::ranges::transform(found.aliases, std::back_inserter(subjects), WithoutExportNumbers);
  std::vector<BaselineFinding> forms;
  for (const std::string& subject : subjects) {
    for (size_t end = found.field.size() + 1; end-- > 0;) {
      const bool ends_a_step =
          end == 0 || end == found.field.size() || found.field[end] == '.' || found.field[end] == '[';
      if (!ends_a_step) continue;
      forms.push_back(
          {.rule = found.rule, .subject = subject, .file = found.file, .field = found.field.substr(0, end)});
    }
  }
  return forms;
}

// Which of `found` the recorded findings account for. Each recorded one is spent once, on a finding that is no more
// severe. Unchanged findings go first, so that of several with one identity it is the new one that is left over.
std::vector<bool> MatchFindings(const std::vector<BaselineFinding>& recorded,
                                const std::vector<BaselineFinding>& found) {
  using Identity = decltype(BaselineFinding().Identity());
  std::map<std::pair<Identity, Severity>, int64_t> budget;
  std::map<std::tuple<Identity, Severity, std::string_view>, int64_t> unchanged;
  for (const BaselineFinding& finding : recorded) {
    budget[{finding.Identity(), finding.severity}] += finding.count;
    unchanged[{finding.Identity(), finding.severity, finding.message}] += finding.count;
  }
  std::vector<bool> matched(found.size());
  for (size_t i = 0; i < found.size(); ++i) {
    if (unchanged[{found[i].Identity(), found[i].severity, found[i].message}]-- <= 0) continue;
    --budget[{found[i].Identity(), found[i].severity}];
    matched[i] = true;
  }
  const auto spend = [&](const BaselineFinding& finding, Severity severity) {
    const auto left = budget.find({finding.Identity(), severity});
    return left != budget.end() && left->second-- > 0;
  };
  constexpr std::array kSeverities = {Severity::kNote, Severity::kWarning, Severity::kError};
  for (const Severity severity : kSeverities) {
    for (size_t i = 0; i < found.size(); ++i) {
      if (!matched[i] && found[i].severity <= severity) matched[i] = spend(found[i], severity);
    }
  }
  for (size_t i = 0; i < found.size(); ++i) {
    if (matched[i]) continue;
    matched[i] = std::ranges::any_of(FormerFormsOf(found[i]), [&](const BaselineFinding& form) {
      return std::ranges::any_of(
          kSeverities, [&](Severity severity) { return found[i].severity <= severity && spend(form, severity); });
    });
  }
  for (size_t i = 0; i < found.size(); ++i) {
    if (matched[i] || found[i].former_rule.empty()) continue;
    // The fault is no worse for being judged more strictly.
    BaselineFinding former = found[i];
    former.rule = found[i].former_rule;
    matched[i] = std::ranges::any_of(kSeverities, [&](Severity severity) { return spend(former, severity); });
  }
  return matched;
}

std::vector<BaselineFinding> SortAndCount(std::vector<BaselineFinding> findings) {
  const auto order = [](const BaselineFinding& finding) {
    return std::tuple_cat(finding.Identity(), std::tie(finding.severity, finding.message));
  };
  std::ranges::sort(findings, {}, order);
  std::vector<BaselineFinding> counted;
  for (BaselineFinding& finding : findings) {
    if (!counted.empty() && order(counted.back()) == order(finding)) {
      counted.back().count += finding.count;
    } else {
      counted.push_back(std::move(finding));
    }
  }
  return counted;
}

}  // namespace

Baseline::Baseline(const std::string& path)
    : folder_(AbsolutePath(FolderOf(path))), real_folder_(Disk().RealPath(folder_)) {}

Result<Baseline> Baseline::Read(const std::string& path, const Tree& tree) {
  Result<std::string> text = tree.Read(path, kMaxBaselineBytes);
  if (!text) return Fail("cannot read the baseline {}: {}", path, text.error().message);
  NormalizeText(*text);
  return Parse(path, *text);
}

Result<Baseline> Baseline::Parse(const std::string& path, std::string_view text) {
  Result<BaselineModels> models = ParseBaselineModels(text);
  if (!models) return Fail("cannot read the baseline {}: {}", path, models.error().message);
  Baseline baseline(path);
  baseline.models_ = std::move(*models);
  for (const auto& entry : baseline.models_) {
    const VersionedPath split = SplitAtVersion(entry.first);
    std::string& highest = baseline.highest_versions_[split.lineage];
    if (SplitAtVersion(highest).Rank() <= split.Rank()) highest = entry.first;
  }
  return baseline;
}

std::string Baseline::KeyOf(const std::string& path) const {
  const std::string absolute = AbsolutePath(path);
  if (!IsWithin(absolute, folder_)) {
    // One of the two may have been named through a link to the project.
    const std::string real = JoinPath(Disk().RealPath(absolute + "/.."), NameOf(absolute));
    if (IsWithin(real, real_folder_)) return Escape(PathFromFolder(real, real_folder_));
  }
  return Escape(PathFromFolder(absolute, folder_));
}

const std::vector<BaselineFinding>* Baseline::FindingsOf(const std::string& model) const {
  const std::string key = KeyOf(model);
  auto found = models_.find(key);
  if (const VersionedPath split = SplitAtVersion(key); found == models_.end() && !split.version.empty()) {
    const auto highest = highest_versions_.find(split.lineage);
    if (highest != highest_versions_.end()) found = models_.find(highest->second);
  }
  return found == models_.end() ? nullptr : &found->second;
}

std::vector<bool> Baseline::Holds(const std::string& model, const std::vector<Diagnostic>& diagnostics) const {
  const std::vector<BaselineFinding>* recorded = diagnostics.empty() ? nullptr : FindingsOf(model);
  if (recorded == nullptr) return std::vector<bool>(diagnostics.size());
  return MatchFindings(*recorded, AsBaselineFindings(model, diagnostics));
}

void Baseline::Record(const std::string& model, const std::vector<Diagnostic>& diagnostics,
                      const std::function<bool(std::string_view)>& has_looked) {
  std::vector<BaselineFinding> findings = AsBaselineFindings(model, diagnostics);
  const std::string key = KeyOf(model);
  // An archive shares its path with a model at its top.
  const bool is_second = !recorded_now_.insert(key).second;
  if (const std::vector<BaselineFinding>* recorded = FindingsOf(model)) {
    std::vector<BaselineFinding> unseen;
    std::set<decltype(BaselineFinding().Identity())> seen;
    for (const BaselineFinding& finding : findings) seen.insert(finding.Identity());
    for (const BaselineFinding& finding : *recorded) {
      if ((is_second || !has_looked(finding.rule)) && !seen.contains(finding.Identity())) unseen.push_back(finding);
    }
    findings.insert(findings.end(), unseen.begin(), unseen.end());
  }
  models_[key] = SortAndCount(std::move(findings));
}

void Baseline::ForgetGoneBelow(const std::vector<std::string>& folders,
                               const std::function<bool(const std::string&)>& is_gone) {
  std::set<std::string> covered;
  for (const std::string& folder : folders) covered.insert(AbsolutePath(JoinPath(folder_, KeyOf(folder))));
  std::erase_if(models_, [&](const auto& entry) {
    if (recorded_now_.contains(entry.first)) return false;
    const std::string model = AbsolutePath(JoinPath(folder_, entry.first));
    std::string path = model;
    while (path != "/" && !covered.contains(path)) path = AbsolutePath(path + "/..");
    // An escaped name cannot be looked up.
    return covered.contains(path) && !Contains(entry.first, "\\") && is_gone(model);
  });
}

// A clean model is left out, unless it would then take the findings of another version.
std::string Baseline::ToText() const {
  std::set<std::string> faulty_lineages;
  for (const auto& [key, findings] : models_) {
    if (!findings.empty()) faulty_lineages.insert(SplitAtVersion(key).lineage);
  }
  BaselineModels stored = models_;
  std::erase_if(stored,
                [&](const auto& entry) { return !faulty_lineages.contains(SplitAtVersion(entry.first).lineage); });
  return BaselineModelsAsText(stored);
}

}  // namespace modellint
