#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "base/result.h"
#include "formats/tflite/tflite_model.h"
#include "model/model.h"

namespace modellint {

// Loads the files that converter flags are tied to, each once, and owns them. An error is a predicate: "does not
// exist".
class LinkedFiles {
 public:
  explicit LinkedFiles(const Tree& tree) : tree_(tree) {}

  // A file that holds a graph, or a SavedModel's folder.
  Result<const Model*> Source(const std::string& path);
  Result<const TfliteModel*> Converted(const std::string& path);

  bool HasSource(const std::string& path) const { return sources_.contains(path); }
  // In all the sources that it holds.
  size_t node_count() const { return node_count_; }

 private:
  const Tree& tree_;
  std::map<std::string, Result<std::unique_ptr<Model>>, std::less<>> sources_;
  std::map<std::string, TfliteReading, std::less<>> converted_;
  size_t node_count_ = 0;
};

// The folder's saved_model.pb or saved_model.pbtxt; empty if it has neither.
std::string SavedModelFileIn(const Tree& tree, const std::string& folder);

}  // namespace modellint
