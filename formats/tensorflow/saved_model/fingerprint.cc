#include "formats/tensorflow/saved_model/fingerprint.h"

#include <cstdint>
#include <optional>
#include <string>

#include "base/farmhash.h"
#include "base/file.h"
#include "formats/tensorflow/wire/canonical_bytes.h"
#include "model/file_fault.h"
#include "model/protobuf/protobuf_compat.h"

namespace modellint {

Result<tensorflow::FingerprintDef> ReadFingerprint(const Tree& tree, const std::string& path) {
  constexpr uint64_t kMostBytes = 65536;
  const Result<std::string> bytes = tree.Read(path, kMostBytes);
  if (!bytes) return Fail("cannot be read: {}", bytes.error().message);
  if (IsLfsPointer(*bytes)) return Fail("is a Git LFS pointer: its content was never downloaded");
  tensorflow::FingerprintDef fingerprint;
  if (!ParseBinary(*bytes, fingerprint)) return Fail("is damaged: it does not parse");
  return fingerprint;
}

std::optional<uint64_t> HashOfFile(const Tree& tree, const std::string& path) {
  const Result<std::string> bytes = tree.Read(path, kMaxHashedBytes);
  return bytes ? std::optional(FarmFingerprint64(*bytes)) : std::nullopt;
}

std::optional<bool> HasChecksum(const Document& saved_model, uint64_t checksum) {
  if (saved_model.file().size() > kMaxHashedBytes) return std::nullopt;
  if (!saved_model.text()) {
    Result<std::string> bytes = saved_model.file().Read(0, saved_model.file().size());
    if (!bytes) return std::nullopt;
    if (FarmFingerprint64(*bytes) == checksum) return true;
    // Python writes the same bytes as C++, but for the order of maps.
    SortMapEntries("SavedModel", *bytes);
    if (FarmFingerprint64(*bytes) == checksum) return true;
  }
  return !saved_model.has_payloads() && FarmFingerprint64(CanonicalBytes(saved_model.root())) == checksum;
}

}  // namespace modellint
