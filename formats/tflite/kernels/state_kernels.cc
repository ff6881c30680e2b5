// Variables, tables, text and control flow. What reaches beyond one operator is left to the simulation.
#include "formats/tflite/kernels/kernel_table.h"

namespace modellint::kernels {
namespace {

void NothingMore(Call& op) { op.SizeAtRunTime(); }

void VariableHandle(Call& op) {
  const TfliteOptions& options = op.options();
  op.SizeAtRunTime();
  op.Set(0, op.Out().tensor->shape);
  op.SetResource(0, fmt::format("variable '{}'",
                                options.container.empty() ? options.name : options.container + "/" + options.name));
}

void NeedsVariable(Call& op) {
  op.NeedsType(op.In(0), kResource | kInt32);
  op.NeedsElements(0, 1);
}

void ReadVariable(Call& op) {
  NeedsVariable(op);
  if (op.Out().tensor->shape.empty()) return op.SizeAtRunTime();
  op.Set(0, op.Out().tensor->shape);
}

void NeedsTableTypes(Call& op, Type key, Type value) {
  if ((key == kInt64 && value == kString) || (key == kString && value == kInt64)) return;
  op.Refuse(Defect::kType, "maps {} to {}, but a table maps int64 to string, or string to int64", TypeText(key),
            TypeText(value));
}

void Hashtable(Call& op) {
  NeedsTableTypes(op, TypeWithCode(op.options().input_type), TypeWithCode(op.options().output_type));
  op.SizeAtRunTime();
  op.Set(0, {1});
  op.SetResource(0, fmt::format("table {}", op.options().table_id));
}

void FindInTable(Call& op) {
  op.NeedsShape(0, {1});
  NeedsTableTypes(op, op.In(1).type, op.Out().type);
  if (op.In(1).dims) op.Set(0, op.DimsOf(1));
}

void ImportIntoTable(Call& op) {
  op.NeedsShape(0, {1});
  NeedsTableTypes(op, op.In(1).type, op.In(2).type);
  if (op.shaped()) op.NeedsShape(2, op.DimsOf(1));
}

void SizeOfTable(Call& op) {
  op.NeedsShape(0, {1});
  op.NeedsType(op.Out(), kInt64);
  op.Set(0, {1});
}

void LshProjection(Call& op) {
  const int32_t kind = op.options().mode;
  if (kind != 1 && kind != 2) op.Refuse(Defect::kOption, "has the type {}, which is neither SPARSE nor DENSE", kind);
  if (!op.NeedsRank(0, 2) || !op.NeedsRank(1, 1, kAnyRank) || !op.NeedsRank(2, 1) || !op.shaped()) return;
  if (op.Size(0, 1) > 32) op.Refuse(Defect::kShape, "takes at most 32 bits for each hash, but has {}", op.Shown(0));
  op.NeedsSameSize(1, 0, 2, 0);
  op.Set(0, {kind == 1 ? op.Size(0, 0) : op.Elements(0)});
}

void Branch(Call& op) { op.NeedsElements(0, 1); }

void Loop(Call& op) { op.NeedsCounts(0, kAnyCount, op.input_count(), op.input_count()); }

constexpr Kernel kStateKernels[] = {
    {"ASSIGN_VARIABLE", "..", "", kAnyType, NeedsVariable},
    {"CALL_ONCE", "", "", kAnyType, NothingMore},
    {"HASHTABLE", "", "r", kAnyType, Hashtable},
    {"HASHTABLE_FIND", "r.T", "T", kAnyType, FindInTable},
    {"HASHTABLE_IMPORT", "r..", "", kAnyType, ImportIntoTable},
    {"HASHTABLE_SIZE", "r", ".", kAnyType, SizeOfTable},
    {"IF", "b|o*", "|.*", kAnyType, Branch},
    {"LSH_PROJECTION", "..|.", ".", kAnyType, LshProjection},
    {"READ_VARIABLE", ".", ".", kAnyType, ReadVariable},
    {"SKIP_GRAM", "s", "s", kAnyType, NothingMore},
    {"VAR_HANDLE", "|o*", ".*", kAnyType, VariableHandle},
    {"WHILE", "|.*", "|.*", kAnyType, Loop},
};

}  // namespace

KernelTable StateKernels() { return kStateKernels; }

}  // namespace modellint::kernels
