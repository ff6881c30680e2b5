#include <string>
#include <string_view>

#include "base/disk.h"
#include "base/path.h"
#include "base/write_file.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "config/finder.h"
#include "formats/tensorflow/saved_model/layout.h"

namespace modellint {
namespace {

// Each line that starts with "# " and a key works once the "# " is removed.
constexpr std::string_view kStarterConfig =
    R"(## Settings for the models in and below this folder. Every key is optional.
## `modellint rules` lists the rules, and `modellint explain RULE` describes one with its options.
version: 1

## The oldest modellint that may use this file.
# required-version: '0.2'

## Presets (strict, serving, untrusted) or other config files. Later ones win.
# extends: [serving]

## Models that are not checked. Globs are relative to this file.
# exclude: ['third_party/**']

## The mildest severity that fails the run: error, warning, note or never.
fail-on: error

## The runtime that the models must load in.
# target:
#   tensorflow: '2.15'
#   extra-ops: ['Acme>.*']

## off, note, warning or error, for a rule or a whole family.
# rules:
#   security: error
#   graph/pinned-device: off
#   policy/max-size: {total: 200MiB}

## Rules that no config below this folder, or that extends this file, can weaken.
# locked: [security]

## Other settings for some of the models.
# overrides:
#   - paths: ['research/**']
#     rules: {weights: warning}

## Findings that are accepted, and why.
# waivers:
#   - {rule: weights/inf, path: 'ocr/**', subject: 'mask.*', reason: attention mask, owner: vision}
)";

}  // namespace

Result<Outcome> RunInit(const Arguments& arguments) {
  const std::string folder = arguments.operands.empty() ? "." : DisplayPath(arguments.operands.front());
  if (IsSavedModelFolder(Disk(), folder)) {
    return Fail("{} is a SavedModel, and a config inside one is not read; run init in the folder above", folder);
  }
  const std::vector<std::string> present = ConfigFilesIn(folder);
  const std::string path = present.empty() ? JoinPath(folder, "modellint.yaml") : present.front();
  if (Disk().Exists(path) && !arguments.force) return Fail("{} already exists; pass --force to replace it", path);
  if (const Status written = WriteFileAtomically(path, kStarterConfig); !written) {
    return Fail("cannot write {}: {}", path, written.error().message);
  }
  if (const Status printed = Print(fmt::format("Wrote {}. Now run `modellint check`.\n", path)); !printed) {
    return printed.error();
  }
  return Outcome::kClean;
}

}  // namespace modellint
