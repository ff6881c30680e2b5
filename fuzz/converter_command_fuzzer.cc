// Reads the input as a script and as a flagfile, down to the flags of each command. No file is opened for its sake.
#include <cstddef>
#include <cstdint>
#include <string>

#include "base/disk.h"
#include "base/text.h"
#include "formats/converter/command_readers.h"
#include "formats/converter/converter_line.h"
#include "formats/converter/request.h"
#include "formats/converter/shell/converter_command.h"

namespace modellint {
namespace {

void Interpret(const ConverterCommand& command) {
  ConverterLine line(command);
  ConverterRequest request(line.dialect(), command.place);
  if (line.dialect() == Dialect::kToco) {
    if (line.Has("model_flags_file") || line.Has("arrays_extra_info_file")) return;
    ReadTocoFlags(Disk(), line, request);
  } else {
    CheckPythonUsage(line);
    ReadPythonFlags(line, request);
  }
  line.ReportUnread();
  request.arrays = ListArrays(request);
}

}  // namespace
}  // namespace modellint

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string text(reinterpret_cast<const char*>(data), size);
  for (const char* path : {"convert.sh", "convert.flags"}) {
    for (const auto& command : modellint::FindConverterCommands(modellint::Disk(), path, text))
      modellint::Interpret(command);
    if (modellint::Contains(text, "flagfile=")) break;
  }
  return 0;
}
