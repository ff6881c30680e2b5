#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/model.h"
#include "model/place.h"

// The means and variances that batch normalization stores.
namespace modellint {

struct NegativeVariance {
  Place place;
  std::string name;
  int64_t index;  // Of the first, in row-major order.
  double value;
  bool is_rooted;  // Whether a graph is seen to take its square root; otherwise only its name says what it is.
};

// Those that epsilon does not make up for.
std::vector<NegativeVariance> FindNegativeVariances(const Model& model);

// A checkpoint whose normalization layers were trained, while all their statistics are as they were initialized.
struct UntouchedStatistics {
  std::string first_mean;
  int64_t layers;
  std::optional<int64_t> steps;
};

std::optional<UntouchedStatistics> FindUntouchedStatistics(const Model& model);

}  // namespace modellint
