#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/archive/archive_fault.h"
#include "base/archive/inflater.h"
#include "base/archive/spool.h"

namespace modellint {

// A gzip file, unpacked into a spool as far as it is asked for. For one thread at a time; it writes on a second if one
// is free.
class GzipStream {
 public:
  GzipStream(const File& packed, std::shared_ptr<Spool> spool);

  // Stops early, and without a fault, where the stream ends. Checksums are compared on the way.
  std::optional<ArchiveFault> UnpackTo(uint64_t end);
  // What has been unpacked so far. It may outlive the stream.
  File unpacked() const;

 private:
  bool IsBomb(uint64_t end) const;
  void UnpackBatch();

  std::string path_;
  Inflater inflater_;
  std::shared_ptr<Spool> spool_;
  std::shared_ptr<UnpackAllowance> allowance_;
  std::array<std::unique_ptr<char[]>, 2> buffers_;  // NOLINT(modernize-avoid-c-arrays): left untouched until used.
  std::string_view unwritten_;                      // In the second buffer.
  uint64_t written_ = 0;
  bool ended_ = false;
  std::optional<ArchiveFault> fault_;
};

}  // namespace modellint
