#include "formats/tensorflow/restore/variables.h"

#include <array>
#include <cstddef>
#include <string>
#include <unordered_map>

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
    for (size_t index = 0; index < kVariableCollections.size(); ++index) {
      const auto* collection = Lookup(meta_graph.collection_def(), kVariableCollections[index]);
      if (collection == nullptr) continue;
      const auto& list = collection->bytes_list();
      if (by_bytes_.empty()) {
        by_bytes_.reserve(list.value_size());
        by_name_.reserve(list.value_size());
      }
      for (int i = 0; i < list.value_size(); ++i) AddValue(index, list, i);
    }
    AddSavedVariables(meta_graph.object_graph_def(), &program_, out_.variables);
  }

 private:
  // What all VariableDefs of one name share.
  struct Name {
    Variable* first = nullptr;
    size_t last_collection = kVariableCollections.size();
  };
  struct Known {
    Variable* variable = nullptr;  // Null for bytes that do not parse.
    Name* name = nullptr;
  };

  void AddValue(size_t collection, const tensorflow::CollectionDef::BytesList& list, int index) {
    const auto [found, added] = by_bytes_.try_emplace(list.value(index));
    if (added) found->second = Parse(kVariableCollections[collection], list, index);
    const auto [variable, name] = found->second;
    if (variable == nullptr) return;
    variable->global = variable->global || collection == 0;
    if (name->last_collection == collection && collection < kCollectionsWithoutRepeats) {
      variable->listed_twice_in = kVariableCollections[collection];
    }
    name->last_collection = collection;
  }

  Known Parse(std::string_view collection, const tensorflow::CollectionDef::BytesList& list, int index) {
    const auto place = [&] { return At(list).Field("value", index); };
    const auto* def = program_.document().ParseEmbedded<tensorflow::VariableDef>(list.value(index), place());
    if (def == nullptr) {
      out_.unparseable.push_back({place(), std::string(collection),
                                  fmt::format("value {} of the collection '{}' is no VariableDef", index, collection)});
      return {};
    }
    Name& name = by_name_[def->variable_name()];
    // Equal messages can differ in their bytes.
    if (name.first != nullptr && name.first->def->SerializeAsString() == def->SerializeAsString()) {
      return {name.first, &name};
    }
    out_.variables.push_back({.program = &program_,
                              .def = def,
                              .node = GraphElementNamed(program_.top(), def->variable_name()),
                              .collection = collection,
                              .conflicts_with = name.first});
    if (name.first == nullptr) name.first = &out_.variables.back();
    return {&out_.variables.back(), &name};
  }

  const Program& program_;
  ProgramVariables& out_;
  std::unordered_map<std::string_view, Known> by_bytes_;
  std::unordered_map<std::string_view, Name> by_name_;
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
