#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/result.h"
#include "model/place.h"

namespace modellint {

// Why a file's bytes are of no use.
struct FileFault {
  enum class Kind {
    kUnreadable,
    kTooLarge,
    kEmpty,
    kLfsPointer,
    kWrongFormat,
    kNewlineTranslated,
    kTruncated,
    kUnparseable,
    kWrongMessage,
    kMissing,  // Only from Model::WhyNotComparable.
  };

  Kind kind = Kind::kUnparseable;
  Fault fault;
};

// The message is the file's name, then `predicate`: "is empty".
FileFault MakeFileFault(FileFault::Kind kind, const std::string& path, std::string_view predicate);
FileFault Unreadable(const std::string& path, const Error& cause);

inline constexpr size_t kMaxLfsPointerBytes = 1023;
bool IsLfsPointer(std::string_view content);
// Nothing if the file is no such pointer.
std::optional<uint64_t> SizeBehindLfsPointer(const File& file);
// A Git LFS pointer, a web page or an archive in the place of the expected file.
std::optional<FileFault> ExplainForeignContent(const File& file);
// For a binary file that has already failed, since a healthy one can begin with any bytes: it is empty, is foreign
// content, or had its line ends translated.
std::optional<FileFault> ExplainDamage(const File& file);

}  // namespace modellint
