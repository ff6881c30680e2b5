#include "formats/tensorflow/shapes/import_pass.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "formats/tensorflow/graph/attr_place.h"
#include "formats/tensorflow/shapes/frame.h"
#include "formats/tensorflow/shapes/recorded_shapes.h"

namespace modellint::shapes {
namespace {

const tensorflow::TensorShapeProto* FirstMalformed(const tensorflow::AttrValue& attr) {
  if (attr.has_shape()) return MalformationOf(attr.shape()).empty() ? nullptr : &attr.shape();
  if (!attr.has_list()) return nullptr;
  for (const tensorflow::TensorShapeProto& shape : attr.list().shape()) {
    if (!MalformationOf(shape).empty()) return &shape;
  }
  return nullptr;
}

class Importer {
 public:
  Importer(const Plan& plan, Pool& pool, Interpreter* calls)
      : graph_(*plan.graph),
        pool_(pool),
        calls_(calls),

        // The loaders of sessions leave a function alone until it runs.
        is_imported_(!graph_.is_function() || graph_.program().is_object_based()),
        frame_(plan, plan.has_plain_arguments ? ReadArguments() : std::vector<Fact>()) {}

  std::vector<ShapeConflict> Run() && {
    for (const Node* node : frame_.plan().order) {
      if (frame_.Load(*node) && HasWellFormedAttrs(*node)) Infer(*node);
    }
    if (!graph_.is_function() && conflicts_.empty()) Add(SignatureConflict(frame_, pool_));
    return std::move(conflicts_);
  }

 private:
  void Add(std::optional<ShapeConflict> conflict, bool is_checked = true) {
    if (!conflict) return;
    conflict->refused = is_imported_ && is_checked;
    conflicts_.push_back(std::move(*conflict));
  }

  void CheckWellFormed(const ArgumentRecord& record, const tensorflow::TensorShapeProto* shape, bool is_checked) {
    if (shape == nullptr || MalformationOf(*shape).empty()) return;
    const std::string& name = record.arg->name();
    Add(Malformation(*shape, At(*shape), fmt::format("{}:{}", graph_.name(), name),
                     fmt::format("argument '{}' of {}", name, graph_.Describe())),
        is_checked);
  }

  const Dims* Intern(const tensorflow::TensorShapeProto* shape) {
    return shape != nullptr ? pool_.Intern(*shape) : nullptr;
  }

  Fact ReadArgument(const ArgumentRecord& record) {
    CheckWellFormed(record, record.own, true);
    CheckWellFormed(record, record.listed, record.own == nullptr);
    CheckWellFormed(record, record.variable, false);
    const Dims* dims = Intern(record.shape());
    if (record.own == nullptr && record.own_attr != nullptr && record.own_attr->has_list()) {
      Add(ArgumentConflict(graph_, record, *record.own_attr, "has an '_output_shapes' attr that lists no shape"));
    } else if (record.arg->handle_data_size() > 0 && dims != nullptr && !dims->empty()) {
      Add(ArgumentConflict(graph_, record, *record.shape(),
                           fmt::format("is a handle, of shape [], but is recorded with shape {}", ShapeText(dims))));
      return {};
    } else if (!Compatible(dims, Intern(record.listed))) {
      Add(ArgumentConflict(graph_, record, *record.listed,
                           fmt::format("has shape {} in '_input_shapes', but {} in its own attrs",
                                       ShapeText(Intern(record.listed)), ShapeText(dims))),
          false);
    }
    return {.dims = dims};
  }

  std::vector<Fact> ReadArguments() {
    std::vector<Fact> arguments;

    for (const ArgumentRecord& record : ArgumentRecordsOf(graph_)) arguments.push_back(ReadArgument(record));
    return arguments;
  }

  // Other attrs are notes of optimizers, which do use sizes below -1 for their own ends.
  bool HasWellFormedAttrs(const Node& node) {
    for (const auto& entry : node.def().attr()) {
      const tensorflow::TensorShapeProto* shape = FirstMalformed(entry.value());
      if (shape == nullptr || (entry.key() != kOutputShapes && FindAttrDef(*node.op_def(), entry.key()) == nullptr))
        continue;
      Add(Malformation(*shape, AttrValuePlace(node, entry.key()), node.QualifiedName(),
                       fmt::format("attr '{}' of {}", entry.key(), node.Describe())));
      conflicts_.back().node = &node;
      return false;
    }
    return true;
  }

  std::optional<ShapeConflict> InferOutputs(const Node& node) {
    if (calls_ != nullptr) return calls_->Infer(frame_, node, false);
    const std::optional<Objection> objection = frame_.Apply(node, pool_, Stage::kImport, false);
    if (!objection) return std::nullopt;
    return ConflictOf(node, *objection, frame_.inputs());
  }

  std::optional<ShapeConflict> AdoptRecords(const Node& node) {
    const ShapeProtos& records = RecordsOf(node);
    const std::span<Fact> outputs = frame_.OutputsOf(node);
    for (size_t i = 0; i < std::min(outputs.size(), static_cast<size_t>(records.size())); ++i) {
      const Dims* recorded = pool_.Intern(records.Get(static_cast<int>(i)));
      if (!Compatible(recorded, outputs[i].dims)) return OutputConflict(node, i, recorded, outputs[i].dims);
      outputs[i].dims = pool_.Merge(outputs[i].dims, recorded);
    }
    return std::nullopt;
  }

  void Infer(const Node& node) {
    std::optional<ShapeConflict> conflict = InferOutputs(node);
    if (!conflict) conflict = AdoptRecords(node);
    if (!conflict) return;
    frame_.Forget(node);
    if (frame_.Blame(node, *conflict)) Add(std::move(conflict));
  }

  const Graph& graph_;
  Pool& pool_;
  Interpreter* calls_;
  bool is_imported_;
  std::vector<ShapeConflict> conflicts_;
  Frame frame_;  // Last, as reading its arguments uses the others.
};

}  // namespace

std::vector<ShapeConflict> ImportGraph(const Plan& plan, Pool& pool, Interpreter* calls) {
  const Graph& graph = *plan.graph;
  if (graph.is_function() && graph.program().model().IsBroken(*graph.function())) return {};
  return Importer(plan, pool, calls).Run();
}

}  // namespace modellint::shapes
