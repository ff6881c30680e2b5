#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/pattern.h"
#include "formats/keras/releases.h"
#include "model/model.h"

namespace modellint {

// The errors are in the order of their stages. Those of one stage hide all later ones.
enum class KerasFault : uint8_t {
  kWrongEnding,
  kBadConfig,
  kUnknownClass,
  kUnknownArgument,
  kBadArgument,
  kDuplicate,
  kDangling,
  kCycle,
  kOperand,
  kWeightCount,
  kWeightShape,
  kAssetMissing,
  // Warnings.
  kCustomObject,
  kCompileConfig,
  kUnusedWeights,
  kOptimizerState,
};

// One release of Keras at work on one file, and what it finds.
class KerasLoader {
 public:
  struct Setup {
    std::string version;  // One without a table judges no names, and otherwise acts like the nearest that has one.
    std::string writer;   // The version that wrote the file, or empty.
    std::string file;     // To report at.
    std::string weights_file{};
    bool is_h5 = false;
    std::span<const Pattern> custom_objects{};
  };

  explicit KerasLoader(Setup setup);

  const KerasRelease& release() const { return release_; }
  bool is_keras3() const { return release_.is_keras3(); }
  bool knows_names() const { return knows_names_; }
  bool is_h5() const { return setup_.is_h5; }
  const std::string& file() const { return setup_.file; }
  const std::string& writer() const { return setup_.writer; }
  // "Keras 3.15"
  const std::string& name() const { return name_; }
  bool IsSupplied(std::string_view custom_object) const { return MatchesAny(setup_.custom_objects, custom_object); }

  // Later faults of the same kind and subject are only counted.
  void Report(KerasFault kind, std::string subject, std::string message, std::string help = {});
  // From now on, what would be an error only keeps the model from being compiled.
  void set_compiling(bool compiling) { compiling_ = compiling; }

  bool has_errors() const { return has_errors_; }
  std::vector<RuleFault> Errors() const;
  std::vector<RuleFault> Warnings() const;

 private:
  struct Found {
    KerasFault kind;
    Fault fault;
    int64_t repeats = 0;
  };

  static RuleFault Finish(const Found& found);

  Setup setup_;
  const KerasRelease& release_;
  bool knows_names_;
  std::string name_;
  bool compiling_ = false;
  bool has_errors_ = false;
  std::vector<Found> found_;
  std::map<std::pair<KerasFault, std::string>, size_t> index_;
};

}  // namespace modellint
