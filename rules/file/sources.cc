#include "rules/file/sources.h"

#include "formats/converter/load_requests.h"
#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/saved_model/assets.h"
#include "formats/tflite/tflite_model.h"

namespace modellint {
namespace {

std::vector<FileFault> DocumentFileFaults(const Model& model) {
  const std::optional<FileFault>& fault = model.file_fault();
  if (!fault) return {};
  // checkpoint/state-broken says more about these.
  const bool is_bad_state = model.kind() == ModelKind::kCheckpointState &&
                            (fault->kind == FileFault::Kind::kUnparseable || fault->kind == FileFault::Kind::kEmpty);
  return is_bad_state ? std::vector<FileFault>() : std::vector{*fault};
}

}  // namespace

FileFaults::FileFaults(const Model& model) {
  const auto add = [&](const std::vector<FileFault>& faults) { all.insert(all.end(), faults.begin(), faults.end()); };
  add(DocumentFileFaults(model));
  // Saying that a file is of the wrong kind altogether is enough.
  if (!all.empty() && all.front().kind == FileFault::Kind::kWrongMessage) return;
  add(AssetFileFaults(model));
  add(ConverterCommandFileFaults(model));
  add(TfliteFileFaults(model));
  add(CheckpointFileFaults(model));
}

}  // namespace modellint
