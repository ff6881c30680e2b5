#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/disk.h"
#include "base/result.h"
#include "engine/diagnostic.h"

namespace modellint {

inline constexpr uint64_t kMaxBaselineBytes = uint64_t{256} << 20U;

// Equal findings of one model, without what an export renumbers.
struct BaselineFinding {
  std::string rule{};
  std::string subject{};
  std::string file{};  // Within the model; empty for the model itself.
  std::string field{};
  Severity severity = Severity::kError;
  std::string message{};  // For the reviewer; it only decides between findings that are otherwise equal.
  int64_t count = 1;
  // Of one that was just found; they are not stored.
  std::vector<std::string> aliases{};
  std::string_view former_rule{};

  auto Identity() const { return std::tie(rule, subject, file, field); }
};

// By the model's path from the baseline's folder.
using BaselineModels = std::map<std::string, std::vector<BaselineFinding>, std::less<>>;

// The findings that a project had when it adopted the linter. Models and paths are given as display paths.
class Baseline {
 public:
  // An empty one, to be stored at `path`.
  explicit Baseline(const std::string& path);
  // Errors name the file.
  static Result<Baseline> Read(const std::string& path, const Tree& tree = Disk());
  static Result<Baseline> Parse(const std::string& path, std::string_view text);

  // For each diagnostic, whether it is recorded for the model. A model that is not recorded takes the
  // record of its highest recorded version. Safe to call from several threads.
  std::vector<bool> Holds(const std::string& model, const std::vector<Diagnostic>& diagnostics) const;
  // Null if it has no record for the model.
  const std::vector<BaselineFinding>* FindingsOf(const std::string& model) const;

  // Replaces the model's record, apart from the findings of rules that have not looked at it this time.
  void Record(const std::string& model, const std::vector<Diagnostic>& diagnostics,
              const std::function<bool(std::string_view rule_id)>& has_looked);
  // Drops each model in or below these folders that has not been given to Record, if `is_gone` says so of its absolute
  // path.
  void ForgetGoneBelow(const std::vector<std::string>& folders, const std::function<bool(const std::string&)>& is_gone);

  std::string ToText() const;

 private:
  std::string KeyOf(const std::string& path) const;

  std::string folder_;  // Absolute.
  std::string real_folder_;
  BaselineModels models_;
  std::set<std::string> recorded_now_;
  std::map<std::string, std::string, std::less<>> highest_versions_;  // As it was read; by the key without its version.
};

}  // namespace modellint
