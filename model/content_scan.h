#pragma once

#include <optional>
#include <span>

#include "model/dtype.h"
#include "model/file_fault.h"
#include "model/tensor_content.h"
#include "model/value_scan.h"

namespace modellint {

struct ContentScan {
  DataType dtype = tensorflow::DT_INVALID;
  TensorContent content{};
  ValueScan result{};
};

// Fills in each result, on all free threads. Gives the fault of a file that could not be read.
std::optional<FileFault> ScanContents(std::span<ContentScan> scans);

}  // namespace modellint
