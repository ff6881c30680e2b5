#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/tree.h"
#include "model/protobuf/document.h"
#include "proto/meta_graph.pb.h"

// fingerprint.pb and its hashes. A hash is nothing if its file cannot be read or is too large.
namespace modellint {

// FarmHash takes its input in one piece, so a file must fit into memory to be hashed.
inline constexpr uint64_t kMaxHashedBytes = uint64_t{256} << 20U;

// An error is the end of a sentence that starts with the file.
Result<tensorflow::FingerprintDef> ReadFingerprint(const Tree& tree, const std::string& path);

std::optional<uint64_t> HashOfFile(const Tree& tree, const std::string& path);

// Whether `checksum` is the hash of the SavedModel's file or of its deterministic serialisation.
std::optional<bool> HasChecksum(const Document& saved_model, uint64_t checksum);

}  // namespace modellint
