#include "formats/archive/archive.h"

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "base/archive/archive_name.h"
#include "base/archive/inflater.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/archive/archive_faults.h"
#include "formats/archive/archive_tree.h"
#include "formats/archive/model_signs.h"
#include "model/model.h"
#include "model/unread_formats.h"

namespace modellint {
namespace {

std::shared_ptr<const ArchiveSurvey> SurveyOf(const Tree& tree, const std::string& path, ArchiveEffort effort) {
  const auto* archives = dynamic_cast<const ArchiveTree*>(&tree);
  return archives != nullptr ? archives->Survey(path, effort) : nullptr;
}

RuleFault EscapeFault(const std::string& archive, const EscapingMember& member) {
  static const auto cause = std::make_shared<const SharedCause>(SharedCause{[](size_t count, const std::string& names) {
    return fmt::format("{} members lead out of the folder that the archive is unpacked into: {}", count, names);
  }});
  constexpr std::string_view kOutside = "outside the folder that the archive is unpacked into";
  std::string message =
      member.link_target.empty()
          ? fmt::format("member '{}' would be written {}", member.name, kOutside)
          : fmt::format("member '{}' is a link to '{}', {}", member.name, member.link_target, kOutside);
  return {"security/archive-escape",
          {.place = InFile(archive), .subject = member.name, .message = std::move(message), .cause = cause}};
}

class FaultyArchive final : public Model {
 public:
  FaultyArchive(const ModelSource& source, const ModelOptions& options) : Model(source, options) {
    const Result<File> file = tree().Open(path());
    const auto survey = SurveyOf(tree(), path(), ArchiveEffort::kWhole);
    if (!file) file_fault_ = Unreadable(path(), file.error());
    if (!file || !survey) return;
    for (const EscapingMember& member : survey->escapes) faults_.push_back(EscapeFault(path(), member));
    if (!survey->fault) return;
    if (auto checksum = AsChecksumFault(*file, *survey->fault)) {
      checksum_fault_ = FileFault{.fault = checksum->fault};
      faults_.push_back(std::move(*checksum));
    } else if (survey->fault->kind == ArchiveFault::Kind::kNoArchive && StartsLikeGzip(*file)) {
      file_fault_ = MakeFileFault(FileFault::Kind::kWrongFormat, path(), survey->fault->predicate);
      file_fault_->fault.help = "pack the model with `tar -czf`; gzip alone makes no archive";
    } else {
      file_fault_ = AsFileFault(*file, *survey->fault);
    }
  }

  std::vector<FileFault> FileFaults() const override {
    return file_fault_ ? std::vector{*file_fault_} : std::vector<FileFault>();
  }
  std::vector<RuleFault> Faults() const override { return faults_; }
  std::vector<FileFault> WhyIncomplete() const override {
    return checksum_fault_ ? std::vector{*checksum_fault_} : FileFaults();
  }
  bool TakesRequests() const override { return false; }

 private:
  std::optional<FileFault> file_fault_;
  std::optional<FileFault> checksum_fault_;
  std::vector<RuleFault> faults_;
};

// Empty unless the file begins like one.
std::string_view UnreadCompressionOf(std::string_view head) {
  if (head.starts_with("BZh")) return "bzip2";
  if (head.starts_with("\xFD"
                       "7zXZ"))
    return "xz";
  return head.starts_with("\x28\xB5\x2F\xFD") ? "Zstandard" : "";
}

// `is_meant_as_model` says whether its faults are errors.
Claim ClaimBrokenArchive(const Folder& folder, const FolderEntry& entry, const ArchiveFault& fault,
                         bool is_meant_as_model) {
  const std::string head = folder.tree().HeadOf(folder.PathOf(entry.name), 8);
  // `tar` and Python go by the content, so these may well be healthy.
  if (const std::string_view compression = UnreadCompressionOf(head); !compression.empty())
    return {.why_unread = fmt::format("it is compressed with {}, which is not read", compression)};
  if (fault.may_be_healthy || !is_meant_as_model) return {.why_unread = "it " + fault.predicate};
  ModelSource source = folder.FileModel(kArchiveKind, entry.name);
  source.promises.signatures = true;  // So that `diff` does not pass over what it should have held.
  return {{source}};
}

std::optional<Claim> ClaimArchive(const Folder& folder, const FolderEntry& entry, Mention mention) {
  if (entry.type != EntryType::kFile || !HasArchiveEnding(entry.name)) return std::nullopt;
  const std::string path = folder.PathOf(entry.name);
  if (std::string why = WhyUnread(folder.tree(), path); !why.empty()) return Claim{.why_unread = std::move(why)};
  const bool is_named = mention == Mention::kNamed;
  const auto survey = SurveyOf(folder.tree(), path, is_named ? ArchiveEffort::kWhole : ArchiveEffort::kGlance);
  if (!survey) return std::nullopt;
  if (survey->fault) {
    return ClaimBrokenArchive(folder, entry, *survey->fault,
                              is_named || survey->shows_model || IsArchiveNamedLikeModel(path));
  }
  if (!survey->why_passed_over.empty()) return Claim{.why_unread = survey->why_passed_over};
  Claim claim{.is_searched = true};
  if (survey->shows_model && !survey->escapes.empty())
    claim.models.push_back(folder.FileModel(kArchiveKind, entry.name));
  return claim;
}

std::unique_ptr<Model> LoadArchive(const ModelSource& source, const ModelOptions& options) {
  return std::make_unique<FaultyArchive>(source, options);
}

std::shared_ptr<const Tree> MountArchives(const Tree& tree) {
  if (dynamic_cast<const ArchiveTree*>(&tree) != nullptr) return nullptr;
  return std::make_shared<const ArchiveTree>(tree);
}

}  // namespace

const Format kArchiveFormat = {.claim = ClaimArchive, .load = LoadArchive, .mount = MountArchives};

std::string ArchiveHolding(const ModelSource& source, const std::string& path) {
  const auto* archives = dynamic_cast<const ArchiveTree*>(source.tree);
  return archives != nullptr ? archives->OutermostArchiveOf(path) : "";
}

}  // namespace modellint
