#include <cstddef>
#include <cstdint>

#include "base/disk.h"
#include "formats/tensorflow/saved_model/tfrecord.h"
#include "formats/tensorflow/served/warmup.h"
#include "scratch.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const modellint::FuzzFolder folder;
  const auto file = modellint::Disk().Open(folder.Write("records", modellint::FuzzInput(data, size)));
  if (file) static_cast<void>(modellint::ListRecords(*file, 1000));
  // Past the checksums, which a fuzzer would not get right.
  modellint::WarmupCheck(nullptr).ProblemOf(modellint::FuzzInput(data, size));
  return 0;
}
