// Checks the input as each of a server's files: a config, a script that starts one, and Triton's config.
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/disk.h"
#include "engine/runner.h"
#include "formats/formats.h"
#include "fuzz/scratch.h"
#include "model/discovery.h"
#include "model/model.h"
#include "model/protobuf/protobuf_compat.h"
#include "rules/catalog.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace modellint;
  SilenceProtobufLog();
  const FuzzFolder folder;
  for (const char* name : {"models.config", "serve.sh", "ranker/config.pbtxt"})
    folder.Write(name, FuzzInput(data, size));
  folder.Write("ranker/1/model.savedmodel/saved_model.pbtxt", R"(meta_graphs {
    meta_info_def { tags: "serve" }
    signature_def { key: "serving_default" value {
      inputs { key: "features" value { name: "x:0" dtype: DT_FLOAT tensor_shape { dim { size: -1 } dim { size: 4 } } } }
      outputs { key: "scores" value { name: "y:0" dtype: DT_FLOAT tensor_shape { dim { size: -1 } } } } } } })");

  Settings settings = Settings::Defaults(Catalog());
  settings.model.model_roots = {{"/models", folder.path()}};
  settings.model.checked_folders = std::make_shared<const std::vector<std::string>>(1, Disk().RealPath(folder.path()));
  const Result<Discovery> found = Discover(Disk(), Formats(), std::vector{folder.path()});
  for (const ModelSource& source : found->models) {
    if (const auto model = source.is_folder ? nullptr : Model::Load(source, settings.model)) RunRules(*model, settings);
  }
  return 0;
}
