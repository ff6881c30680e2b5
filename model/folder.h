#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/derived.h"
#include "base/tree.h"
#include "model/model_source.h"

namespace modellint {

// One folder, as formats see it while models are searched for.
class Folder {
 public:
  Folder(const Tree& tree, std::string path, std::optional<Listing> entries = std::nullopt)
      : tree_(tree), path_(std::move(path)), entries_(std::move(entries)) {}

  const Tree& tree() const { return tree_; }
  const std::string& path() const { return path_; }
  // Listed on first use. Empty if that fails.
  const Listing& entries() const;

  std::string PathOf(std::string_view name) const;
  // A model that is this one file.
  ModelSource FileModel(std::string_view kind, std::string_view name) const;

  // A format's index of the folder, made once by `T(const Folder&)`.
  template <typename T>
  const T& Derived() const {
    return derived_.Get<T>(*this);
  }

 private:
  const Tree& tree_;
  std::string path_;
  mutable std::optional<Listing> entries_;
  mutable DerivedValues derived_;
};

// Whether there is something under the name that could be opened as a file, or be reported if it cannot.
inline bool MayBeFile(EntryType type) { return type == EntryType::kFile || type == EntryType::kOther; }

}  // namespace modellint
