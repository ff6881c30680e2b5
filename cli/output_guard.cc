#include "cli/output_guard.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/disk.h"
#include "base/path.h"
#include "base/write_file.h"
#include "engine/baseline.h"
#include "formats/formats.h"
#include "model/discovery.h"
#include "model/model.h"
#include "model/unread_formats.h"

namespace modellint {
namespace {

bool IsConfig(const std::string& path, const std::vector<std::string>& configs) {
  const std::string real = Disk().RealPath(path);
  // No report is YAML, and a shared policy file need not be in use in this run.
  const std::string extension = ExtensionOf(path);
  return extension == ".yaml" || extension == ".yml" ||
         std::ranges::any_of(configs, [&](const std::string& config) { return Disk().RealPath(config) == real; });
}

// Empty for a file that is none of these.
std::string WhatWouldBeLost(const std::string& path, const std::vector<std::string>& configs) {
  if (IsConfig(path, configs)) return "a config";
  if (!WhyUnread(Disk(), path).empty()) return "a model";
  const Result<Discovery> found = Discover(Disk(), Formats(), {&path, 1});
  if (!found) return "";
  for (const ModelSource& source : found->models) {
    if (Model::Load(source, {.depth = ReadDepth::kPromises}) == nullptr) continue;
    return source.path == DisplayPath(path) ? "a model" : fmt::format("a part of the model '{}'", source.path);
  }
  return "";
}

}  // namespace

Status RefuseHarmfulOutputs(const Arguments& arguments, const std::vector<std::string>& configs) {
  std::set<std::string> targets;
  const auto check = [&](std::string_view option, const std::string& path, bool is_baseline) -> Status {
    if (IsStream(path)) return {};
    const std::string real = Disk().RealPath(path);
    if (!targets.insert(real).second) return Fail("{}: '{}' is already written by another option", option, path);
    if (!Disk().IsFile(real)) return {};
    // Both, since either name may be the telling one.
    std::string what = WhatWouldBeLost(DisplayPath(path), configs);
    if (what.empty() && real != AbsolutePath(path)) what = WhatWouldBeLost(real, configs);
    if (what.empty() && !is_baseline && Baseline::Read(path)) what = "a baseline";
    if (what.empty()) return {};
    return Fail("{}: '{}' is {}, and is left as it is; name another file to write", option, path, what);
  };
  if (!arguments.write_baseline.empty()) {
    if (Status allowed = check("--write-baseline", arguments.write_baseline, true); !allowed) return allowed;
  }
  std::set<std::pair<std::string, std::string>> seen;
  for (const ReportRequest& report : arguments.reports) {
    if (!seen.emplace(report.format, report.path).second) continue;
    if (Status allowed = check("--report", report.path, false); !allowed) return allowed;
  }
  return {};
}

}  // namespace modellint
