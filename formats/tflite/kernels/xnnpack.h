#pragma once

#include "formats/tflite/kernels/kernel_table.h"

// The delegate that the interpreter applies by default. An operator that it takes never meets the plain kernel's
// checks.
namespace modellint::kernels {

// It goes by what the file declares, so ask before the kernel sets any type.
bool XnnpackTakes(const Kernel& kernel, const Call& op);

// What it demands of an operator only after it has taken it.
void CheckForXnnpack(const Kernel& kernel, Call& op);

}  // namespace modellint::kernels
