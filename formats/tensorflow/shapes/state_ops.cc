// Variables, optimizers, tables, tensor lists and control flow.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "base/text.h"
#include "formats/tensorflow/shapes/op_table.h"

namespace modellint::shapes {
namespace {

// The first op for variables wrote an unknown shape like a scalar's.
void LegacyVariable(OpContext& op) {
  if (const Dims* dims = op.ShapeAttr("shape"); dims != nullptr && !dims->empty()) op.Set(0, dims);
}

void Assign(OpContext& op) {
  if (!op.Bool("validate_shape")) return op.Set(0, op.DimsOf(1));
  op.Set(0, op.Same(op.DimsOf(0), op.DimsOf(1), "the shapes of the variable and the value"));
}

void AssignResource(OpContext& op) {
  if (Compatible(op.In(0).content, op.DimsOf(1))) return;
  op.Object({Objection::Kind::kDeclared, fmt::format("the variable has shape {}, but the value has shape {}",
                                                     ShapeText(op.In(0).content), ShapeText(op.DimsOf(1)))});
}

// The importer knows nothing of the values of a table that cannot change; they are scalars.
void ImmutableTable(OpContext& op) { op.SetHandle(0, op.importing() ? nullptr : op.Intern({})); }

void TableLookup(OpContext& op) {
  if (op.In(0).content != nullptr && op.In(0).content->empty()) op.Set(0, op.DimsOf(1));
}

// A vector of sizes, or the scalar -1 for an unknown rank.
const Dims* ElementShape(OpContext& op, size_t input) {
  if (op.DimsOf(input) == nullptr || !op.DimsOf(input)->empty()) return op.AsShape(input);
  if (const auto value = op.Number(input); value && *value != -1) {
    op.Misfit("{} is the scalar {}, but only -1 stands for an unknown shape", op.NameOf(input), *value);
  }
  return nullptr;
}

const Dims* ListElement(OpContext& op, const Dims* element) {
  return op.Same(op.In(0).content, element, "the shapes of the list's elements and of this element");
}

void NewList(OpContext& op) { op.SetHandle(0, ElementShape(op, 0)); }

void ReservedList(OpContext& op) {
  NewList(op);
  if (const auto count = op.Number(1); op.certain() && count && *count < 0)
    op.Misfit("a list cannot have {} elements", *count);
}

void ListFromTensor(OpContext& op) {
  const Dims* element = ElementShape(op, 1);
  op.SetHandle(0, element);
  if (const Dims* tensor = op.WithRankAtLeast(0, 1)) {
    op.Same(op.Intern(Dims(tensor->begin() + 1, tensor->end())), element,
            "the shapes of a row and of the list's elements");
  }
}

template <size_t kItem>
void ListStore(OpContext& op) {
  ListElement(op, op.DimsOf(kItem));
  op.SetHandle(0, op.In(0).content);
}

// The kernel reads the shape that it is given only for an element that was never set.
void ListItem(OpContext& op) { op.Set(0, ListElement(op, op.importing() ? ElementShape(op, 2) : nullptr)); }

void ListPop(OpContext& op) {
  op.SetHandle(0, op.In(0).content);
  op.Set(1, op.In(0).content);
}

void ListStack(OpContext& op) {
  const int64_t count = op.Int("num_elements");
  if (count < -1) return op.BadAttr("num_elements", "is {}, but must be -1 or more", count);
  if (const Dims* element = ListElement(op, ElementShape(op, 1))) op.Set(0, Joined(Dims{count}, *element));
}

void NewArray(OpContext& op) {
  const Dims* element = op.ShapeAttr("element_shape");
  // Elements may differ where the attr leaves a size open, and the importer then drops all of it.
  const bool is_uniform = op.Bool("identical_element_shapes") || (element != nullptr && Product(*element) > 0);
  op.Set(0, Fact{.dims = op.Intern({2}), .content = is_uniform ? element : nullptr});
}

void ArrayGradient(OpContext& op) { op.Set(0, Fact{.dims = op.Intern({2}), .content = op.In(0).content}); }
void ArrayRead(OpContext& op) { op.Set(0, op.In(0).content); }
void ArrayWrite(OpContext& op) { ListElement(op, op.DimsOf(2)); }

void ArrayScatter(OpContext& op) {
  if (const Dims* rows = op.DimsOf(2)) ListElement(op, op.Intern(Dims(rows->begin() + 1, rows->end())));
}

void ArrayGather(OpContext& op) {
  const Dims* element = op.In(0).content != nullptr ? op.In(0).content : op.ShapeAttr("element_shape");
  if (element != nullptr) op.Set(0, Joined(op.WithRank(1, 1), *element));
}

// The first input goes to each output, on some condition or in some round of a loop.
void Route(OpContext& op) {
  Fact fact = op.In(0);
  fact.values = nullptr;
  for (size_t i = 0; i < op.output_count(); ++i) op.Set(i, fact);
}

// A loop's back edge has not been seen yet, and so makes the result unknown.
void Merge(OpContext& op) {
  const Dims* dims = op.DimsOf(0);
  for (size_t i = 1; i < op.input_count(); ++i) dims = op.pool().Relax(dims, op.DimsOf(i));
  op.Set(0, dims);
}

void Enter(OpContext& op) {
  Route(op);
  if (!op.Bool("is_constant")) op.Set(0, Fact{.content = op.In(0).content, .held = op.In(0).held});
}

// Also what the importer makes of If, Case and While, whose functions it does not enter.
template <bool kIsLoop>
void DeclaredOutputs(OpContext& op) {
  const tensorflow::AttrValue* attr = op.node().Attr("output_shapes");
  if (attr == nullptr) return;
  const auto& declared = attr->list().shape();
  const int64_t outputs = op.node().output_ports().size();
  if (!declared.empty() && declared.size() != outputs) {
    return op.BadAttr("output_shapes", "lists {}, but the node has {}", Counted(declared.size(), "shape"),
                      Counted(outputs, "output"));
  }
  for (size_t i = 0; i < op.output_count(); ++i) {
    if (!declared.empty()) op.Set(i, op.pool().Intern(declared.Get(static_cast<int>(i))));
    if (declared.empty() && kIsLoop) op.Set(i, op.DimsOf(i));
  }
}

constexpr OpRow kStateOps[] = {
    {"Variable", "", LegacyVariable},
    {"TemporaryVariable VariableV2", "-> <shape>"},
    {"VarHandleOp", "-> @<shape>"},
    {"ReadVariableOp", "@S -> S"},
    {"Assign", "", Assign},
    {"AssignAdd AssignSub", "S S -> S"},
    {"AssignVariableOp", "", AssignResource},
    {"AssignAddVariableOp AssignSubVariableOp", "@S S"},
    {"IsVariableInitialized VarIsInitializedOp", "-> []"},
    {"CountUpTo", "[] -> []"},
    {"DestroyTemporaryVariable", "S -> S"},

    {"ApplyGradientDescent", "S [] S -> S"},
    {"ApplyMomentum", "S S [] S [] -> S"},
    {"ApplyAdagrad", "S S [] S -> S"},
    {"ApplyAdadelta", "S S S [] [] [] S -> S"},
    {"ApplyAdam", "S S S [] [] [] [] [] [] S -> S"},
    {"ApplyRMSProp", "S S S [] [] [] [] S -> S"},
    {"ApplyCenteredRMSProp", "S S S S [] [] [] [] S -> S"},
    {"ApplyFtrl", "S S S S [] [] [] [] -> S"},
    {"SparseApplyAdagrad SparseApplyMomentum", "[r,S] [r,S] [] [n,S] [n] [] -> [r,S]"},
    {"ResourceApplyGradientDescent", "@S [] S"},
    {"ResourceApplyKerasMomentum ResourceApplyMomentum", "@S @S [] S []"},
    {"ResourceApplyAdagrad", "@S @S [] S"},
    {"ResourceApplyAdagradV2", "@S @S [] [] S"},
    {"ResourceApplyAdadelta", "@S @S @S [] [] [] S"},
    {"ResourceApplyAdam", "@S @S @S [] [] [] [] [] [] S"},
    {"ResourceApplyRMSProp", "@S @S @S [] [] [] [] S"},
    {"ResourceApplyFtrl", "@S @S @S S [] [] [] []"},

    {"HashTableV2", "", ImmutableTable},
    {"MutableHashTableV2", "-> @[]"},
    {"MutableDenseHashTableV2 MutableHashTableOfTensorsV2", "-> @*"},
    {"LookupTableExportV2", "[]"},
    {"LookupTableFindV2", "[]", TableLookup},
    {"LookupTableImportV2", "[] [n,*] [n,*]"},
    {"LookupTableInsertV2 LookupTableRemoveV2", "[]"},
    {"LookupTableSizeV2", "[] -> []"},
    {"InitializeTableV2", "[] [n] [n]"},
    {"InitializeTableFromTextFileV2", "[] []"},

    {"EmptyTensorList", "", NewList},
    {"TensorListReserve", "", ReservedList},
    {"TensorListFromTensor", "", ListFromTensor},
    {"TensorListPushBack", "", ListStore<1>},
    {"TensorListSetItem", "", ListStore<2>},
    {"TensorListGetItem", "", ListItem},
    {"TensorListPopBack", "", ListPop},
    {"TensorListStack", "", ListStack},
    {"TensorListLength OptionalFromValue OptionalHasValue OptionalNone", "-> []"},
    {"TensorArrayV3", "[] -> _ []", NewArray},
    {"TensorArrayGradV3", "[2] -> _ []", ArrayGradient},
    {"TensorArrayReadV3", "[2] [] []", ArrayRead},
    {"TensorArrayWriteV3", "[2] [] _ [] -> []", ArrayWrite},
    {"TensorArrayGatherV3", "[2] [?] []", ArrayGather},
    {"TensorArrayScatterV3", "[2] [n] [n,*] [] -> []", ArrayScatter},
    {"TensorArraySizeV3", "[2] -> []"},
    {"StackPushV2", "_ S -> S"},

    {"RefSwitch Switch", "_ []", Route},
    {"Merge RefMerge", "-> _ []", Merge},
    {"Enter", "", Enter},
    {"Exit NextIteration RefEnter RefExit RefIdentity RefNextIteration", "", Route},
    {"LoopCond", "[] -> []"},
    {"Case If StatelessCase StatelessIf", "", DeclaredOutputs<false>},
    {"StatelessWhile While", "", DeclaredOutputs<true>},
    {"DatasetToSingleElement IteratorGetNext IteratorGetNextSync OptionalGetValue ReduceDataset", "[]",
     DeclaredOutputs<false>},
};

}  // namespace

std::span<const OpRow> StateOps() { return kStateOps; }

}  // namespace modellint::shapes
