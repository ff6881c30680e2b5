#include "formats/tensorflow/graph/constant_scan.h"

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "formats/tensorflow/graph/constant.h"
#include "formats/tensorflow/value_list.h"
#include "model/content_scan.h"

namespace modellint {
namespace {

bool IsNotable(const ValueScan& scan) { return scan.values > 1 && !scan.all_finite(); }

}  // namespace

ConstantScan::ConstantScan(const Model& model) {
  const Document* document = model.document();
  if (document == nullptr || model.options().depth < ReadDepth::kValues) return;
  std::vector<ContentScan> in_file;
  std::vector<size_t> their_entries;
  for (const Node* node : Node::AllIn(model)) {
    const tensorflow::TensorProto* tensor = ConstantOf(node);
    if (tensor == nullptr || !CanBeNonFinite(tensor->dtype())) continue;
    const DataType dtype = tensor->dtype();
    const TensorContent content = ContentOf(*document, *tensor);
    if (content.file == nullptr) {
      const ValueScan scan = content.size > 0 ? ScanValues(dtype, content.bytes) : ScanValueList(dtype, *tensor);
      if (IsNotable(scan)) entries_.push_back({node, tensor, scan});
      continue;
    }
    in_file.push_back({dtype, content});
    their_entries.push_back(entries_.size());
    entries_.push_back({node, tensor, {}});
  }
  file_fault_ = ScanContents(in_file);
  for (size_t i = 0; i < in_file.size(); ++i) entries_[their_entries[i]].scan = in_file[i].result;
  std::erase_if(entries_, [](const Entry& entry) { return !IsNotable(entry.scan); });
}

}  // namespace modellint
