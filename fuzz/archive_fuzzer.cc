// Opens the input as a zip or tar, and searches it with the archives inside.
#include <cstdlib>

#include "base/disk.h"
#include "base/parallel.h"
#include "formats/formats.h"
#include "model/discovery.h"
#include "model/model.h"
#include "model/protobuf/protobuf_compat.h"
#include "scratch.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace modellint;
  SilenceProtobufLog();
  SetJobs(1);
  const FuzzFolder folder;
  const std::string path = folder.Write("model.zip", FuzzInput(data, size));
  const Result<Discovery> found = Discover(Disk(), Formats(), {&path, 1});
  // A named archive is never passed over in silence.
  if (!found || (found->models.empty() && found->skipped == 0)) std::abort();
  for (const ModelSource& source : found->models) {
    const auto model = Model::Load(source, {.depth = ReadDepth::kPromises});
    if (!model) continue;
    model->FileFaults();
    for (const ModelFile& file : model->Files()) model->tree().HeadOf(file.path, uint64_t{1} << 20U);
  }
  return 0;
}
