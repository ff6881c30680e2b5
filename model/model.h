#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <typeindex>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "model/discovery.h"
#include "model/file_fault.h"
#include "model/model_options.h"
#include "model/protobuf/document.h"

namespace modellint {

class OpRegistry;

// The unit of work. One thread uses it at a time, so whatever is derived from it is built lazily and without locks.
class Model {
 public:
  // Parses the model's protobuf file, if it has one; all else is read on demand. Null if the files turn out to be no
  // model. A model that cannot be read is still a model, with a `file_fault`.
  static std::unique_ptr<Model> Load(const ModelSource& source, ModelOptions options = {});

  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  ~Model();

  ModelKind kind() const { return source_.kind; }
  const std::string& path() const { return source_.path; }
  const ModelSource& source() const { return source_; }
  const ModelOptions& options() const { return options_; }
  // The target release, or else the newest.
  const OpRegistry& ops() const;

  // saved_model.pb, the .meta, the state file, the graph or the bare message. Null if there is none or it is faulty.
  const Document* document() const { return document_.get(); }
  const std::optional<FileFault>& file_fault() const { return file_fault_; }
  // The document's root if it is a `T`, or null.
  template <typename T>
  const T* As() const {
    return document_ ? document_->As<T>() : nullptr;
  }

  // An analysis of this model, made once by `T(const Model&)`.
  template <typename T>
  const T& Derived() const {
    if (const auto found = derived_index_.find(typeid(T)); found != derived_index_.end()) {
      return *static_cast<const T*>(found->second);
    }
    auto made = std::make_shared<const T>(*this);
    derived_index_.emplace(typeid(T), made.get());
    derived_.push_back(made);
    return *made;
  }

  // Whether an earlier rule reported an error At() this very message. What is broken counts as unknown to later rules,
  // so that one fault gives one diagnostic. rules/catalog.cc has the order.
  bool IsBroken(const google::protobuf::Message& message) const { return broken_.contains(&message); }
  // Whether an earlier rule reported an error At() any message.
  bool HasBrokenParts() const { return !broken_.empty(); }
  void MarkBroken(const google::protobuf::Message& message) { broken_.insert(&message); }

  // When two models are compared, the older one.
  const Model* previous() const { return previous_; }
  void set_previous(const Model* previous) { previous_ = previous; }

  static std::array<const Model*, 1> AllIn(const Model& model) { return {&model}; }

 private:
  Model(ModelSource source, ModelOptions options);

  ModelSource source_;
  ModelOptions options_;
  std::unique_ptr<Document> document_;
  std::optional<FileFault> file_fault_;
  const Model* previous_ = nullptr;
  std::unordered_set<const google::protobuf::Message*> broken_;
  mutable std::unordered_map<std::type_index, const void*> derived_index_;
  mutable std::vector<std::shared_ptr<const void>> derived_;  // A later one may refer to an earlier one.
};

}  // namespace modellint
