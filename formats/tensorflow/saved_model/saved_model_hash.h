#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/protobuf/document.h"

// The hashes of fingerprint.pb. Each function gives nothing if the file cannot be read or is too large.
namespace modellint {

// FarmHash takes its input in one piece, so a file must fit into memory to be hashed.
inline constexpr uint64_t kMaxHashedBytes = uint64_t{256} << 20U;

std::optional<uint64_t> HashOfFile(const std::string& path);

// Whether `checksum` is the hash of the SavedModel's file or of its deterministic serialisation.
std::optional<bool> HasChecksum(const Document& saved_model, uint64_t checksum);

}  // namespace modellint
