#pragma once

#include <deque>
#include <vector>

#include "model/model.h"

namespace modellint {

// At most one of the two is null.
struct TensorPair {
  const TensorEntry* before = nullptr;
  const TensorEntry* after = nullptr;

  const TensorEntry& Either() const { return after != nullptr ? *after : *before; }
  bool IsOfOneForm() const {
    return before != nullptr && after != nullptr && before->dtype == after->dtype && before->shape == after->shape;
  }
};

// The weights of a model and of its previous one, each variable once. For Model::Derived.
class TensorPairs {
 public:
  explicit TensorPairs(const Model& model);

  const std::vector<TensorPair>& all() const { return pairs_; }

 private:
  std::deque<TensorEntry> before_;
  std::deque<TensorEntry> after_;
  std::vector<TensorPair> pairs_;
};

}  // namespace modellint
