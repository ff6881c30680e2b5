#include "formats/tensorflow/restore/variables.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>

#include "base/name_index.h"
#include "base/parallel.h"

namespace modellint {
namespace {

// The first two of kVariableCollections: a saver and an optimizer take each of their members for another variable.
constexpr size_t kCollectionsWithoutRepeats = 2;

struct ProgramVariables {
  std::deque<Variable> variables;
  std::vector<Fault> unparseable;
};

void AddSavedVariables(const tensorflow::SavedObjectGraph& graph, const Program* program, std::deque<Variable>& out) {
  for (const tensorflow::SavedObject& object : graph.nodes()) {
    if (object.has_variable()) out.push_back({.program = program, .saved = &object.variable(), .object = &object});
  }
}

class VariableCollector {
 public:
  VariableCollector(const Program& program, ProgramVariables& out) : program_(program), out_(out) {}

  void Collect(const tensorflow::MetaGraphDef& meta_graph) {
    ListValues(meta_graph);
    constexpr size_t kValuesPerTask = 1024;
    ParallelForRuns(distinct_.size(), kValuesPerTask, [this](size_t begin, size_t end) {
      for (Distinct& one : std::span(distinct_).subspan(begin, end - begin)) Parse(one);
    });
    by_name_ = NameIndex(distinct_.size());
    for (const Value& value : values_) AddValue(value);
    AddSavedVariables(meta_graph.object_graph_def(), &program_, out_.variables);
  }

 private:
  struct Value {
    size_t collection;
    const tensorflow::CollectionDef::BytesList* list;
    int index;
    size_t distinct;
  };
  // What the values with equal bytes share.
  struct Distinct {
    std::string_view bytes;
    Variable parsed{};  // Without `def` if the bytes do not parse.
    uint32_t name_hash = 0;
    bool is_added = false;
    Variable* variable = nullptr;
    Distinct* first_of_name = nullptr;
    size_t last_collection = kVariableCollections.size();  // Of the first of a name: where the name was last seen.
  };

  void ListValues(const tensorflow::MetaGraphDef& meta_graph) {
    for (size_t collection = 0; collection < kVariableCollections.size(); ++collection) {
      const auto* def = Lookup(meta_graph.collection_def(), kVariableCollections[collection]);
      for (int i = 0; def != nullptr && i < def->bytes_list().value_size(); ++i)
        values_.push_back({collection, &def->bytes_list(), i, 0});
    }
    NameIndex by_bytes(values_.size());
    distinct_.reserve(values_.size());
    const auto bytes_at = [&](size_t i) -> std::string_view { return values_[i].list->value(values_[i].index); };
    for (size_t i = 0; i < values_.size(); ++i) {
      const size_t first = by_bytes.Add(i, bytes_at);
      values_[i].distinct = first == i ? distinct_.size() : values_[first].distinct;
      if (first == i) distinct_.push_back({bytes_at(i)});
    }
  }

  void Parse(Distinct& one) const {
    const auto* def = static_cast<const tensorflow::VariableDef*>(
        program_.document().ParseOnArena(tensorflow::VariableDef::default_instance(), one.bytes));
    if (def == nullptr) return;
    one.name_hash = NameIndex::HashOf(def->variable_name());
    one.parsed = {.program = &program_,
                  .def = def,
                  .node = GraphElementNamed(program_.top(), def->variable_name()),
                  .initializer = GraphElementNamed(program_.top(), def->initializer_name()),
                  .snapshot = GraphElementNamed(program_.top(), def->snapshot_name())};
  }

  void AddValue(const Value& value) {
    Distinct& one = distinct_[value.distinct];
    if (!std::exchange(one.is_added, true)) AddVariable(value, one);
    if (one.variable == nullptr) return;
    one.variable->global = one.variable->global || value.collection == 0;
    if (one.first_of_name->last_collection == value.collection && value.collection < kCollectionsWithoutRepeats) {
      one.variable->listed_twice_in = kVariableCollections[value.collection];
    }
    one.first_of_name->last_collection = value.collection;
  }

