#include "formats/archive/open_archive.h"

#include <algorithm>
#include <utility>

#include "base/archive/inflater.h"
#include "base/archive/spool.h"
#include "base/archive/tar_tree.h"
#include "base/archive/zip_tree.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/archive/model_signs.h"
#include "model/file_fault.h"

namespace modellint {
namespace {

// How far a glance goes without a sign of a model. docs/archives.md lists these.
struct GlanceBudget {
  uint64_t tar_bytes;       // Unpacked to get at the next name.
  uint64_t tar_members;     // Listed.
  uint64_t searched_bytes;  // An archive of no more is searched in any case.
  uint64_t searched_members;
  uint64_t heads;  // Members whose first bytes are read.
};
constexpr GlanceBudget kGlanceAtData{uint64_t{64} << 20U, 20'000, uint64_t{4} << 20U, 1000, 200};
constexpr GlanceBudget kGlanceAtModel{uint64_t{1} << 30U, kMaxArchiveMembers, uint64_t{256} << 20U, 20'000, 2000};
constexpr GlanceBudget kNoGlanceBudget{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, 2000};

class ArchiveOpener {
 public:
  ArchiveOpener(const File& file, ArchiveEffort effort)
      : file_(WithAllowance(file, UnpackAllowance::For(file))),
        budget_(IsArchiveNamedLikeModel(file.path()) ? kGlanceAtModel : kGlanceAtData) {
    if (effort == ArchiveEffort::kWhole) budget_ = kNoGlanceBudget;
  }

  OpenedArchive Open(std::string real_path) {
    // A zip may have anything before it.
    const bool is_zip = StartsLikeZip(file_) ||
                        (ExtensionOf(file_.path()) == ".zip" && !StartsLikeGzip(file_) && !StartsLikeTar(file_));
    auto tree = is_zip ? ListZip(real_path) : ListTar(real_path);
    if (is_zip && !tree && tree.error().kind == ArchiveFault::Kind::kNoArchive) tree = ListTar(std::move(real_path));
    if (!tree) return Refused(tree.error());
    if (!*tree) return PassedOver("its first members show no model");
    if (!survey_.shows_model && (survey_.member_bytes > budget_.searched_bytes || members_ > budget_.searched_members))
      return PassedOver("none of its members looks like a model");
    if (auto fault = (*tree)->VerifyAll()) return Refused(std::move(*fault));
    NoteLinksAndEscapes(**tree);
    return {std::move(survey_), std::move(*tree)};
  }

 private:
  using TreeOrFault = Result<std::unique_ptr<MemberTree>, ArchiveFault>;

  void See(const ArchiveMember& member, const HeadReader& head) {
    ++members_;
    survey_.member_bytes += std::min(member.size, UINT64_MAX / kMaxArchiveMembers);
    if (survey_.shows_model) return;
    survey_.shows_model =
        IsSignOfModel(member, [&](uint64_t count) { return ++heads_ <= budget_.heads ? head(count) : ""; });
  }

  TreeOrFault ListZip(std::string real_path) {
    TreeOrFault zip = OpenZip(file_, std::move(real_path));
    if (!zip) {
      survey_.shows_model = StartShowsModel(file_);
      return zip;
    }
    for (const ArchiveMember& member : (*zip)->members()) {
      See(member, [&](uint64_t count) { return (*zip)->HeadOf(file_.path() + "/" + member.name, count); });
    }
    return zip;
  }

  TreeOrFault ListTar(std::string real_path) {
    const TarWatcher watcher = [&](const ArchiveMember& member, uint64_t unpacked_bytes, const HeadReader& head) {
      See(member, head);
      return survey_.shows_model || (unpacked_bytes <= budget_.tar_bytes && members_ <= budget_.tar_members);
    };
    return OpenTar(file_, std::move(real_path), watcher);
  }

  void NoteLinksAndEscapes(const MemberTree& tree) {
    for (const ArchiveMember& member : tree.members()) {
      survey_.has_links |= member.kind == ArchiveMember::Kind::kSymbolicLink;
      if (tree.NameEscapes(member)) {
        survey_.escapes.push_back({member.name});
      } else if (tree.LinkEscapes(member)) {
        survey_.escapes.push_back({member.name, member.link_target});
      }
    }
  }

  OpenedArchive Refused(ArchiveFault fault) {
    if (const Result<std::string> text = file_.ReadAll(kMaxLfsPointerBytes); text && IsLfsPointer(*text))
      fault.predicate = "is a Git LFS pointer";
    survey_.fault = std::move(fault);
    return {std::move(survey_)};
  }

  OpenedArchive PassedOver(std::string_view why) {
    survey_.why_passed_over = fmt::format("{}; name it to have all of it searched", why);
    return {std::move(survey_)};
  }

  File file_;
  GlanceBudget budget_;
  ArchiveSurvey survey_;
  uint64_t members_ = 0;
  uint64_t heads_ = 0;
};

}  // namespace

OpenedArchive OpenArchive(const File& file, std::string real_path, ArchiveEffort effort) {
  return ArchiveOpener(file, effort).Open(std::move(real_path));
}

}  // namespace modellint
