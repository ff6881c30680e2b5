#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "formats/tflite/kernels/call.h"

// What the kernels of the builtin operators demand, as of the newest runtime that modellint knows.
namespace modellint::kernels {

using Traits = uint16_t;
// Every int16 operand of the type T has the zero point 0.
inline constexpr Traits kSymmetric16 = 1U << 0U;
// Operands of the type T share one scale and zero point: if they are 8 or 16 bits wide, or whatever they are.
inline constexpr Traits kSameScale = 1U << 1U;
inline constexpr Traits kAlwaysSameScale = 1U << 2U;
// XNNPACK takes it with float32 operands, or also with quantized 8-bit ones.
inline constexpr Traits kFastFloat = 1U << 3U;
inline constexpr Traits kFastBytes = 1U << 4U;
inline constexpr Traits kFast = kFastFloat | kFastBytes;
// And then demands one scale and zero point.
inline constexpr Traits kFastSameScale = kFast | 1U << 5U;
// The types of T are checked when tensors are allocated, and not only when the kernel runs.
inline constexpr Traits kEarlyTypes = 1U << 6U;

// `inputs` and `outputs` have a letter for each operand:
//
//   T  the row's type, one of `types`      i  int32             f  float32     .  what `prepare` says
//   t  the same, but nothing checks it     x  int32 or int64    b  bool        o  the same, and may be left out
//   =  an output that is made T            u  read as int32     s  string      r  a handle
//   I, L, B, F  an output that is made int32, int64, bool or float32
//
// The list may end at `|`, and the letter before `*` repeats.
struct Kernel {
  std::string_view name;
  std::string_view inputs;
  std::string_view outputs;
  Types types;
  void (*prepare)(Call& op);  // Checks the rest, and sets the outputs' shapes.
  Traits traits = 0;

  bool Has(Traits wanted) const { return (traits & wanted) == wanted; }
};

using KernelTable = std::span<const Kernel>;
KernelTable ActivationKernels();
KernelTable MathKernels();
KernelTable ArrayKernels();
KernelTable IndexKernels();
KernelTable SliceKernels();
KernelTable NeuralKernels();
KernelTable RecurrentKernels();
KernelTable StateKernels();
KernelTable StablehloKernels();

// The rows of all tables.
std::vector<const Kernel*> AllKernels();
// Null for an operator that the runtime has no kernel for.
const Kernel* FindKernel(std::string_view name);

// The letter for the operand at a position.
char RoleOf(std::string_view letters, size_t position);
// Those that have the row's type.
std::vector<const Operand*> TypedOperands(const Kernel& kernel, const Call& op);

// Only the counts of inputs and outputs.
bool CheckArity(const Kernel& kernel, Call& op);
// All that the row demands.
void Prepare(const Kernel& kernel, Call& op);

// Parts of many kernels.
void SameShape(Call& op);
void Broadcast(Call& op);
// The sizes from `first` up to `end`, as far as there are any.
Dims SizesBetween(const Dims& dims, int64_t first, int64_t end = kAnyRank);

}  // namespace modellint::kernels
