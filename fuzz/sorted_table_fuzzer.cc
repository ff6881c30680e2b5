#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "base/disk.h"
#include "formats/tensorflow/checkpoint/sorted_table.h"
#include "scratch.h"
#include "tests/support/table_encoder.h"

namespace modellint {
namespace {

void ReadAscendingRows(std::string_view table) {
  static const FuzzFolder folder;
  const auto file = Disk().Open(folder.Write("table", table));
  if (!file) std::abort();
  std::optional<std::string> last;
  static_cast<void>(ReadTable(*file, [&](std::string_view key, std::string_view /*value*/) {
    if (last && key <= *last) std::abort();
    last = key;
    return true;
  }));
}

}  // namespace
}  // namespace modellint

// The input is a whole table, and then one block with a true checksum, which chance would never find.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input = modellint::FuzzInput(data, size);
  modellint::ReadAscendingRows(input);
  for (const char type : {'\0', '\1'}) modellint::ReadAscendingRows(modellint::EncodeTableOfBlock(input, type));
  return 0;
}
