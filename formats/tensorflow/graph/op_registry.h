#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "proto/graph.pb.h"

namespace modellint {

// The ops of one TensorFlow release. Safe to use from any thread.
class OpRegistry {
 public:
  // Oldest first.
  static std::span<const OpRegistry> All();
  static const OpRegistry& Newest();
  // "2.15" or "2.15.1". Null for a release that we do not know.
  static const OpRegistry* ForRelease(std::string_view release);

  // "2.15"
  std::string_view release() const { return release_; }
  int graph_version() const { return graph_version_; }

  // Does not parse the definition.
  bool Has(std::string_view name) const;
  // Null if the release lacks the op. A definition is parsed when it is first asked for.
  const tensorflow::OpDef* Find(std::string_view name) const;
  // Sorted.
  std::vector<std::string_view> Names() const;

 private:
  friend class OpHistory;

  OpRegistry(size_t index, std::string_view release, int graph_version)
      : index_(index), release_(release), graph_version_(graph_version) {}

  size_t index_;  // In All().
  std::string_view release_;
  int graph_version_;
};

// The oldest release that has the op, or null.
const OpRegistry* FirstReleaseWith(std::string_view op);

}  // namespace modellint
