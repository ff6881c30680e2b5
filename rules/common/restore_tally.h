#pragma once

#include <string>
#include <vector>

#include "formats/tensorflow/restore/restore_source.h"
#include "model/model.h"

namespace modellint {

// A tensor of the model in a warm start.
struct WantedTensor {
  std::string key;
  std::string variable{};  // Its name, where the key does not tell.
  Shape shape;
  const StoredTensor* stored = nullptr;  // What the restore reads for it.
  bool is_restored = false;
  bool is_parameter = false;
  bool is_reported_if_missing = true;
};

// How much of a model a source restores, whatever the formats of the two.
struct RestoreTally {
  std::vector<WantedTensor> tensors{};
  // Counts of values.
  double parameters = 0;
  double restored = 0;
  std::string why_no_share{};  // Empty if those two are known.

  double percent() const { return 100 * restored / parameters; }
};

// For a sound source that the user has named. The error says why the two cannot be paired.
Result<RestoreTally> TallyRestore(const Model& model, const RestoreSource& source);

// For a finding about a tensor that is not restored. It is a note where `min-restored` alone says how much may be
// missing, and is met.
Severity CeilingOfUnrestored(const Model& model, const RestoreSource& source);

}  // namespace modellint
