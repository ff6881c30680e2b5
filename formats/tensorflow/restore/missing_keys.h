#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/restore/restore_source.h"

namespace modellint {

inline constexpr std::string_view kMayDifferHelp =
    "if it is to start from its initial value, leave it out of the restore and list it under `may-differ`";

// Works out what the keys that a graph reads in vain may be called in the checkpoint.
class MissingKeys {
 public:
  explicit MissingKeys(const RestoreSource& source) : source_(source) {}

  // Tell it of every key that the graph reads, then call Guess.
  void AddFound(const StoredTensor& tensor) { read_.insert(&tensor); }
  void AddMissing(std::string key, Shape shape) { missing_.push_back({std::move(key), std::move(shape)}); }
  void Guess();

  // The unread tensor that the missing key at this position may stand for, or null.
  const StoredTensor* Meant(size_t position) const;
  // For that key: "; did you mean 'x'?" or "", and a `help` line or "".
  std::string Suggestion(size_t position) const;
  std::string Help(size_t position) const;
  // What it has in common with other keys: "; they are stored with 'a/' in the place of 'b/'", or "".
  std::string SharedSuggestion(size_t position) const;

 private:
  struct Missing {
    std::string key;
    Shape shape;
  };
  struct Rename {
    std::string from;
    std::string to;
    size_t finds = 0;
  };

  std::vector<Rename> RenamesFor(const Missing& missing) const;
  void Try(Rename rename);
  // The unread tensor that the key leads to under this rename; Renamed also asks for its shape.
  const StoredTensor* Unread(const Missing& missing, const Rename& rename) const;
  const StoredTensor* Renamed(const Missing& missing, const Rename& rename) const;
  const Rename* RenameThatFinds(size_t position) const;

  const RestoreSource& source_;
  std::unordered_set<const StoredTensor*> read_;
  std::vector<const StoredTensor*> unread_;
  std::vector<Missing> missing_;
  std::set<std::pair<std::string, std::string>> tried_;
  std::vector<Rename> renames_;  // The one that finds most comes first.
};

}  // namespace modellint
