#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace modellint {

// Errors give the cause alone; the caller names the file.

// A reader that has gone away, as `head` does, is no failure.
Status WriteAll(int descriptor, std::string_view content);
// A device, a pipe, or a name for an open descriptor, such as /dev/stdout.
bool IsStream(const std::string& path);
// Leaves the old file whole if anything fails. A stream is written to in place.
Status WriteFileAtomically(const std::string& path, std::string_view content);

// Keeps other runs from reading and rewriting the file at the same time, where the file system has locks.
class UpdateLock {
 public:
  explicit UpdateLock(const std::string& path);
  UpdateLock(const UpdateLock&) = delete;
  UpdateLock& operator=(const UpdateLock&) = delete;
  ~UpdateLock();

 private:
  int descriptor_;
};

}  // namespace modellint
