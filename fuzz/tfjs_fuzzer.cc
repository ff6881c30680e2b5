#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "check_folder.h"
#include "scratch.h"

// The input is model.json. What follows a zero byte in it is the shard.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input = modellint::FuzzInput(data, size);
  const size_t end = input.find('\0');
  const modellint::FuzzFolder folder;
  folder.Write("model.json", input.substr(0, end));
  folder.Write("group1-shard1of1.bin",
               end == std::string_view::npos ? std::string(256, '\0') : std::string(input.substr(end + 1)));
  modellint::CheckAndInspect(folder.path());
  return 0;
}
