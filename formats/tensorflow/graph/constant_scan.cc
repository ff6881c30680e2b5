#include "formats/tensorflow/graph/constant_scan.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/file_window.h"
#include "base/parallel.h"
#include "formats/tensorflow/graph/constant.h"

namespace modellint {
namespace {

// One part of a constant whose content is still in the file.
struct ConstantScanTask {
  size_t entry = 0;
  DataType dtype = tensorflow::DT_INVALID;
  FileRange range{};
  ValueScan scan{};
  std::optional<Error> error{};
};

void RunConstantScan(const File& file, ConstantScanTask& task) {
  FileWindow window(file, task.range.offset + task.range.size);
  window.ForEachPart(task.range.offset, task.range.size,
                     [&](std::string_view part) { task.scan.Append(ScanValues(task.dtype, part)); });
  task.error = window.error();
}

bool IsNotable(const ValueScan& scan) { return scan.values > 1 && !scan.all_finite(); }

}  // namespace

ConstantScan::ConstantScan(const Model& model) {
  const Document* document = model.document();
  if (document == nullptr || !model.options().read_weights) return;
  std::vector<ConstantScanTask> tasks;
  for (const Node* node : Node::AllIn(model)) {
    const tensorflow::TensorProto* tensor = ConstantOf(node);
    if (tensor == nullptr || !CanBeNonFinite(tensor->dtype())) continue;
    const DataType dtype = tensor->dtype();
    const TensorContent content = document->ContentOf(*tensor);
    if (content.file == nullptr) {
      const ValueScan scan = content.size > 0 ? ScanValues(dtype, content.bytes) : ScanValueList(dtype, *tensor);
      if (IsNotable(scan)) entries_.push_back({node, tensor, scan});
      continue;
    }
    for (uint64_t skip = 0; skip < content.size; skip += kBytesPerTask) {
      tasks.push_back({entries_.size(), dtype, {content.offset + skip, std::min(kBytesPerTask, content.size - skip)}});
    }
    entries_.push_back({node, tensor, {}});
  }
  ParallelFor(tasks.size(), [&](size_t i) { RunConstantScan(document->file(), tasks[i]); });
  for (const ConstantScanTask& task : tasks) {
    if (task.error) file_fault_ = Unreadable(document->path(), *task.error);
    entries_[task.entry].scan.Append(task.scan);
  }
  std::erase_if(entries_, [](const Entry& entry) { return !IsNotable(entry.scan); });
}

}  // namespace modellint
