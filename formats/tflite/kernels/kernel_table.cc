#include "formats/tflite/kernels/kernel_table.h"

#include <algorithm>
#include <utility>

#include "formats/tflite/kernels/quantization.h"
#include "formats/tflite/kernels/xnnpack.h"

namespace modellint::kernels {
namespace {

std::pair<size_t, size_t> CountsOf(std::string_view letters) {
  const size_t least = std::min(letters.find_first_of("|*"), letters.size());
  if (letters.ends_with('*')) return {least, kAnyCount};
  return {least, letters.size() - (least < letters.size() ? 1 : 0)};
}

Types TypesOfRole(char role) {
  switch (role) {
    case 'i':
      return kInt32;
    case 'x':
      return kIndices;
    case 'f':
      return kFloat32;
    case 'b':
      return kBool;
    case 's':
      return kString;
    case 'r':
      return kResource;
    default:
      return kAnyType;
  }
}

Type TypeMadeBy(char role, Type row_type) {
  switch (role) {
    case '=':
      return row_type;
    case 'I':
      return kInt32;
    case 'L':
      return kInt64;
    case 'B':
      return kBool;
    case 'F':
      return kFloat32;
    default:
      return kUnknownType;
  }
}

void CheckRole(Call& op, char role, const Operand& operand, const Operand& first) {
  if (operand.type == kUnknownType) return;
  if (role == 'T') {
    op.NeedsSameType(first, operand);
  } else if (role == 't' || role == 'u') {
    const Type wanted = role == 't' ? first.type : kInt32;
    if (operand.type == wanted) return;
    // These get no memory to write to.
    if (role == 't' && (kResource | kVariant).Has(operand.type) && BytesOf(wanted) > 0)
      op.NeedsSameType(first, operand);
    op.Doubt(Defect::kType, "treats {} as {}, but it is {}", operand.Name(), TypeText(wanted), TypeText(operand.type));
  } else {
    op.NeedsType(operand, TypesOfRole(role));
  }
}

void CheckTypes(const Kernel& kernel, Call& op) {
  const std::vector<const Operand*> typed = TypedOperands(kernel, op);
  const Operand first = typed.empty() ? Operand() : Operand{typed[0]->tensor, typed[0]->index, typed[0]->type};
  for (size_t i = 0; i < op.input_count(); ++i) CheckRole(op, RoleOf(kernel.inputs, i), op.In(i), first);
  for (size_t i = 0; i < op.output_count(); ++i) {
    const char role = RoleOf(kernel.outputs, i);
    if (const Type made = TypeMadeBy(role, first.type); made != kUnknownType) {
      op.SetType(i, made);
    } else {
      CheckRole(op, role, op.Out(i), first);
    }
  }
  // TFLite Micro has kernels for other types.
  if (op.micro()) return;
  op.Running(!kernel.Has(kEarlyTypes));
  op.NeedsType(first, kernel.types);
  op.Running(false);
}

void CheckTraits(const Kernel& kernel, Call& op) {
  const std::vector<const Operand*> typed = TypedOperands(kernel, op);
  for (const Operand* operand : typed) {
    if (kernel.Has(kSymmetric16) && operand->type == kInt16) NeedsZeroPoint(op, *operand, 0);
    if (kernel.Has(kAlwaysSameScale) || (kernel.Has(kSameScale) && kQuantized.Has(operand->type))) {
      NeedsSameScale(op, *typed[0], *operand);
    }
  }
}

}  // namespace

std::vector<const Kernel*> AllKernels() {
  std::vector<const Kernel*> all;
  for (const KernelTable table : {ActivationKernels(), MathKernels(), ArrayKernels(), IndexKernels(), SliceKernels(),
                                  NeuralKernels(), RecurrentKernels(), StateKernels(), StablehloKernels()}) {
    for (const Kernel& kernel : table) all.push_back(&kernel);
  }
  return all;
}

const Kernel* FindKernel(std::string_view name) {
  static const std::vector<const Kernel*> all = AllKernels();
  const auto found = std::ranges::find(all, name, &Kernel::name);
  return found != all.end() ? *found : nullptr;
}

char RoleOf(std::string_view letters, size_t position) {
  char role = '.';
  for (const char letter : letters) {
    if (letter == '*') break;
    if (letter == '|') continue;
    role = letter;
    if (position-- == 0) break;
  }
  return role;
}

std::vector<const Operand*> TypedOperands(const Kernel& kernel, const Call& op) {
  std::vector<const Operand*> typed;
  for (size_t i = 0; i < op.input_count(); ++i) {
    if (RoleOf(kernel.inputs, i) == 'T') typed.push_back(&op.In(i));
  }
  for (size_t i = 0; i < op.output_count(); ++i) {
    const char role = RoleOf(kernel.outputs, i);
    if (role == 'T' || role == 't' || role == '=') typed.push_back(&op.Out(i));
  }
  return typed;
}

bool CheckArity(const Kernel& kernel, Call& op) {
  const auto [least_inputs, most_inputs] = CountsOf(kernel.inputs);
  const auto [least_outputs, most_outputs] = CountsOf(kernel.outputs);
  if (!op.NeedsCounts(least_inputs, most_inputs, least_outputs, most_outputs)) return false;
  for (size_t i = 0; i < op.input_count(); ++i) {
    if (RoleOf(kernel.inputs, i) != 'o') op.NeedsInput(i);
  }
  return op.ok();
}

void Prepare(const Kernel& kernel, Call& op) {
  if (!CheckArity(kernel, op)) return;
  op.SetDelegated(!op.micro() && XnnpackTakes(kernel, op));
  CheckTypes(kernel, op);
  if (op.ok()) CheckTraits(kernel, op);
  if (op.ok()) kernel.prepare(op);
  if (op.ok() && op.delegated()) CheckForXnnpack(kernel, op);
}

Dims SizesBetween(const Dims& dims, int64_t first, int64_t end) {
  end = std::clamp<int64_t>(end, 0, RankOf(dims));
  return {dims.begin() + std::clamp<int64_t>(first, 0, end), dims.begin() + end};
}

void SameShape(Call& op) {
  if (op.In(0).dims) op.Set(0, op.DimsOf(0));
}

void Broadcast(Call& op) {
  if (!op.shaped()) return;
  std::string misfit;
  if (std::optional<Dims> dims = shapes::BroadcastDims(op.DimsOf(0), op.DimsOf(1), misfit)) {
    op.Set(0, std::move(*dims));
  } else {
    op.Refuse(Defect::kShape, "cannot combine {} and {}: {}", op.In(0).Name(), op.In(1).Name(), misfit);
  }
}

}  // namespace modellint::kernels
