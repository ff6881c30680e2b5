#include "model/model.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "base/path.h"
#include "model/content_scan.h"
#include "model/format.h"
#include "model/graph_summary.h"

namespace modellint {
namespace {

struct ScannedTensors {
  explicit ScannedTensors(const Model& model) {
    if (model.options().depth < ReadDepth::kValues) return;
    // Two visits, so that nothing but a range is held for each of many healthy tensors.
    std::vector<ContentScan> scans;
    model.ForEachTensor(TensorChoice::kAll, [&](const TensorEntry& tensor) {
      scans.push_back({tensor.dtype, CanBeNonFinite(tensor.dtype) ? tensor.content : TensorContent()});
    });
    fault = ScanContents(scans);
    if (std::ranges::all_of(scans, &ValueScan::all_finite, &ContentScan::result)) return;
    auto scan = scans.begin();
    model.ForEachTensor(TensorChoice::kAll, [&](const TensorEntry& tensor) {
      const ValueScan& result = (scan++)->result;
      if (result.all_finite()) return;
      non_finite.push_back(
          {tensor.place, tensor.name,
           fmt::format("{} ({} {})", tensor.description, TypeName(tensor.dtype), tensor.shape.ToString()), tensor.shape,
           result});
    });
  }

  std::vector<NonFiniteTensor> non_finite;
  std::optional<FileFault> fault;
};

}  // namespace

struct Model::Summaries {
  explicit Summaries(const Model& model) : graphs(model.SummarizeGraphs()) {}
  std::vector<GraphSummary> graphs;
};

std::unique_ptr<Model> Model::Load(const ModelSource& source, const ModelOptions& options) {
  return source.format->load(source, options);
}

Model::Model(ModelSource source, ModelOptions options, DocumentOrFault document)
    : source_(std::move(source)), options_(std::move(options)) {
  if (document) {
    document_ = std::move(*document);
  } else {
    document_fault_ = document.error();
  }
}

Model::~Model() = default;

bool Model::IsOutside(const std::string& path) const {
  if (!options_.checked_folders || path == kStandardInput) return false;
  const std::string real = tree().RealPath(path);
  return std::ranges::none_of(*options_.checked_folders,
                              [&](const std::string& folder) { return IsWithin(real, folder); });
}

std::set<std::string> Model::Paths() const {
  const std::vector<std::string> others = OtherFiles();
  std::set<std::string> paths(others.begin(), others.end());
  paths.insert(source_.file);
  return paths;
}

Result<uint64_t> Model::FullSize() const {
  for (const FileFault& found : WhyIncomplete()) {
    if (found.kind != FileFault::Kind::kLfsPointer) return Error{found.fault.message};
  }
  uint64_t total = 0;
  for (const std::string& path : Paths()) {
    const Result<File> file = tree().Open(path);
    if (!file) return Error{Unreadable(path, file.error()).fault.message};
    total += SizeBehindLfsPointer(*file).value_or(file->size());
  }
  return total;
}

std::vector<ModelFile> Model::Files() const {
  std::vector<ModelFile> files;
  for (const std::string& path : Paths()) {
    if (const Result<File> file = tree().Open(path)) files.push_back({path, file->size()});
  }
  return files;
}

std::optional<FileFault> Model::WhyNotComparable() const {
  if (!tree().Exists(source_.file)) return MakeFileFault(FileFault::Kind::kMissing, source_.file, "is missing");
  std::vector<FileFault> faults = WhyIncomplete();
  return faults.empty() ? std::nullopt : std::optional(std::move(faults.front()));
}

const std::vector<GraphSummary>& Model::Graphs() const { return Derived<Summaries>().graphs; }

std::vector<GraphSummary> Model::SummarizeGraphs() const { return {}; }

std::vector<NonFiniteTensor> Model::NonFiniteTensors() const { return Derived<ScannedTensors>().non_finite; }

std::optional<FileFault> Model::WhyNotScanned() const { return Derived<ScannedTensors>().fault; }

uint64_t TotalBytes(std::span<const ModelFile> files) {
  uint64_t total = 0;
  for (const ModelFile& file : files) total += file.bytes;
  return total;
}

}  // namespace modellint
