#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/place.h"
#include "proto/model_flags.pb.h"

namespace modellint {

class ConverterRequest;

// A name by which the flags refer to a tensor or node of the graph.
struct ListedArray {
  enum class Role : uint8_t { kInput, kOutput, kControl, kState, kBackEdge };
  // The first that fits. A name with a defect is not looked up.
  enum class Defect : uint8_t { kNone, kMalformed, kNonAscii, kDuplicate, kRedundant, kBadState };

  Role role;
  std::string_view name;
  Place place;
  const tflite::InputArray* input = nullptr;  // For that role.
  bool discardable = false;
  Defect defect = Defect::kNone;
  std::string message{};  // About the defect; empty for a bad state.

  // "input 'x'"
  std::string Describe() const;
  bool is_broken() const { return defect != Defect::kNone && defect != Defect::kRedundant; }
};

// Inputs, outputs, control outputs, then the arrays of states.
std::vector<ListedArray> ListArrays(const ConverterRequest& request);

// Without a final `:0`.
std::string_view WithoutPortZero(std::string_view name);

// For each RNN state, what is wrong with it, or "".
std::vector<std::string> RnnStateDefects(const tflite::ModelFlags& flags);

}  // namespace modellint
