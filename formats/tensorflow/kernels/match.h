#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/kernels/registry.h"

namespace modellint {

// Whether TensorFlow would find one of the kernels for the node. An attr whose value is unknown fits every kernel.
bool HasKernelFor(const Node& node, std::span<const Kernel> kernels);

// Whether nodes with the same types and label always get the same answer from HasKernelFor.
bool ConstrainOnlyTypes(const tensorflow::OpDef& op, std::span<const Kernel> kernels);

// What sets a node apart from the kernels of its op.
struct KernelMismatch {
  std::string given;                 // "T=float16, Tidx=int64"; empty if no kernel asks for anything.
  std::string attr;                  // An attr with another value of which a kernel would fit; may be empty.
  std::vector<std::string> choices;  // Those values.
};

KernelMismatch MismatchOf(const Node& node, std::span<const Kernel> kernels);

}  // namespace modellint
