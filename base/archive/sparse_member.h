#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "base/file.h"

namespace modellint {

// A file of `size` bytes that has zeros except in these ranges, whose bytes lie one after another in `stored`. Nothing
// if the ranges are out of order, or do not fit either.
std::optional<File> SparseMember(const File& stored, std::span<const FileRange> ranges, uint64_t size);

}  // namespace modellint
