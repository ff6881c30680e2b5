#include <cstddef>
#include <cstdint>
#include <string_view>

#include "check_folder.h"
#include "scratch.h"

// The input is an index if it starts like JSON, and otherwise a shard.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using std::string_view_literals::operator""sv;
  constexpr auto kShard = "\x35\0\0\0\0\0\0\0{\"a\":{\"dtype\":\"U8\",\"shape\":[1],\"data_offsets\":[0,1]}}x"sv;
  constexpr auto kIndex = R"({"weight_map": {"a": "model-00001-of-00002.safetensors"}})"sv;
  const std::string_view input = modellint::FuzzInput(data, size);
  const bool is_index = input.starts_with("{\"") || input.starts_with("{\n");
  const modellint::FuzzFolder folder;
  folder.Write("model-00001-of-00002.safetensors", is_index ? kShard : input);
  folder.Write("model.safetensors.index.json", is_index ? input : kIndex);
  modellint::CheckAndInspect(folder.path());
  return 0;
}
