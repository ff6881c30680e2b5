#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "formats/tensorflow/graph/op_registry.h"

namespace modellint {

// Kernels of one op that differ only in the values that they take.
struct Kernel {
  struct Constraint {
    std::string_view attr;
    std::vector<std::string_view> values;  // A string, or the number of a type, int or bool.
  };

  std::string_view label;
  std::vector<Constraint> constraints;
};

// The kernels that a CPU build of one release registers. Nothing is read until an op is asked for.
class KernelRegistry {
 public:
  // Only some releases. Oldest first.
  static std::span<const KernelRegistry> All();

  const OpRegistry& ops() const { return *ops_; }
  // Whether the build registers the op, with or without kernels. Internal ops are not known.
  bool Knows(std::string_view op) const;
  std::vector<Kernel> KernelsOf(std::string_view op) const;

 private:
  explicit KernelRegistry(const OpRegistry& ops) : ops_(&ops) {}
  std::vector<std::string_view> RowsOf(std::string_view op) const;

  const OpRegistry* ops_;
};

}  // namespace modellint
