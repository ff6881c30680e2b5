#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/tree.h"
#include "formats/safetensors/header.h"
#include "model/reader_faults.h"

namespace modellint {

// The library's own limit.
inline constexpr uint64_t kMaxSafetensorsHeaderBytes = 100'000'000;

// One .safetensors file. Reading stops at the first broken layer: the header, its entries, their layout.
struct SafetensorsFile {
  std::string path;
  bool is_listed = false;                   // Whether `entries` are known.
  std::vector<SafetensorsEntry> entries{};  // Sorted by name, each name once.
  std::optional<File> data{};               // What follows the header, if the entries tile it.

  bool Has(const std::string& name) const;
};

SafetensorsFile ReadSafetensorsFile(const Tree& tree, const std::string& path, ReaderFaults& faults);

}  // namespace modellint
