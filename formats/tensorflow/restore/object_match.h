#pragma once

#include <string>
#include <vector>

#include "formats/tensorflow/saved_model/object_tree.h"
#include "proto/checkpoint.pb.h"
#include "proto/object_graph.pb.h"

namespace modellint {

// Pairs the objects of a SavedModel with those of a checkpoint as a restore does: from the roots, by the names of
// children and slots. Ids that lead nowhere in the SavedModel are passed over.
class ObjectMatch {
 public:
  using StoredObject = tensorflow::TrackableObjectGraph::TrackableObject;

  // `stored` must be sound.
  ObjectMatch(const tensorflow::SavedObjectGraph& saved, const tensorflow::TrackableObjectGraph& stored);

  // The ids of the variables that the root leads to, the nearest first.
  const std::vector<int>& variables() const { return variables_; }
  // Those of the other objects that save something, such as mutable tables.
  const std::vector<int>& other_stateful() const { return other_stateful_; }
  // Null if the checkpoint has no such object.
  const StoredObject* CounterpartOf(int id) const;
  // The key of the counterpart's value, or null.
  const std::string* StoredKeyOf(int id) const;

  // "layer/kernel", spelled as in a checkpoint key.
  std::string PathOf(int id) const { return tree_.KeyPathOf(id); }
  // The key under which the SavedModel itself stores a variable.
  std::string OwnKeyOf(int id) const { return PathOf(id) + "/.ATTRIBUTES/VARIABLE_VALUE"; }

 private:
  void FindStateful();
  std::vector<int> MatchChildren();
  void MatchSlots(const std::vector<int>& matched);

  const tensorflow::SavedObjectGraph& saved_;
  const tensorflow::TrackableObjectGraph& stored_;
  ObjectTree tree_;
  std::vector<int> counterparts_;  // -1 for none.
  std::vector<int> variables_;
  std::vector<int> other_stateful_;
};

}  // namespace modellint
