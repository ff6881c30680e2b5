#pragma once

#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/restore/object_match.h"
#include "formats/tensorflow/restore/restore_source.h"

namespace modellint {

// Pairs the variables of an object-based SavedModel, by their ids, with the tensors of a sound source.
class VariablePairs {
 public:
  VariablePairs(const Program& program, const RestoreSource& source);

  const ObjectMatch& match() const { return match_; }
  // Null if the source lacks it.
  const StoredTensor* StoredFor(int id) const;
  bool MayDiffer(int id) const;
  // A variable's class or a registered saver can store it in a way of its own.
  bool IsStoredOtherwise(int id) const;
  // The key to look for under other names, if it is missing.
  std::string WantedKeyOf(int id) const;

 private:
  const tensorflow::SavedObjectGraph& saved_;
  const RestoreSource& source_;
  ObjectMatch match_;
};

}  // namespace modellint
