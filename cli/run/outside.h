#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cli/arguments.h"
#include "engine/diagnostic.h"
#include "engine/settings.h"
#include "model/discovery.h"

namespace modellint {

// The rule for a model that links out of what is checked. Whoever turns it on does not trust the models.
inline constexpr std::string_view kOutsideLinkRule = "security/outside-link";

// What the user asked to have checked. A model can lead elsewhere, through a link or a path in a flagfile, but it must
// not get the text of what is there into a report.
class CheckedFolders {
 public:
  using RealPaths = std::shared_ptr<const std::vector<std::string>>;

  CheckedFolders(const Arguments& arguments, const Discovery& targets);

  // Where a model's flags may lead, for ModelOptions: with trusted models, anywhere in the working folder too.
  RealPaths ToRead(const Settings& settings) const;
  // Takes the text out of the diagnostics at a line of a file that lies elsewhere. It comes after waivers and the
  // baseline.
  void WithholdOutsideText(const Tree& tree, bool is_untrusted, std::vector<Diagnostic>& diagnostics) const;

 private:
  RealPaths named_;  // The named folders, and those of named files.
  RealPaths with_working_folder_;
  bool names_files_ = false;
};

bool IsUntrusted(const Settings& settings);

}  // namespace modellint
