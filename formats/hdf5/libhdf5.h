#pragma once

// Later releases keep this interface beside their own.
#define H5_USE_110_API
#include <string>

#include <hdf5.h>

#include "base/file.h"
#include "formats/hdf5/child_messages.h"

// Only for the child process: the program itself never calls libhdf5.
namespace modellint {

// Releases one of libhdf5's identifiers.
class Hdf5Id {
 public:
  explicit Hdf5Id(hid_t id) : id_(id) {}
  Hdf5Id(const Hdf5Id&) = delete;
  Hdf5Id& operator=(const Hdf5Id&) = delete;
  ~Hdf5Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  bool ok() const { return id_ >= 0; }
  hid_t operator*() const { return id_; }

 private:
  hid_t id_;
};

// Opens the file, once in a process, with plugins off and through a driver that can open no other. Reads past
// `readable_bytes` fail. Negative if it cannot be opened.
hid_t OpenWithLibhdf5(const File& file, uint64_t readable_bytes);

// Why a call on that file has failed, at the object with this path. The path is empty if the file did not open.
Hdf5Failure LastHdf5Failure(const std::string& path);

}  // namespace modellint
