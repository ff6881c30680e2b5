#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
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

  // Gives fewer bytes than fit only at the end of the data or at a fault.
  size_t Fill(std::span<char> buffer);
  const std::optional<InflateFault>& fault() const { return fault_; }
  // The next bytes, valid until the next call. Empty at the end.
  Result<std::string_view, InflateFault> Next();
  // How much of the file has been used.
  uint64_t position() const;

 private:
  struct State;

  bool Refill();
  bool StartNextMember();
  size_t InflateSome(std::span<char> buffer);

  File packed_;
  Wrapper wrapper_;
  uint64_t read_ = 0;
  bool ended_ = false;
  std::optional<InflateFault> fault_;
  std::unique_ptr<State> state_;
};

bool StartsLikeGzip(const File& file);
// Zip's and gzip's checksum of the bytes that gave `crc`, followed by `bytes`. That of no bytes is 0.
uint32_t ExtendCrc32(uint32_t crc, std::string_view bytes);

}  // namespace modellint
