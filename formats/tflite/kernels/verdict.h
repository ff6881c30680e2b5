#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "model/model.h"
#include "model/place.h"
#include "model/severity.h"

// What TFLite's interpreter would say to a model if it loaded it, allocated its tensors and ran every signature.
namespace modellint {

enum class TfliteDefect : uint8_t {
  kDeclaration,
  kParameters,  // Of one tensor's quantization, whatever reads it.
  kDataFlow,
  kUnusedResult,
  kUnassignedVariable,
  kControlFlow,
  kSignature,
  kArity,
  kType,
  kOption,
  kShape,
  kFreeSize,
  kQuantization,
};

struct TfliteRefusal {
  TfliteDefect defect;
  Severity severity;  // An error only if both XNNPACK and the plain kernels refuse.
  Fault fault;
};

// Holds nothing for a model of another kind, or a malformed file.
struct TfliteVerdict {
  explicit TfliteVerdict(const Model& model);

  std::vector<TfliteRefusal> refusals;
  // The operators, by subgraph and position, whose quantization is among them.
  std::set<std::pair<size_t, size_t>> misquantized;
};

}  // namespace modellint
