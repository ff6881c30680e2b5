#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"

// Errors of this header give the cause alone ("permission denied"); the caller names the file.
namespace modellint {

// The path that stands for standard input.
inline constexpr std::string_view kStandardInput = "-";

// A regular file, open for reading from any number of threads; a Tree opens one. It is never mapped: a mapped file that
// shrinks kills the process.
class File {
 public:
  // Takes over the descriptor. `path` is what messages call the file.
  static Result<File> Adopt(std::string path, int descriptor);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  const std::string& path() const { return path_; }
  uint64_t size() const { return size_; }

  // Fills `buffer` or fails.
  Status ReadAt(uint64_t offset, std::span<char> buffer) const;
  // Up to `count` bytes: fewer only where `size()` comes first.
  Result<std::string> Read(uint64_t offset, uint64_t count) const;
  // Fails on a file of more than `max_bytes`.
  Result<std::string> ReadAll(uint64_t max_bytes) const;

 private:
  File(std::string path, int descriptor, uint64_t size);

  std::string path_;
  int descriptor_ = -1;
  uint64_t size_ = 0;
};

struct FileRange {
  uint64_t offset = 0;
  uint64_t size = 0;
};

// What `errno` says.
Error LastSystemError();

}  // namespace modellint
