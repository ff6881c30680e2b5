#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/folder.h"
#include "model/model_options.h"
#include "model/model_source.h"

namespace modellint {

class Model;

// How an entry of a folder came up.
enum class Mention {
  kWalked,     // In the search of a folder.
  kNamed,      // A person named it. It may be missing, as a checkpoint's prefix is.
  kCommitted,  // A commit changes or deletes it.
};

// A format's word on an entry of a folder. What lies below a claimed folder belongs to that claim.
struct Claim {
  // Those that the entry is, or is a part of. None for what the format knows to be no model.
  std::vector<ModelSource> models{};
  // Named like a model's file without being one, so that even a search counts it as skipped.
  bool is_lookalike = false;
  // For what may hold a model and is passed over, the reason that reports give: "ONNX is not read".
  std::string why_unread{};
  // It is a file that the tree also lists as a folder, and is searched like one.
  bool is_searched = false;
};

struct Format {
  // By names and a few bytes. Nothing for an entry that is not this format's concern. Discovery fills in each model's
  // `tree` and `format`.
  std::optional<Claim> (*claim)(const Folder& folder, const FolderEntry& entry, Mention mention);
  // Null if the files turn out to be no model. One that cannot be read is still a model, with file faults.
  std::unique_ptr<Model> (*load)(const ModelSource& source, const ModelOptions& options);
  // For a format whose models can be folders: whether this is one.
  bool (*is_model_folder)(const Tree& tree, const std::string& folder) = nullptr;
  // For a format whose files hold other models: a view of the tree in which paths lead on into such files. Discovery
  // and all models read through it. Null if the tree is such a view.
  std::shared_ptr<const Tree> (*mount)(const Tree& tree) = nullptr;
};

// The first claim wins. The last format also loads what has no name to go by: standard input, and files under `--type`.
using FormatList = std::span<const Format* const>;

}  // namespace modellint
