#pragma once

#include <set>
#include <string>
#include <string_view>

#include "formats/tensorflow/graph/program.h"

namespace modellint {

// Holds the records of a warm-up file, each a PredictionLog, against the signatures that the server would run them on.
class WarmupCheck {
 public:
  // Without a program, only the form of a record is checked.
  explicit WarmupCheck(const Program* program) : program_(program) {}

  // Why the server would fail on it, to follow "record 3"; empty if it would not.
  std::string ProblemOf(std::string_view record);

 private:
  struct Request;

  std::string ProblemOfPrediction(const Request& request);
  std::string ProblemOfExamples(const Request& request) const;
  std::string ProblemOfShapes(const Request& request, const tensorflow::SignatureDef& signature);

  const Program* program_;
  std::set<std::string> inferred_;  // Each signature and shapes once.
};

}  // namespace modellint
