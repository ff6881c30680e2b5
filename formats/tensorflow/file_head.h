#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/result.h"
#include "base/tree.h"

namespace modellint {

// The start of a file, and whether it shows that the file was meant as one of TensorFlow's.
struct FileHead {
  static Result<FileHead> Of(const File& file);
  static Result<FileHead> Of(const Tree& tree, const std::string& path);

  // Whether it begins like a GraphDef, in either form, or holds what is left of one.
  bool ShowsGraph() const;
  // For a file whose ending is one of a binary protobuf. Other programs use these endings too, so a file that does not
  // parse is an error only if this holds.
  bool IsMeantAsModel() const;
  // Whether it begins like a text message that no model is, such as a label map.
  bool IsOtherTextMessage() const;

  std::string path{};
  uint64_t file_size = 0;
  std::string bytes{};
  // Empty unless `is_text`. Zero bytes are left out, so that a text that they spoil is still known for what it was.
  std::string text{};
  bool is_text = false;
};

}  // namespace modellint
