#include "cli/run/bulk_files.h"

#include <cstdint>
#include <map>
#include <string>

#include "engine/stable_name.h"
#include "formats/archive/archive.h"

namespace modellint {

void MarkBulkFiles(const ModelSource& source, std::vector<Diagnostic>& diagnostics) {
  constexpr uint64_t kLargestPlainBytes = uint64_t{16} << 20U;
  std::map<std::string, bool> known;
  // A data shard counts at any size, so that a finding does not move as its model grows.
  const auto is_bulk = [&](const std::string& path) {
    const auto [entry, is_new] = known.try_emplace(path, WithoutShardNumber(path) != path);
    if (is_new && !entry->second && path != kStandardInput) {
      const Result<File> file = source.tree->Open(path);
      entry->second = file && file->size() > kLargestPlainBytes;
    }
    return entry->second;
  };
  for (Diagnostic& diagnostic : diagnostics) {
    diagnostic.archive = ArchiveHolding(source, diagnostic.path);
    if (!diagnostic.archive.empty()) {
      diagnostic.is_bulk = is_bulk(diagnostic.archive);
      continue;
    }
    diagnostic.is_bulk = diagnostic.line == 0 && is_bulk(diagnostic.path);
    if (diagnostic.is_bulk && !is_bulk(source.file) && ArchiveHolding(source, source.file).empty())
      diagnostic.stand_in = source.file;
  }
}

}  // namespace modellint
