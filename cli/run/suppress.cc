#include "cli/run/suppress.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

namespace modellint {
namespace {

// The configs that must all accept the finding.
std::span<const Config* const> JudgesOf(const Examined& examined, const Diagnostic& diagnostic) {
  const RuleHold* hold = examined.HoldOn(diagnostic.rule);
  return hold != nullptr ? std::span(hold->keepers) : std::span(&examined.config, 1);
}

}  // namespace

void NoteLocks(const RunPlan& plan, const GlobTarget* model, Examined& examined) {
  if (model != nullptr && examined.diagnostics.empty()) return;
  examined.holds = HoldsOn(*examined.config, model);
  if (!plan.command_line().SetsFailOn()) return;
  for (RuleHold& hold : examined.holds) hold.fail_on = examined.fail_on;
}

void ApplyWaivers(const RunPlan& plan, const GlobTarget& model, Examined& examined) {
  std::set<const Waiver*> used;
  examined.suppressed += static_cast<int>(std::erase_if(examined.diagnostics, [&](const Diagnostic& diagnostic) {
    return std::ranges::all_of(JudgesOf(examined, diagnostic), [&](const Config* judge) {
      bool is_waived = false;
      for (const Waiver* waiver : judge->WaiversFor(model, diagnostic)) {
        if (waiver->IsExpired(plan.today())) continue;
        used.insert(waiver);
        is_waived = true;
      }
      return is_waived;
    });
  }));
  examined.waivers_used.assign(used.begin(), used.end());
}

int ApplyBaselines(const RunPlan& plan, const Examined& examined, std::vector<Diagnostic>& diagnostics) {
  std::map<const Config*, std::vector<bool>> recorded;
  const auto is_recorded = [&](const Config* judge, size_t index) {
    const auto [held, is_new] = recorded.try_emplace(judge, diagnostics.size(), false);
    const Baseline* baseline = is_new ? plan.baselines().Of(*examined.config, *judge) : nullptr;
    if (baseline != nullptr) held->second = baseline->Holds(examined.path, diagnostics);
    return static_cast<bool>(held->second[index]);
  };
  std::vector<bool> hidden(diagnostics.size());
  for (size_t i = 0; i < diagnostics.size(); ++i) {
    hidden[i] = std::ranges::all_of(JudgesOf(examined, diagnostics[i]),
                                    [&](const Config* judge) { return is_recorded(judge, i); });
  }
  if (std::ranges::count(hidden, true) == 0) return 0;
  std::vector<Diagnostic> fresh;
  for (size_t i = 0; i < diagnostics.size(); ++i) {
    if (!hidden[i]) fresh.push_back(std::move(diagnostics[i]));
  }
  diagnostics = std::move(fresh);
  return static_cast<int>(hidden.size() - diagnostics.size());
}

}  // namespace modellint
