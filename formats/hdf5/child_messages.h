#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/hdf5/hdf5_file.h"

// What the child process that runs libhdf5 tells its parent.
namespace modellint {

// docs/limits.md lists these.
inline constexpr uint64_t kMaxHdf5Objects = 500'000;
inline constexpr uint64_t kMaxHdf5TextBytes = uint64_t{256} << 20U;

struct Hdf5Failure {
  enum class Kind : uint8_t { kNone, kTruncated, kDamaged, kOverLimit, kUnreadable };

  Kind kind = Kind::kNone;
  std::string detail{};         // The path of what is damaged, or why the file is unreadable.
  uint64_t promised_bytes = 0;  // Of a truncated file, if known.
};

struct Hdf5Report {
  Hdf5Failure failure{};
  bool is_wanted = true;
  // Without pointers: `content` has only its offset and size.
  std::vector<Hdf5Node> nodes{};
  std::vector<uint64_t> parents{};  // An index for each node; the root's is 0.
};

std::string EncodeHdf5Report(Hdf5Report report);
// Trusts nothing, as damage may have reached the child's memory.
std::optional<Hdf5Report> DecodeHdf5Report(std::string_view bytes);

}  // namespace modellint
