#include "formats/converter/linked_files.h"

#include <array>
#include <string_view>

#include "formats/formats.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/saved_model/layout.h"
#include "formats/tensorflow/tensorflow.h"
#include "model/discovery.h"

namespace modellint {
namespace {

Result<std::unique_ptr<Model>> LoadConverterSource(const Tree& tree, const std::string& path) {
  if (!tree.Exists(path)) return Fail("does not exist");
  const std::string file = tree.IsFolder(path) ? SavedModelFileIn(tree, path) : path;
  if (file.empty()) return Fail("is a folder without a saved_model.pb or saved_model.pbtxt");
  const Result<Discovery> found = Discover(tree, Formats(), std::array{file});
  std::unique_ptr<Model> model =
      found && found->models.size() == 1 ? Model::Load(found->models[0], {.depth = ReadDepth::kStructure}) : nullptr;
  // The converter does not go by a file's ending.
  if (model == nullptr) model = LoadMessageFile(tree, file, tensorflow::GraphDef::descriptor());
  if (model != nullptr && model->document_fault())
    return Fail("cannot be read ({})", model->document_fault()->fault.message);
  if (model == nullptr || Program::AllIn(*model).empty() || Program::AllIn(*model).front().is_bare()) {
    return Fail("holds no graph");
  }
  return model;
}

}  // namespace

Result<const Model*> LinkedFiles::Source(const std::string& path) {
  auto found = sources_.find(path);
  if (found == sources_.end()) {
    found = sources_.emplace(path, LoadConverterSource(tree_, path)).first;
    if (found->second) node_count_ += Node::AllIn(**found->second).size();
  }
  if (!found->second) return found->second.error();
  return static_cast<const Model*>(found->second->get());
}

Result<const TfliteModel*> LinkedFiles::Converted(const std::string& path) {
  if (!tree_.Exists(path)) return Fail("does not exist");
  const TfliteReading& reading = converted_.try_emplace(path, tree_, path).first->second;
  if (reading.model) return &*reading.model;
  return Fail("cannot be read ({})",
              (reading.file_fault ? reading.file_fault->fault : reading.malformations.front()).message);
}

std::string SavedModelFileIn(const Tree& tree, const std::string& folder) {
  const auto layout = SavedModelLayout::In(tree, folder);
  return layout && layout->HasLoadableGraph() ? layout->graph_file : "";
}

}  // namespace modellint
