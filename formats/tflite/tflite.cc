#include "formats/tflite/tflite.h"

#include <memory>
#include <optional>
#include <vector>

#include "base/path.h"
#include "formats/tflite/runtimes/stored_values.h"
#include "formats/tflite/tflite_model.h"
#include "formats/tflite/tflite_served.h"
#include "formats/tflite/tflite_signs.h"
#include "formats/tflite/tflite_summary.h"

namespace modellint {
namespace {

class TfliteFileModel final : public Model {
 public:
  TfliteFileModel(const ModelSource& source, const ModelOptions& options) : Model(source, options) {}

  std::vector<FileFault> FileFaults() const override {
    const std::optional<FileFault>& fault = Derived<TfliteReading>().file_fault;
    return fault ? std::vector{*fault} : std::vector<FileFault>();
  }

  std::vector<FileFault> WhyIncomplete() const override {
    std::vector<FileFault> faults = FileFaults();
    for (const Fault& fault : Derived<TfliteReading>().malformations) faults.push_back({.fault = fault});
    return faults;
  }

  void ForEachTensor(TensorChoice /*choice*/, const TensorVisitor& visit) const override {
    if (const TfliteModel* model = TfliteOf(*this)) ListTfliteTensors(*model, visit);
  }

  std::vector<NonFiniteTensor> NonFiniteTensors() const override { return Derived<TfliteValueScan>().non_finite; }
  std::optional<FileFault> WhyNotScanned() const override { return Derived<TfliteValueScan>().fault; }

  ServedParts TraceSignatures() const override {
    const TfliteModel* model = TfliteOf(*this);
    return model != nullptr ? TraceTfliteSignatures(*model, Graphs().front()) : ServedParts();
  }

 private:
  std::vector<GraphSummary> SummarizeGraphs() const override {
    const TfliteModel* model = TfliteOf(*this);
    return model != nullptr ? std::vector{SummarizeTflite(*model)} : std::vector<GraphSummary>();
  }
};

std::optional<Claim> ClaimTfliteFile(const Folder& folder, const FolderEntry& entry, Mention mention) {
  if (!MayBeFile(entry.type)) return std::nullopt;
  if (!IsMeantAsTflite(folder.tree(), folder.PathOf(entry.name), mention)) {
    return ExtensionOf(entry.name) == ".tflite" ? std::optional(Claim{.is_lookalike = true}) : std::nullopt;
  }
  ModelSource source = folder.FileModel(kTfliteKind, entry.name);
  source.promises.signatures = true;
  return Claim{{source}};
}

std::unique_ptr<Model> LoadTfliteModel(const ModelSource& source, const ModelOptions& options) {
  return std::make_unique<TfliteFileModel>(source, options);
}

}  // namespace

const Format kTfliteFormat = {.claim = ClaimTfliteFile, .load = LoadTfliteModel};

}  // namespace modellint
