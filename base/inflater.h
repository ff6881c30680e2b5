#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "base/file.h"

namespace modellint {

struct InflateFault {
  enum class Kind { kEndsEarly, kDamaged, kChecksum, kUnreadable };

  Kind kind = Kind::kDamaged;
  Error cause{};  // For kUnreadable.
};

// Unpacks a file front to back.
class Inflater {
 public:
  // Gzip data may have several members in a row, whose checksums are compared. What follows the last is ignored.
  enum class Wrapper { kNone, kGzip };

  Inflater(File packed, Wrapper wrapper);
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater();

  // The next bytes, valid until the next call. Empty at the end.
  Result<std::string_view, InflateFault> Next();
  // How much of the file has been used.
  uint64_t position() const;

 private:
  struct State;

  Status Refill();
  Result<bool> StartNextMember();

  File packed_;
  Wrapper wrapper_;
  uint64_t read_ = 0;
  bool ended_ = false;
  std::unique_ptr<State> state_;
};

bool StartsLikeGzip(const File& file);
// Zip's and gzip's checksum of the bytes that gave `crc`, followed by `bytes`. That of no bytes is 0.
uint32_t ExtendCrc32(uint32_t crc, std::string_view bytes);

}  // namespace modellint
