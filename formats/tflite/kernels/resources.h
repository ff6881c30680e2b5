#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/tflite/kernels/objections.h"

namespace modellint::kernels {

// The variables and tables of a model. They start without a value, and all signatures share them.
class Resources {
 public:
  explicit Resources(bool has_several_entries) : has_several_entries_(has_several_entries) {}

  // A fresh interpreter runs the main subgraph, or a signature.
  void StartEntry() { entries_.emplace_back(); }
  // Follows an operator that has passed its kernel's checks. `in_branch` if it need not run.
  void Follow(std::string_view name, Call& op, size_t subgraph, size_t position, bool in_branch);
  // An operator whose effects are unknown may set any of them.
  void LoseTrack() { lost_track_ = true; }

  // The reads that fail whatever was run before.
  Objections UnsetReads(const TfliteModel& model) const;

 private:
  struct Held {
    Type type;
    std::optional<Dims> dims;
  };
  struct Read {
    std::string resource;
    size_t subgraph;
    size_t position;
    bool in_branch;
    size_t sets_before;  // How many of the entry's `sets` come before it.
  };
  struct Entry {
    std::map<std::string, Held> held;
    std::vector<std::string> sets;
    std::vector<Read> early_reads;
  };

  void CheckHeld(Call& op, const Held& held) const;
  std::set<std::string> Settable() const;

  bool has_several_entries_;
  std::vector<Entry> entries_;
  std::map<std::string, Type> key_types_;  // By table.
  bool lost_track_ = false;
};

}  // namespace modellint::kernels
