#pragma once

#include <cstdint>
#include <vector>

#include "formats/hdf5/hdf5_file.h"
#include "formats/hdf5/libhdf5.h"

// For the child process: one open object as plain data. False means that it is damaged.
namespace modellint {

bool ReadAttributes(hid_t object, std::vector<Hdf5Attribute>& attributes);
bool DescribeDataset(hid_t dataset, uint64_t file_bytes, Hdf5Node& node);

// A new type for the values of a dataset of `stored` type as TensorContent has them. Negative if there is none.
hid_t PlainTypeOf(hid_t stored);

}  // namespace modellint
