#include "formats/hdf5/libhdf5.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <span>

#if H5_VERSION_GE(1, 13, 0)
#include <H5FDdevelop.h>
#endif

namespace modellint {
namespace {

// All the state of the driver, which serves one file in the life of a process.
struct DrivenFile {
  H5FD_t handle{};
  const File* file = nullptr;
  uint64_t readable_bytes = 0;
  haddr_t allocated_end = 0;
  bool is_open = false;
  bool has_read_past_end = false;
  bool is_truncated = false;
  uint64_t promised_bytes = 0;
  std::optional<Error> error{};
};

DrivenFile& Driven() {
  static DrivenFile driven;
  return driven;
}

herr_t ReadDriven(H5FD_t* /*handle*/, H5FD_mem_t /*type*/, hid_t /*transfer*/, haddr_t offset, size_t size, void* out) {
  DrivenFile& driven = Driven();
  const std::span<char> buffer(static_cast<char*>(out), size);
  const size_t present =
      std::min<uint64_t>(size, driven.file->size() - std::min<uint64_t>(offset, driven.file->size()));
  if (present > 0 && offset + present > driven.readable_bytes) return -1;
  if (const Status read = driven.file->ReadAt(offset, buffer.first(present)); !read) {
    driven.error = read.error();
    return -1;
  }
  // As libhdf5's own driver does.
  std::ranges::fill(buffer.subspan(present), '\0');
  driven.has_read_past_end |= present < size;
  return 0;
}

hid_t RegisterDriver() {
  constexpr H5FD_mem_t kFreeLists[] = H5FD_FLMAP_DICHOTOMY;
  H5FD_class_t driver{};
#if H5_VERSION_GE(1, 13, 0)
  constexpr int kFirstPrivateDriver = 256;
  driver.version = H5FD_CLASS_VERSION;
  driver.value = kFirstPrivateDriver;
#endif
  driver.name = "modellint";
  driver.maxaddr = INT64_MAX;
  driver.fc_degree = H5F_CLOSE_WEAK;
  driver.open = [](const char*, unsigned, hid_t, haddr_t) {
    return std::exchange(Driven().is_open, true) ? nullptr : &Driven().handle;
  };
  driver.close = [](H5FD_t*) { return 0; };
  driver.get_eoa = [](const H5FD_t*, H5FD_mem_t) { return Driven().allocated_end; };
  driver.set_eoa = [](H5FD_t*, H5FD_mem_t, haddr_t end) {
    Driven().allocated_end = end;
    return 0;
  };
  driver.get_eof = [](const H5FD_t*, H5FD_mem_t) -> haddr_t { return Driven().file->size(); };
  driver.read = ReadDriven;
  driver.write = [](H5FD_t*, H5FD_mem_t, hid_t, haddr_t, size_t, const void*) { return -1; };
  std::ranges::copy(kFreeLists, driver.fl_map);
  return H5FDregister(&driver);
}

herr_t NoteTruncation(unsigned /*depth*/, const H5E_error2_t* error, void* /*data*/) {
  if (error->min_num != H5E_TRUNCATED) return 0;
  Driven().is_truncated = true;
  // The library gives the superblock's end address only in these words.
  constexpr std::string_view kLead = "stored_eof = ";
  if (const char* found = std::strstr(error->desc, kLead.data())) {
    Driven().promised_bytes = std::strtoull(found + kLead.size(), nullptr, 10);
  }
  return 0;
}

}  // namespace

hid_t OpenWithLibhdf5(const File& file, uint64_t readable_bytes) {
  DrivenFile& driven = Driven();
  driven.file = &file;
  driven.readable_bytes = readable_bytes;
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  H5PLset_loading_state(0);
  const Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS));
  if (H5Pset_driver(*access, RegisterDriver(), nullptr) < 0) {
    driven.error = Fail("the HDF5 library does not start");
    return -1;
  }
  const hid_t opened = H5Fopen("model", H5F_ACC_RDONLY, *access);
  if (opened < 0) {
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, NoteTruncation, nullptr);
    driven.is_truncated |= driven.has_read_past_end;
  }
  return opened;
}

Hdf5Failure LastHdf5Failure(const std::string& path) {
  const DrivenFile& driven = Driven();
  if (driven.error) return {Hdf5Failure::Kind::kUnreadable, driven.error->message};
  if (driven.is_truncated) return {Hdf5Failure::Kind::kTruncated, "", driven.promised_bytes};
  return {Hdf5Failure::Kind::kDamaged, path};
}

}  // namespace modellint
