// Takes the input for an HDF5 file, and for the answer of the child process that reads one. libhdf5's own crashes stay
// in the child.
#include <vector>

#include "base/disk.h"
#include "base/parallel.h"
#include "formats/hdf5/child_messages.h"
#include "formats/hdf5/hdf5_file.h"
#include "model/content_scan.h"
#include "scratch.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace modellint;
  static const FuzzFolder folder;
  SetJobs(1);
  DecodeHdf5Report(FuzzInput(data, size));
  const auto read = Hdf5File::Read(*Disk().Open(folder.Write("model.h5", FuzzInput(data, size))));
  if (!read || (*read)->UnpackValues()) return 0;
  std::vector<ContentScan> scans;
  for (const Hdf5Node& node : (*read)->nodes()) {
    (*read)->Find(node.path);
    if (CanBeNonFinite(node.dtype)) scans.push_back({node.dtype, node.content});
  }
  ScanContents(scans);
  return 0;
}
