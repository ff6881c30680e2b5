#pragma once

#include <memory>
#include <unordered_map>

#include "formats/tensorflow/graph/program.h"
#include "model/model.h"

namespace modellint {
namespace internal {

template <typename T>
struct PerProgram {
  explicit PerProgram(const Model& /*model*/) {}
  mutable std::unordered_map<const Program*, std::unique_ptr<const T>> made;
};

}  // namespace internal

// An analysis of one program, made once by `T(const Program&)`.
template <typename T>
const T& DerivedFrom(const Program& program) {
  auto& slot = program.model().Derived<internal::PerProgram<T>>().made[&program];
  if (!slot) slot = std::make_unique<const T>(program);
  return *slot;
}

}  // namespace modellint
