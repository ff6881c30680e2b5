#include "rules/policy/required_files.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "base/archive/zip_tree.h"
#include "base/path.h"
#include "base/text.h"
#include "engine/rule.h"
#include "model/graph_summary.h"
#include "model/model.h"

namespace modellint {
namespace {

constexpr Option<std::vector<std::string>> kRequiredFiles{
    "files", "Globs, of which each must find a file: `README.md`, `LICENSE*`, `assets.extra/*warmup*`."};

// A .keras file is a zip, and a .tflite file has its labels in a zip at its end.
bool IsPackedInModel(const Model& model, const FileGlob& glob) {
  const Result<File> file = model.tree().Open(model.path());
  if (!file) return false;
  const auto zip = OpenZip(*file, model.tree().RealPath(model.path()));
  return zip && glob.FindsAny(**zip, (*zip)->root(), FileGlob::Folders::kAny);
}

std::string FolderAround(const Model& model) { return DisplayPath(model.path() + "/.."); }

bool IsInOrBeside(const Model& model, const FileGlob& glob) {
  const Tree& tree = model.tree();
  if (!model.source().is_folder)
    return glob.FindsAny(tree, FolderAround(model), FileGlob::Folders::kAny) || IsPackedInModel(model, glob);
  // The folders beside it are other models, whose files are not its own.
  return glob.FindsAny(tree, model.path(), FileGlob::Folders::kAny) ||
         glob.FindsAny(tree, FolderAround(model), FileGlob::Folders::kNamed);
}

std::string HintAtLetterCase(const Model& model, std::string_view name) {
  const std::string lower = ToLower(name);
  for (const std::string& folder : {model.path(), FolderAround(model)}) {
    for (const FolderEntry& entry : model.tree().EntriesOf(folder)) {
      if (entry.name != name && ToLower(entry.name) == lower) return fmt::format("; there is a '{}'", entry.name);
    }
  }
  return "";
}

void HasRequiredFiles(const Model& model, Reporter& out) {
  const auto* required = out.Get(kRequiredFiles);
  if (required == nullptr || required->empty()) return;
  // A script or a state file needs no model card.
  if (!model.source().promises.tensors && !model.TakesRequests() && model.Graphs().empty()) return;
  if (model.source().file == kStandardInput) return out.CannotApply("standard input lies in no folder");
  std::set<std::string_view> seen;
  for (const std::string& text : *required) {
    if (!seen.insert(text).second) continue;
    const Place place = InFile(model.source().file);
    if (const Result<FileGlob> glob = FileGlob::Compile(text); !glob) {
      out.Add(place, text, "the policy's glob '{}' {}", text, glob.error().message)
          .Help("correct the entry of `files` in the config");
    } else if (!IsInOrBeside(model, *glob)) {
      out.Add(place, text, "the policy requires '{}', which is neither in nor beside the model{}", text,
              HintAtLetterCase(model, text));
    }
  }
}

constexpr Rule kPolicyFileRules[] = {
    {
        .id = kRequiredFilesRule,
        .summary = "A file that the policy requires is neither in nor beside the model.",
        .details =
            "A glob of `files` finds no file, and no folder that holds something. It is looked for from the model's "
            "own folder, if it is one, and from the folder that holds the model; also among the members of a `.keras` "
            "file and the files packed into a `.tflite` file. `*` and `?` stay inside one name, `**` crosses folders "
            "other than hidden and linked ones, and `..` leads up. Beside a model that is a folder, no wildcard "
            "enters a folder, so one version does not count for another. Scripts, converter flags, state files and "
            "servers' configs need no files. The subject is the glob. The rule is silent until its option is given.",
        .help = "add the file, or turn the rule off for this model with an override",
        .check = HasRequiredFiles,
        .options = {kRequiredFiles},
    },
};

}  // namespace

std::vector<FileGlob> RequiredFilesIn(const Options& options) {
  std::vector<FileGlob> globs;
  const auto given = options.values.find(kRequiredFiles.name);
  if (given == options.values.end()) return globs;
  for (const std::string& text : std::get<std::vector<std::string>>(given->second)) {
    if (Result<FileGlob> glob = FileGlob::Compile(text)) globs.push_back(std::move(*glob));
  }
  return globs;
}

RuleTable PolicyFileRules() { return kPolicyFileRules; }

}  // namespace modellint
