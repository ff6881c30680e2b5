#pragma once

#include <string>
#include <string_view>

#include <google/protobuf/descriptor.h>

#include "base/tree.h"
#include "model/folder.h"

// Telling a server's text files by their content, since only a flag names them.
namespace modellint {

// Whether a search opens this entry. Among many text files, as in a data set, its name has to suggest it.
bool MayBeServerFile(const Folder& folder, const FolderEntry& entry);

struct ServerFileSigns {
  const google::protobuf::Descriptor* type = nullptr;  // Null if it is none of TensorFlow Serving's files.
  bool is_template = false;
};

ServerFileSigns SniffServerFile(const Tree& tree, const std::string& path);
// Such as `${NAME}`, `{{ name }}` or `<path>`, outside comments.
bool HasPlaceholders(std::string_view text);
// The first 64 KiB of a file as UTF-8, without zero bytes.
std::string ServerFileText(const Tree& tree, const std::string& path);

}  // namespace modellint
