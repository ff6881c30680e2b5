#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "base/nearest.h"
#include "engine/options.h"
#include "model/place.h"
#include "model/severity.h"

namespace modellint {

struct Rule;
class Settings;

// A fault that a rule has reported.
struct Finding {
  const Rule* rule = nullptr;
  Fault fault;
  Severity ceiling = Severity::kError;

  // Replaces the rule's own help.
  template <typename... Args>
  Finding& Help(fmt::format_string<Args...> format, Args&&... args) {
    fault.help = fmt::format(format, std::forward<Args>(args)...);
    return *this;
  }
  // All findings with this very cause may be shown as one.
  Finding& Because(std::shared_ptr<const SharedCause> cause) {
    fault.cause = std::move(cause);
    return *this;
  }

  // For a milder form of the rule's fault.
  Finding& AtMost(Severity severity) {
    ceiling = severity;
    return *this;
  }
};

// What one rule reports to, for one model.
class Reporter {
 public:
  // The text report shows this many findings of one rule in one model.
  static constexpr size_t kShownPerRule = 20;

  Reporter(const Rule& rule, const Settings& settings, std::deque<Finding>& findings)
      : rule_(rule), settings_(settings), findings_(findings), first_(findings.size()) {}

  // `subject` names what is at fault, such as a node, variable or signature. Waivers and fingerprints go by it.
  template <typename... Args>
  Finding& Add(Place place, std::string_view subject, fmt::format_string<Args...> format, Args&&... args) {
    return Add({std::move(place), std::string(subject), fmt::format(format, std::forward<Args>(args)...)});
  }
  Finding& Add(Fault fault) { return findings_.emplace_back(Finding{.rule = &rule_, .fault = std::move(fault)}); }

  // For a policy that has nothing to judge in this model. It is no finding; the summary lists it as not checked.
  void CannotApply(std::string why) {
    Add({.place = {}, .subject = "", .message = std::move(why)}).AtMost(Severity::kOff);
  }

  // DidYouMean for a rule's first findings only, so that many faults in a large graph do not take quadratic time.
  template <typename Range, typename Projection = std::identity>
  std::string Suggest(std::string_view name, const Range& candidates, Projection name_of = {}) const {
    return findings_.size() - first_ < kShownPerRule ? DidYouMean(name, candidates, name_of) : "";
  }

  const Rule& rule() const { return rule_; }
  // Null if the config does not give it. Asking for an option that the rule does not list is a bug, and throws.
  template <typename T>
  const T* Get(const Option<T>& option) const {
    return std::get_if<T>(ValueOf(option));
  }
  // Whether another rule runs on this model.
  bool IsOn(std::string_view rule_id) const;

 private:
  const OptionValue* ValueOf(const OptionSpec& option) const;

  const Rule& rule_;
  const Settings& settings_;
  std::deque<Finding>& findings_;
  size_t first_;
};

}  // namespace modellint
