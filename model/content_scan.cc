#include "model/content_scan.h"

#include <algorithm>
#include <vector>

#include "base/file_window.h"
#include "base/parallel.h"

namespace modellint {
namespace {

// One part of a tensor whose content is in a file.
struct ScanTask {
  ContentScan* whole = nullptr;
  FileRange range{};
  ValueScan result{};
  std::optional<Error> error{};
};

void RunScanTask(ScanTask& task) {
  FileWindow window(*task.whole->content.file, task.range.offset + task.range.size);
  window.ForEachPart(task.range.offset, task.range.size,
                     [&](std::string_view part) { task.result.Append(ScanValues(task.whole->dtype, part)); });
  task.error = window.error();
}

}  // namespace

std::optional<FileFault> ScanContents(std::span<ContentScan> scans) {
  std::vector<ScanTask> tasks;
  for (ContentScan& scan : scans) {
    const TensorContent& content = scan.content;
    if (content.file == nullptr) {
      scan.result = ScanValues(scan.dtype, content.bytes);
      continue;
    }
    for (uint64_t skip = 0; skip < content.size; skip += kBytesPerTask) {
      tasks.push_back({&scan, {content.offset + skip, std::min(kBytesPerTask, content.size - skip)}});
    }
  }
  ParallelFor(tasks.size(), [&](size_t i) { RunScanTask(tasks[i]); });

  std::optional<FileFault> fault;
  for (const ScanTask& task : tasks) {
    if (task.error) fault = Unreadable(task.whole->content.file->path(), *task.error);
    task.whole->result.Append(task.result);
  }
  return fault;
}

}  // namespace modellint