  void AddVariable(const Value& value, Distinct& one) {
    const std::string_view collection = kVariableCollections[value.collection];
    Place place{.message = value.list, .steps = {{"value", value.index}}};
    if (one.parsed.def == nullptr) {
      out_.unparseable.push_back(
          {std::move(place), std::string(collection),
           fmt::format("value {} of the collection '{}' is no VariableDef", value.index, collection)});
      return;
    }
    program_.document().NoteEmbedded(*one.parsed.def, std::move(place));
    const auto name_at = [&](size_t i) -> std::string_view { return distinct_[i].parsed.def->variable_name(); };
    one.first_of_name = &distinct_[by_name_.Add(value.distinct, one.name_hash, name_at)];
    Variable* first = one.first_of_name->variable;
    // Equal messages can differ in their bytes.
    if (first != nullptr && first->def->SerializeAsString() == one.parsed.def->SerializeAsString()) {
      one.variable = first;
      return;
    }
    one.variable = &out_.variables.emplace_back(one.parsed);
    one.variable->collection = collection;
    one.variable->conflicts_with = first;
  }

  const Program& program_;
  ProgramVariables& out_;
  std::vector<Value> values_;
  std::vector<Distinct> distinct_;
  NameIndex by_name_;
};

struct ModelVariables {
  explicit ModelVariables(const Model& model) {
    for (const Program& program : Program::AllIn(model)) {
      ProgramVariables& variables = by_program[&program];
      if (program.meta_graph() != nullptr) VariableCollector(program, variables).Collect(*program.meta_graph());
    }
    if (const auto* def = model.As<tensorflow::VariableDef>()) bare.push_back({.def = def});
    if (const auto* saved = model.As<tensorflow::SavedVariable>()) bare.push_back({.saved = saved});
    if (const auto* graph = model.As<tensorflow::SavedObjectGraph>()) AddSavedVariables(*graph, nullptr, bare);
  }

  std::unordered_map<const Program*, ProgramVariables> by_program;
  std::deque<Variable> bare;
};

}  // namespace

const Node* GraphElementNamed(const Graph& graph, std::string_view name) {
  const Source source = graph.Resolve(name);
  return !source.control && (source.resolved() || !source.has_index) ? source.node : nullptr;
}

bool IsVariableNode(const Node& node) {
  return node.op() == "VarHandleOp" || node.op() == "VariableV2" || node.op() == "Variable";
}

bool IsAssignNode(const Node& node) { return node.op() == "AssignVariableOp" || node.op() == "Assign"; }

Shape ShapeOfVariableNode(const Node& node) {
  const Shape shape = node.ShapeAttr("shape");
  // The oldest variable op has no way to say "unknown" but the shape of a scalar.
  return node.op() == "Variable" && shape.IsScalar() ? Shape() : shape;
}

const Node* VariableBehind(const Node* node) {
  // Real chains have a few links. The bound ends a cycle, and keeps many walks down one long chain linear.
  constexpr int kMostLinks = 256;
  for (int link = 0; link < kMostLinks && node != nullptr; ++link) {
    if (IsVariableNode(*node)) return node;
    node = node->op() == "Identity" || node->op() == "ReadVariableOp" ? node->InputNode(0) : nullptr;
  }
  return nullptr;
}

std::string_view Variable::name() const {
  std::string_view name = def != nullptr ? def->variable_name() : saved->name();
  if (name.ends_with(":0")) name.remove_suffix(2);
  return name;
}

DataType Variable::dtype() const {
  if (saved != nullptr) return saved->dtype();
  return node != nullptr && IsVariableNode(*node) ? BaseType(node->TypeAttr("dtype")) : tensorflow::DT_INVALID;
}

Shape Variable::shape() const {
  if (saved != nullptr) return Shape(saved->shape());
  return node != nullptr && IsVariableNode(*node) ? ShapeOfVariableNode(*node) : Shape();
}

std::string_view Variable::default_key() const {
  return def != nullptr && def->has_save_slice_info_def() ? def->save_slice_info_def().full_name() : name();
}

Place Variable::FieldPlace(std::string_view field) const {
  if (def != nullptr) return At(*def).Field(field);
  return (object != nullptr ? At(*object).Field("variable") : At(*saved)).Field(field);
}

std::vector<const Variable*> Variable::AllIn(const Model& model) {
  std::vector<const Variable*> all;
  for (const Program& program : Program::AllIn(model)) {
    for (const Variable& variable : AllIn(program)) all.push_back(&variable);
  }
  for (const Variable& variable : model.Derived<ModelVariables>().bare) all.push_back(&variable);
  return all;
}

const std::deque<Variable>& Variable::AllIn(const Program& program) {
  return program.model().Derived<ModelVariables>().by_program.at(&program).variables;
}

std::span<const Fault> UnparseableVariablesOf(const Program& program) {
  return program.model().Derived<ModelVariables>().by_program.at(&program).unparseable;
}

}  // namespace modellint
