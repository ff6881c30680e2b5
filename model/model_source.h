#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/tree.h"

namespace google::protobuf {
class Descriptor;
}

namespace modellint {

struct Format;

// The kind of a protobuf file that is no more than one message, and of any such file until it has been read.
inline constexpr std::string_view kMessageKind = "message";

// What others rely on in a model, and `diff` therefore compares.
struct Promises {
  bool signatures = false;
  bool tensors = false;
  bool optimizer_state = false;  // Among the tensors. Most loaders start an optimizer afresh if it does not fit.
};

// Where a model's files are. All paths are display paths.
struct ModelSource {
  const Tree* tree = nullptr;
  const Format* format = nullptr;
  std::string_view kind = kMessageKind;  // As in reports: "saved_model".
  std::string path{};                    // Its name in reports: the folder, the checkpoint prefix or the file.
  std::string file{};                    // The file to report at when nothing more exact is known. It exists.
  bool is_folder = false;
  Promises promises{};
  bool is_named = false;                               // A person named its file.
  std::vector<std::string> other_paths{};              // Those that lead to it through links.
  const google::protobuf::Descriptor* type = nullptr;  // Set by the user, for `file`.
  std::shared_ptr<const Tree> mounted{};               // Keeps `tree` alive: see Format::mount.
};

}  // namespace modellint
