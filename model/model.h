#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/derived.h"
#include "base/tree.h"
#include "model/file_fault.h"
#include "model/model_options.h"
#include "model/model_source.h"
#include "model/protobuf/document.h"
#include "model/severity.h"
#include "model/tensor_entry.h"

namespace modellint {

struct GraphSummary;
struct ServedParts;

struct ModelFile {
  std::string path;
  uint64_t bytes = 0;
};

// A fault that a format's reader finds, and the rule that reports it.
struct RuleFault {
  std::string_view rule;
  Fault fault;
  Severity ceiling = Severity::kError;
};

// A message that a YAML rule looks at, valid during the visit.
struct VisitedMessage {
  const google::protobuf::Message& message;
  std::string_view name;  // What it goes by: its own name or key, or else that of what holds it.
  const std::function<Place()>& place;
};
using MessageVisitor = std::function<void(const VisitedMessage&)>;

// The unit of work; each format has a subclass. One thread uses it at a time, so whatever is derived from it is built
// lazily and without locks.
class Model {
 public:
  // By the source's format: see Format::load.
  static std::unique_ptr<Model> Load(const ModelSource& source, const ModelOptions& options = {});

  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  virtual ~Model();

  std::string_view kind() const { return source_.kind; }
  const std::string& path() const { return source_.path; }
  const Tree& tree() const { return *source_.tree; }
  const ModelSource& source() const { return source_; }
  const ModelOptions& options() const { return options_; }
  // Whether the file really lies outside all that the user asked to have checked. No text of it may reach a report.
  bool IsOutside(const std::string& path) const;

  // What the model holds, in terms that no format owns. The shared rules, `inspect` and `diff` use nothing else. All of
  // it is worked out on demand.

  // Those that can be read, sorted by path.
  std::vector<ModelFile> Files() const;
  // Their bytes, with a Git LFS pointer as what it stands for. Fails if a file is missing or cannot be read.
  Result<uint64_t> FullSize() const;
  // What the `file` rules report.
  virtual std::vector<FileFault> FileFaults() const { return {}; }
  // What its reader finds beyond that. It is reported under each rule that is on, beside what the rule itself finds, so
  // one rule can serve many formats.
  virtual std::vector<RuleFault> Faults() const { return {}; }
  // What keeps the lists of graphs and tensors from being whole.
  virtual std::vector<FileFault> WhyIncomplete() const { return FileFaults(); }
  // What keeps that which the model promises from being known. Of the kind kMissing if it is not in the tree.
  virtual std::optional<FileFault> WhyNotComparable() const;
  // Whether it is made to be called through signatures, which a policy can then pin.
  virtual bool TakesRequests() const { return source_.promises.signatures; }
  const std::vector<GraphSummary>& Graphs() const;
  virtual void ForEachTensor(TensorChoice /*choice*/, const TensorVisitor& /*visit*/) const {}
  // By default these two scan the content of each tensor. They give nothing below ReadDepth::kValues.
  virtual std::vector<NonFiniteTensor> NonFiniteTensors() const;
  virtual std::optional<FileFault> WhyNotScanned() const;
  // Each message of one type, for YAML rules.
  virtual void ForEachMessage(const google::protobuf::Descriptor& /*wanted*/, const MessageVisitor& /*visit*/) const {}
  // Whether its files are made of such messages at all.
  virtual bool HoldsMessages() const { return document_ != nullptr; }
  // For ServedParts::Of. By default all but training state, as in a model made of layers.
  virtual ServedParts TraceSignatures() const;
  // For a format that borrows another's messages: whether a built-in rule is true of its own loader too.
  virtual bool IsJudgedBy(std::string_view /*rule_id*/) const { return true; }

  // For a model that is checked in parts, to bound its memory: the next part, or null. It is judged by the built-in
  // rules that IsJudgedBy lets through, and its findings count as this model's.
  virtual std::unique_ptr<Model> NextPart() const { return nullptr; }

  // The model's protobuf file, in which places are looked up. Null if there is none, or if it has a fault.
  const Document* document() const { return document_.get(); }
  const std::optional<FileFault>& document_fault() const { return document_fault_; }
  // The document's root if it is a `T`, or null.
  template <typename T>
  const T* As() const {
    return document_ ? document_->As<T>() : nullptr;
  }

  // An analysis of this model, made once by `T(const Model&)`.
  template <typename T>
  const T& Derived() const {
    return derived_.Get<T>(*this);
  }

  // For one that was made while the model was loaded.
  template <typename T>
  void SetDerived(std::shared_ptr<const T> value) {
    derived_.Put(std::move(value));
  }

  // Whether an earlier rule reported an error At() this very message. What is broken counts as unknown to later rules,
  // so that one fault gives one diagnostic. rules/catalog.cc has the order. Only for TensorFlow's rules.
  bool IsBroken(const google::protobuf::Message& message) const { return broken_.contains(&message); }
  // Whether an earlier rule reported an error At() any message.
  bool HasBrokenParts() const { return !broken_.empty(); }
  void MarkBroken(const google::protobuf::Message& message) { broken_.insert(&message); }

  // When two models are compared, the older one.
  const Model* previous() const { return previous_; }
  void set_previous(const Model* previous) { previous_ = previous; }

  static std::array<const Model*, 1> AllIn(const Model& model) { return {&model}; }

 protected:
  Model(ModelSource source, ModelOptions options, DocumentOrFault document = {});

  // Those beside `source().file`, whether or not they can be read.
  virtual std::vector<std::string> OtherFiles() const { return {}; }
  virtual std::vector<GraphSummary> SummarizeGraphs() const;

 private:
  struct Summaries;

  std::set<std::string> Paths() const;

  ModelSource source_;
  ModelOptions options_;
  std::unique_ptr<Document> document_;
  std::optional<FileFault> document_fault_;
  const Model* previous_ = nullptr;
  std::unordered_set<const google::protobuf::Message*> broken_;
  mutable DerivedValues derived_;  // Last, since it refers to the rest.
};

uint64_t TotalBytes(std::span<const ModelFile> files);

}  // namespace modellint
