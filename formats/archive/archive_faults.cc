#include "formats/archive/archive_faults.h"

#include <utility>

namespace modellint {
namespace {

std::optional<FileFault> ExplainNewlineTranslation(const File& file) {
  // Past its first bytes, by which ExplainDamage would only name its format.
  if (file.size() < 2) return std::nullopt;
  auto damage = ExplainDamage(file.Part(file.path(), {1, file.size() - 1}));
  return damage && damage->kind == FileFault::Kind::kNewlineTranslated ? damage : std::nullopt;
}

}  // namespace

std::optional<FileFault> AsFileFault(const File& archive, const ArchiveFault& fault) {
  using Kind = ArchiveFault::Kind;
  const auto as = [&](FileFault::Kind kind, std::string help = {}) {
    FileFault found = MakeFileFault(kind, archive.path(), fault.predicate);
    found.fault.help = std::move(help);
    return found;
  };
  switch (fault.kind) {
    case Kind::kChecksum:
      return std::nullopt;
    case Kind::kOverLimit:
      return as(FileFault::Kind::kTooLarge, "if you trust it, unpack it and check the folder");
    case Kind::kUnreadable:
      return as(FileFault::Kind::kUnreadable, fault.member.empty() ? "" : "unpack it, and check the folder");
    case Kind::kTruncated:
      return as(FileFault::Kind::kTruncated);
    case Kind::kNoArchive:
      if (auto damage = ExplainDamage(archive)) return damage;
      return as(FileFault::Kind::kWrongFormat);
    case Kind::kDamaged:
      break;
  }
  auto damage = ExplainNewlineTranslation(archive);
  return damage ? damage : as(FileFault::Kind::kUnparseable, "fetch or write it again");
}

std::optional<RuleFault> AsChecksumFault(const File& archive, const ArchiveFault& fault) {
  if (fault.kind != ArchiveFault::Kind::kChecksum) return std::nullopt;
  Fault found = MakeFileFault(FileFault::Kind::kUnparseable, archive.path(), fault.predicate).fault;
  if (!fault.member.empty()) found.subject = fault.member;
  found.help = "fetch or write it again";
  return RuleFault{"checkpoint/checksum-mismatch", std::move(found)};
}

}  // namespace modellint
