#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"

// Errors of this header give the cause alone ("permission denied"); the caller names the file.
namespace modellint {

// The path that stands for standard input.
inline constexpr std::string_view kStandardInput = "-";

struct FileRange {
  uint64_t offset = 0;
  uint64_t size = 0;
};

class UnpackAllowance;

// What a File reads from. Safe to use from any thread.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Fills `buffer` or fails.
  virtual Status ReadAt(uint64_t offset, std::span<char> buffer) const = 0;
  // Whether the bytes before `end` can be read without unpacking anything, and so without a lock.
  virtual bool IsReady(uint64_t /*end*/) const { return true; }
  // For unpacked bytes: what is left for the archives among them.
  virtual std::shared_ptr<UnpackAllowance> allowance() const { return nullptr; }
};

// A regular file or a member of an archive, open for reading from any number of threads; a Tree opens one. It is never
// mapped: a mapped file that shrinks kills the process.
class File {
 public:
  // Takes over the descriptor. `path` is what messages call the file.
  static Result<File> Adopt(std::string path, int descriptor);
  File(std::string path, std::shared_ptr<const ByteSource> source, FileRange range);

  // A range of this file, which must lie within it, as a file of its own. It may outlive this one.
  File Part(std::string path, FileRange range) const;

  const std::string& path() const { return path_; }
  uint64_t size() const { return size_; }

  // Fills `buffer` or fails.
  Status ReadAt(uint64_t offset, std::span<char> buffer) const;
  // Up to `count` bytes: fewer only where `size()` comes first.
  Result<std::string> Read(uint64_t offset, uint64_t count) const;
  // Fails on a file of more than `max_bytes`.
  Result<std::string> ReadAll(uint64_t max_bytes) const;
  // See ByteSource. Reading a byte makes it, and all before it, ready.
  bool IsReady(uint64_t end) const { return source_->IsReady(start_ + end); }
  std::shared_ptr<UnpackAllowance> allowance() const { return source_->allowance(); }

 private:
  std::string path_;
  std::shared_ptr<const ByteSource> source_;
  uint64_t start_ = 0;
  uint64_t size_ = 0;
};

// What `errno` says.
Error LastSystemError();

}  // namespace modellint
