#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/saved_model/object_tree.h"
#include "model/model.h"
#include "proto/object_graph.pb.h"

namespace modellint {

// The object graph that tf.saved_model.load revives. Ids and names that lead nowhere give null: model/object-graph
// reports those.
class RevivedGraph {
 public:
  explicit RevivedGraph(const Model& model);

  const Model& model() const { return program_->model(); }
  const Program& program() const { return *program_; }
  const tensorflow::SavedObjectGraph& def() const { return program_->meta_graph()->object_graph_def(); }

  int size() const { return def().nodes_size(); }
  const tensorflow::SavedObject* Object(int64_t id) const;
  const tensorflow::SavedConcreteFunction* Trace(std::string_view name) const;
  // What Python code would write to reach the object, such as "root.layer.kernel"; "unnamed" if nothing leads to it.
  std::string PathOf(int id) const { return tree_->PythonPathOf(id); }
  // For messages: "object 'root.layer'", or "object 7".
  std::string Describe(int id) const;

  // Empty unless the model is object-based.
  static std::span<const RevivedGraph> AllIn(const Model& model);

 private:
  const Program* program_ = nullptr;
  std::unordered_map<std::string_view, const tensorflow::SavedConcreteFunction*> traces_;
  std::optional<ObjectTree> tree_;  // Set with the program.
};

// The id of the last child of this name, which is the one that counts; -1 if there is none.
int ChildId(const tensorflow::SavedObject& object, std::string_view name);
// The traces of a function or a bare concrete function; none for other objects.
std::vector<std::string_view> TraceNamesOf(const tensorflow::SavedObject& object);
// With its article: "a variable", "an asset".
std::string_view KindPhrase(const tensorflow::SavedObject& object);

}  // namespace modellint
