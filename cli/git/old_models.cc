#include "cli/git/old_models.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <optional>

#include "base/disk.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/versioned_path.h"
#include "cli/git/git.h"
#include "formats/formats.h"
#include "model/comparison.h"
#include "model/discovery.h"

namespace modellint {
namespace {

// The same model under another path.
ModelSource Relocated(ModelSource source, const std::string& path) {
  if (path == source.path) return source;
  const std::string from = AbsolutePath(source.path);
  const std::string file = AbsolutePath(source.file);
  source.file = file.starts_with(from) ? DisplayPath(AbsolutePath(path) + file.substr(from.size()))
                                       : JoinPath(FolderOf(path), NameOf(file));
  source.path = path;
  return source;
}

std::optional<ModelSource> ComparableModelAt(const Tree& tree, const std::string& path) {
  const Result<Discovery> found = Discover(tree, Formats(), {&path, 1});
  if (!found) return std::nullopt;
  const auto model = std::ranges::find(found->models, path, &ModelSource::path);
  return model != found->models.end() && IsComparable(*model) ? std::optional(*model) : std::nullopt;
}

}  // namespace

std::string PrintableCause(const Model& model, const Fault& fault) {
  if (fault.place.line == 0 || !model.IsOutside(fault.place.file)) return Escape(fault.message);
  return fmt::format("'{}' does not parse", Escape(NameOf(fault.place.file)));
}

// The highest first.
std::vector<std::string> OldModels::OtherVersionsOf(const std::string& path) const {
  const std::string absolute = AbsolutePath(path);
  const std::string_view version = SplitAtVersion(absolute).version;
  if (version.empty()) return {};
  const auto start = static_cast<size_t>(version.data() - absolute.data());
  const std::string folder = absolute.substr(0, start);
  if (revision_.LeadsOutside(folder)) return {};
  std::vector<std::string> names;
  for (const FolderEntry& entry : files_.EntriesOf(folder)) {
    if (IsDigits(entry.name) && entry.type != EntryType::kFile) names.push_back(entry.name);
  }
  std::ranges::sort(names, std::greater(), [](const std::string& name) { return SplitAtVersion(name).Rank(); });
  for (std::string& name : names)
    name = DisplayPath(fmt::format("{}{}{}", folder, name, absolute.substr(start + version.size())));
  return names;
}

std::vector<std::string> OldModels::PathsToTry(const ModelSource& source) const {
  // Those who use a link that led elsewhere are the only ones for whom an unchanged model is news.
  std::vector<std::string> paths;
  std::ranges::copy_if(source.other_paths, std::back_inserter(paths),
                       [&](const std::string& link) { return revision_.RealPath(link) != Disk().RealPath(link); });
  const GitEntry* entry = revision_.EntryAt(source.file);
  paths.insert(entry != nullptr && entry->is_checked_out ? paths.end() : paths.begin(), source.path);
  std::ranges::copy(OtherVersionsOf(source.path), std::back_inserter(paths));
  // The path may go through a link that the revision lacks.
  const std::string real = DisplayPath(Disk().RealPath(source.path));
  if (real != source.path && !revision_.LeadsOutside(real)) {
    paths.push_back(real);
    std::ranges::copy(OtherVersionsOf(real), std::back_inserter(paths));
  }
  return paths;
}

Result<std::unique_ptr<Model>> OldModels::LoadAt(const std::string& path, const Model& model) const {
  ModelSource source = Relocated(model.source(), path);
  source.tree = &files_;
  // It may have been stored in other files, as text for one.
  if (!files_.Exists(source.file)) source = ComparableModelAt(files_, path).value_or(source);
  std::unique_ptr<Model> old = Model::Load(source, OptionsForOldModel(model.options()));
  const std::optional<FileFault> found = old ? old->WhyNotComparable() : std::nullopt;
  if (old && !found) return old;
  const std::string lead = fmt::format("{} cannot be compared{}: in {}", Escape(model.path()),
                                       path == model.path() ? "" : " with " + Escape(path), Escape(ref_));
  if (!old || found->kind == FileFault::Kind::kMissing) {
    // A file that cannot be looked into passes for no model.
    if (!MayBeFile(files_.TypeOf(source.file))) return std::unique_ptr<Model>();
    const Result<File> file = files_.Open(source.file);
    if (file) return std::unique_ptr<Model>();
    return Fail("{}, '{}' cannot be read: {}", lead, Escape(NameOf(source.file)), file.error().message);
  }
  if (found->kind != FileFault::Kind::kLfsPointer) return Fail("{}, {}", lead, PrintableCause(*old, found->fault));
  return Fail("{}, '{}' is only a Git LFS pointer, and this clone lacks its content; run `git lfs fetch origin {}`",
              lead, Escape(found->fault.subject), Escape(ref_));
}

Result<OldModel> OldModels::Of(const Model& model) {
  const ModelSource& source = model.source();
  const std::string folder = source.is_folder ? source.path : FolderOf(source.file);
  if (const Status covered = revision_.Covers(folder); !covered) return covered.error();
  const std::string real_file = Disk().RealPath(source.file);
  for (const std::string& path : PathsToTry(source)) {
    const std::string old_file = Relocated(source, path).file;
    if (revision_.LeadsOutside(old_file) && revision_.RealPath(old_file) == real_file)
      return OldModel{.why_none = "it is a link to files that Git does not hold"};
    Result<std::unique_ptr<Model>> old = LoadAt(path, model);
    if (!old) return old.error();
    if (!*old) continue;
    const std::string real = revision_.RealPath(path);
    const std::scoped_lock lock(mutex_);
    replaced_.insert(real);
    return OldModel{.model = std::move(*old)};
  }
  if (IsIgnoredByGit(JoinPath(Disk().RealPath(folder), NameOf(source.file))))
    return OldModel{.why_none = "Git ignores it"};
  return OldModel{.why_none = fmt::format("it is new since {}", Escape(ref_))};
}

std::vector<std::string> OldModels::RemovedFrom(const std::string& folder) const {
  std::vector<std::string> removed;
  const Result<Discovery> found = Discover(files_, Formats(), revision_.GoneFrom(folder), {.allow_missing = true});
  if (!found) return removed;
  for (const ModelSource& old : found->models) {
    if (IsComparable(old) && !Disk().Exists(old.file) && !replaced_.contains(revision_.RealPath(old.path)) &&
        !ComparableModelAt(Disk(), old.path))
      removed.push_back(old.path);
  }
  return removed;
}

}  // namespace modellint
