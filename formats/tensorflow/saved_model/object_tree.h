#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "proto/object_graph.pb.h"

namespace modellint {

// How the root of a SavedModel first leads to each object: by the fewest children, or else as an optimizer's slot.
// Ids that lead nowhere are passed over. Fingerprints and baselines hold all three spellings of an object's name.
class ObjectTree {
 public:
  explicit ObjectTree(const tensorflow::SavedObjectGraph& objects);

  bool IsId(int id) const { return id >= 0 && id < objects_.nodes_size(); }
  // The ids that the root leads to, the nearest first and the slots last.
  const std::vector<int>& reached() const { return reached_; }
  // Whether children alone lead to the object.
  bool HasPythonPath(int id) const { return IsReached(id) && steps_[id].slot_of < 0; }

  // "layer/kernel", as in a checkpoint key, for a reached object. Only the end of a very long path is given.
  std::string KeyPathOf(int id) const;
  // "root.layer.kernel", as Python code would write it, or "unnamed".
  std::string PythonPathOf(int id) const;
  // "kernel": the first name that any object holds it under, reached or not. Empty if there is none.
  std::string_view LocalNameOf(int id);

 private:
  struct Step {
    const std::string* name = nullptr;
    int parent = -1;
    int slot_of = -1;
  };

  bool IsReached(int id) const { return IsId(id) && (id == 0 || steps_[id].name != nullptr); }
  void Reach(int id, const Step& step);
  std::string ChildKeyPathOf(int id) const;

  const tensorflow::SavedObjectGraph& objects_;
  std::vector<Step> steps_;
  std::vector<int> reached_;
  std::vector<std::string_view> local_names_;  // Empty until one is asked for.
};

}  // namespace modellint
