#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "formats/shell/shell_word.h"

// The flags that each converter program reads.
namespace modellint {

enum class Dialect : uint8_t {
  kMessage,  // A ModelFlags or ArraysExtraInfo file.
  kV1,       // tflite_convert --enable_v1_converter
  kV2,       // tflite_convert
  kToco,     // The native toco program of TensorFlow 1.
};

struct CommandFlag {
  enum class Takes : uint8_t { kValue, kNothing, kOptionalTruth };

  std::string_view name;
  Takes takes = Takes::kValue;
};

// Of toco, only those that describe the model or say how it is quantized.
std::span<const CommandFlag> FlagsOf(Dialect dialect);
// Those that a name without dashes may stand for: itself, or for tflite_convert all that it is a prefix of.
std::vector<const CommandFlag*> MatchFlags(Dialect dialect, std::string_view name);

// The name in `--name` or `--name=value`; empty for any other argument.
std::string_view FlagNameOf(const ShellWord& argument);
Dialect DialectOf(std::span<const ShellWord> arguments);
// Whether there is a flag that tflite_convert of TensorFlow 1 reads, and that of TensorFlow 2 only with a switch.
bool LacksV1Switch(std::span<const ShellWord> arguments);

}  // namespace modellint
