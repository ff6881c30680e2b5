#include "formats/converter/linked_files.h"

#include <array>
#include <string_view>

#include "base/file.h"
#include "base/path.h"
#include "formats/tensorflow/graph/program.h"
#include "model/discovery.h"

namespace modellint {
namespace {

Result<std::unique_ptr<Model>> LoadConverterSource(const std::string& path) {
  if (!Exists(path)) return Fail("does not exist");
  const std::string file = IsFolder(path) ? SavedModelFileIn(path) : path;
  if (file.empty()) return Fail("is a folder without a saved_model.pb or saved_model.pbtxt");
  const Result<Discovery> found = Discover(std::array{file});
  std::unique_ptr<Model> model = found && found->models.size() == 1 ? Model::Load(found->models[0]) : nullptr;
  // The converter does not go by a file's ending.
  if (model == nullptr) model = Model::Load({.path = file, .file = file, .type = tensorflow::GraphDef::descriptor()});
  if (model != nullptr && model->file_fault()) return Fail("cannot be read ({})", model->file_fault()->fault.message);
  if (model == nullptr || Program::AllIn(*model).empty() || Program::AllIn(*model).front().is_bare()) {
    return Fail("holds no graph");
  }
  return model;
}

}  // namespace

Result<const Model*> LinkedFiles::Source(const std::string& path) {
  auto found = sources_.find(path);
  if (found == sources_.end()) found = sources_.emplace(path, LoadConverterSource(path)).first;
  if (!found->second) return found->second.error();
  return static_cast<const Model*>(found->second->get());
}

Result<const TfliteModel*> LinkedFiles::Converted(const std::string& path) {
  if (!Exists(path)) return Fail("does not exist");
  const TfliteReading& reading = converted_.try_emplace(path, path).first->second;
  if (reading.model) return &*reading.model;
  return Fail("cannot be read ({})",
              (reading.file_fault ? reading.file_fault->fault : reading.malformations.front()).message);
}

std::string SavedModelFileIn(const std::string& folder) {
  for (const std::string_view name : {"saved_model.pb", "saved_model.pbtxt"}) {
    if (std::string file = JoinPath(folder, name); Exists(file)) return file;
  }
  return "";
}

}  // namespace modellint
