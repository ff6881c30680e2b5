#include "cli/run/bulk_files.h"

#include <cstdint>
#include <map>
#include <string>

#include "engine/stable_name.h"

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
    diagnostic.is_bulk = diagnostic.line == 0 && is_bulk(diagnostic.path);
    if (diagnostic.is_bulk && !is_bulk(source.file)) diagnostic.stand_in = source.file;
  }
}

}  // namespace modellint
