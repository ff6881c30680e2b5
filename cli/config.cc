#include <string>

#include "base/disk.h"
#include "base/path.h"
#include "cli/applied_config.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/run/configs.h"
#include "config/locks/locks.h"
#include "formats/formats.h"
#include "model/discovery.h"

namespace modellint {
namespace {

// The model that the path is, or is a file of. For any other path, a source without a format.
Result<ModelSource> ModelOrPlaceAt(const std::string& path) {
  const bool is_folder = Disk().IsFolder(path);
  const ModelSource place = {.path = DisplayPath(path), .file = DisplayPath(path), .is_folder = is_folder};
  if (is_folder && !IsModelFolder(Disk(), Formats(), path) && !IsPartOfModelFolder(Disk(), Formats(), path))
    return place;
  const Result<Discovery> found = Discover(Disk(), Formats(), {&path, 1});
  if (!found) return found.error();
  return found->models.size() == 1 ? found->models.front() : place;
}

}  // namespace

Result<Outcome> RunConfig(const Arguments& arguments) {
  if (arguments.operands.size() > 1) return Fail("config takes one model or folder, not {}", arguments.operands.size());
  const Result<ModelSource> source = ModelOrPlaceAt(arguments.operands.empty() ? "." : arguments.operands.front());
  if (!source) return source.error();
  ConfigFinder finder(ProgramRuleBook());
  if (const Status chosen = ChooseConfig(arguments, finder); !chosen) return chosen.error();
  const Result<const Config*> config = finder.ForModel(*source);
  if (!config) return config.error();
  const GlobTarget location = finder.Locate(*source);
  if (const Status kept = RefuseWeakening(**config, &location); !kept) return kept.error();

  const ReportJson applied = AppliedConfig(**config, *source, location, source->format != nullptr);
  const std::string text = arguments.format == "json" ? JsonText(applied, 2) + "\n" : AppliedConfigAsText(applied);
  if (const Status printed = Print(text); !printed) return printed.error();
  return Outcome::kClean;
}

}  // namespace modellint
