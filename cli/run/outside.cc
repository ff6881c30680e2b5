#include "cli/run/outside.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/disk.h"
#include "base/path.h"

namespace modellint {
namespace {

template <typename Folders>
bool IsWithinAny(const std::string& path, const Folders& folders) {
  return std::ranges::any_of(folders, [&](const std::string& folder) { return IsWithin(path, folder); });
}

}  // namespace

CheckedFolders::CheckedFolders(const Arguments& arguments, const Discovery& targets) {
  std::set<std::string> folders;
  const bool is_listed = !arguments.files_from.empty();
  if (arguments.changed || (arguments.operands.empty() && !is_listed)) folders.insert(AbsolutePath("."));
  for (const std::string& operand : arguments.operands) {
    if (Disk().IsFolder(operand)) folders.insert(AbsolutePath(operand));
  }
  const std::set<std::string> searched = folders;
  for (const ModelSource& source : targets.models) {
    const std::string folder = AbsolutePath(source.is_folder ? source.path : FolderOf(source.file));
    if (IsWithinAny(folder, searched)) continue;
    folders.insert(folder);
    names_files_ = true;
  }
  std::set<std::string> real;
  for (const std::string& folder : folders) {
    const std::string path = *real.insert(Disk().RealPath(folder)).first;
    // A snapshot of a Hugging Face cache is all links to the blobs beside it.
    const size_t snapshots = (path + "/").rfind("/snapshots/");
    if (snapshots != std::string::npos) real.insert(path.substr(0, snapshots) + "/blobs");
  }
  named_ = std::make_shared<const std::vector<std::string>>(real.begin(), real.end());
  real.insert(Disk().RealPath("."));
  with_working_folder_ = std::make_shared<const std::vector<std::string>>(real.begin(), real.end());
}

CheckedFolders::RealPaths CheckedFolders::ToRead(const Settings& settings) const {
  return IsUntrusted(settings) ? named_ : with_working_folder_;
}

void CheckedFolders::WithholdOutsideText(const Tree& tree, bool is_untrusted,
                                         std::vector<Diagnostic>& diagnostics) const {
  // A file that is named alone has no folder that was meant, so the project that it is in counts.
  const std::vector<std::string>& folders = names_files_ && !is_untrusted ? *with_working_folder_ : *named_;
  std::map<std::string, bool> is_outside;
  for (Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.line == 0 || diagnostic.path == kStandardInput) continue;
    const auto [known, is_new] = is_outside.try_emplace(diagnostic.path);
    if (is_new) known->second = !IsWithinAny(tree.RealPath(diagnostic.path), folders);
    if (!known->second) continue;
    diagnostic = {.rule = diagnostic.rule,
                  .severity = diagnostic.severity,
                  .message = "this file lies outside the checked folder, so nothing of it is quoted",
                  .help = "to see what is wrong here, check a folder that really holds the file",
                  .model = diagnostic.model,
                  .path = diagnostic.path,
                  .line = diagnostic.line,
                  .column = diagnostic.column,
                  .fingerprint = diagnostic.fingerprint};
  }
}

bool IsUntrusted(const Settings& settings) { return settings.Find(kOutsideLinkRule)->severity != Severity::kOff; }

}  // namespace modellint
