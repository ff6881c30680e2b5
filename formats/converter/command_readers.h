#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/converter/converter_line.h"
#include "formats/converter/request.h"
#include "formats/shell/shell_word.h"

// Each reader fills in a request's flags from a command line, and adds to its faults. A flag that the converter
// refuses is left out, and so is all that depends on it.
namespace modellint {

// For tflite_convert. The request's sources must be loaded: what it accepts depends on the graph.
void ReadPythonFlags(ConverterLine& line, ConverterRequest& request);
// Its demands that do not concern the flags of the model.
void CheckPythonUsage(ConverterLine& line);

// `is_outside` tells which of the files that the flags name must stay unread.
void ReadTocoFlags(const Tree& tree, ConverterLine& line, ConverterRequest& request,
                   const OutsideTest& is_outside = {});

// Numbers as Python reads them, with blanks around them, a plus sign, and underscores between digits.
std::optional<int32_t> ParseFlagInteger(std::string_view text);
std::optional<float> ParseFlagFloat(std::string_view text);

// DT_FLOAT, DT_INT8 or DT_UINT8 for an inference type in any letter case; otherwise DT_INVALID.
DataType InferenceTypeNamed(std::string_view name);

}  // namespace modellint
