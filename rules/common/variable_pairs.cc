#include "rules/common/variable_pairs.h"

#include <string>

namespace modellint {

VariablePairs::VariablePairs(const Program& program, const RestoreSource& source)
    : saved_(program.meta_graph()->object_graph_def()),
      source_(source),
      match_(saved_, source.checkpoint.object_graph() != nullptr
                         ? *source.checkpoint.object_graph()
                         : tensorflow::TrackableObjectGraph::default_instance()) {}

const StoredTensor* VariablePairs::StoredFor(int id) const {
  const std::string* matched_key = match_.StoredKeyOf(id);
  const StoredTensor* tensor = matched_key != nullptr ? source_.checkpoint.Find(*matched_key) : nullptr;
  if (source_.warm_start == nullptr) return tensor;
  const std::string key = match_.OwnKeyOf(id);
  const std::string renamed = source_.StoredKey(key);
  if (renamed != key || source_.crosses_formats) tensor = source_.checkpoint.Find(renamed);
  if (tensor != nullptr || !source_.crosses_formats) return tensor;
  return source_.checkpoint.Find(source_.StoredKey(saved_.nodes(id).variable().name()));
}

bool VariablePairs::MayDiffer(int id) const {
  return source_.warm_start != nullptr &&
         (source_.MayDiffer(match_.OwnKeyOf(id)) || source_.MayDiffer(match_.PathOf(id)));
}

bool VariablePairs::IsStoredOtherwise(int id) const {
  const ObjectMatch::StoredObject* counterpart = match_.CounterpartOf(id);
  return counterpart != nullptr && match_.StoredKeyOf(id) == nullptr &&
         (source_.warm_start == nullptr || counterpart->has_registered_saver() || !counterpart->attributes().empty());
}

std::string VariablePairs::WantedKeyOf(int id) const {
  return source_.crosses_formats ? match_.PathOf(id) : match_.OwnKeyOf(id);
}

}  // namespace modellint
