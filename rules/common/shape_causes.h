#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/reporter.h"
#include "model/model.h"

namespace modellint {

// Finds what tensors of several shapes have in common that a checkpoint holds in other ones: they are transposed, or
// the model was made wider or narrower by one factor.
class ShapeCauses {
 public:
  void Add(Finding& finding, const Shape& needed, const Shape& held);
  // Gives those findings their cause. `source` is "checkpoint 'a'".
  void Assign(const Model& model, const std::string& source) const;

 private:
  using Sizes = std::pair<int64_t, int64_t>;  // The model's, then the checkpoint's.
  struct Group {
    std::vector<Finding*> findings;
    std::set<std::vector<int64_t>> shapes;
    std::set<Sizes> sizes;
  };

  Group transposed_;
  std::map<Sizes, Group> by_ratio_;
};

}  // namespace modellint
