#include "model/comparison.h"

#include <map>
#include <set>

#include "formats/tensorflow/checkpoint/checkpoint.h"

namespace modellint {
namespace {

std::optional<FileFault> WhyNotListed(const Checkpoint& checkpoint) {
  for (const FileFault& found : checkpoint.file_faults()) {
    if (checkpoint.is_v1() || found.fault.place.file.ends_with(".index")) return found;
  }
  for (const CheckpointFault& found : checkpoint.faults()) {
    const bool lacks_table =
        found.kind == CheckpointFault::Kind::kMissingFile && (checkpoint.is_v1() || checkpoint.tensors().empty());
    if (lacks_table || found.kind == CheckpointFault::Kind::kCorruptTable ||
        found.kind == CheckpointFault::Kind::kBadEntry) {
      return FileFault{.fault = found.fault};
    }
  }
  return std::nullopt;
}

}  // namespace

bool IsComparable(ModelKind kind) {
  return kind == ModelKind::kSavedModel || kind == ModelKind::kCheckpoint || kind == ModelKind::kMetaGraph;
}

std::optional<FileFault> WhyNotComparable(const Model& model) {
  if (model.kind() == ModelKind::kCheckpoint) return WhyNotListed(Checkpoint::Of(model));
  if (model.document() != nullptr || model.file_fault()) return model.file_fault();
  return FileFault{.fault = {InFile(model.source().file), "saved_model.pb", "it has no 'saved_model.pb'"}};
}

std::vector<MetaGraphPair> MetaGraphPair::AllIn(const Model& model) {
  std::vector<MetaGraphPair> pairs;
  if (model.previous() == nullptr || model.kind() == ModelKind::kCheckpoint || WhyNotComparable(model)) return pairs;
  // As for a loader, the first meta graph with a tag set is the one that counts.
  std::map<std::vector<std::string_view>, const Program*> current;
  for (const Program& program : Program::AllIn(model)) {
    if (program.meta_graph() != nullptr) current.emplace(TagsOf(*program.meta_graph()), &program);
  }
  std::set<std::vector<std::string_view>> seen;
  for (const Program& before : Program::AllIn(*model.previous())) {
    if (before.meta_graph() == nullptr || !seen.insert(TagsOf(*before.meta_graph())).second) continue;
    const auto after = current.find(TagsOf(*before.meta_graph()));
    pairs.push_back({model, before, after != current.end() ? after->second : nullptr});
  }
  return pairs;
}

std::vector<SignaturePair> SignaturePair::AllIn(const Model& model) {
  std::vector<SignaturePair> pairs;
  for (const MetaGraphPair& meta_graphs : MetaGraphPair::AllIn(model)) {
    if (meta_graphs.after == nullptr) continue;
    std::map<std::string_view, const tensorflow::SignatureDef*> current;
    for (const Signature& signature : Signature::AllIn(*meta_graphs.after)) current[signature.name] = &signature.def;
    for (const Signature& before : Signature::AllIn(meta_graphs.before)) {
      pairs.push_back({*meta_graphs.after, before.name, before.def, current[before.name]});
    }
  }
  return pairs;
}

}  // namespace modellint
