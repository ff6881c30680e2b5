#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/place.h"
#include "model/tensor_spec.h"

namespace modellint {

// A graph as every format can describe it. Names are as the model has them, not yet escaped, and lists are in the
// file's order. Of two signatures or ports with one name, the last counts.

// A real value is `scale * (stored - zero_point)`.
struct PortQuantization {
  float scale = 0;
  int64_t zero_point = 0;

  bool operator==(const PortQuantization& other) const = default;
};

struct PortSpec {
  std::string key;
  TensorSpec spec;
  std::vector<std::string> tensors{};  // What stands behind the key.
  bool has_default = false;
  Place dtype_place{};
  Place shape_place{};
  std::optional<int64_t> position{};  // Where callers can ask for it by number.
  std::optional<PortQuantization> quantization{};
};

// The inputs or the outputs of a signature.
struct PortList {
  std::vector<PortSpec> ports{};
  Place place{};
};

struct SignatureSpec {
  std::string name;  // Empty for a graph that is called without one.
  std::string method{};
  PortList inputs{};
  PortList outputs{};
};

struct OpUse {
  std::string op;
  int64_t count = 0;
  std::string first_user{};  // For messages: "node 'a'".
  Place first{};
  bool is_also_function = false;  // A function of the model takes the op's name, which must not hide it from a policy.
  std::vector<int32_t> versions{};  // Ascending, where ops have versions.
};

// The nodes of one op that compute with more than 8 bits.
struct WideOpUse {
  OpUse use;
  DataType dtype = tensorflow::DT_INVALID;  // That of the first.
};

// What is known of a graph whose file fixes each tensor's type and size.
struct DeviceNeeds {
  int64_t arena_bytes = 0;            // A lower bound for the memory of the tensors that are no constants.
  std::vector<WideOpUse> wide_ops{};  // Sorted by name.
};

// What a format calls the parts of a graph.
struct GraphTerms {
  std::string_view node = "node";
  std::string_view function = "function";
  std::string_view release = "release";
  std::string_view writer = "TensorFlow";
};

// The oldest release that has all ops of a graph but the unknown ones.
struct OpAge {
  std::string oldest_release{};
  bool may_be_older = false;                // It is the oldest one that we know.
  std::vector<std::string> limiting_ops{};  // Those that the release before it lacks.
  std::vector<std::string> unknown_ops{};
};

// A meta graph, a GraphDef, or all subgraphs of a .tflite file.
struct GraphSummary {
  Place place{};
  GraphTerms terms{};
  std::vector<std::string> tags{};  // Sorted, each once.
  std::string written_by{};         // A release of `terms.writer`, if the file says.
  std::vector<SignatureSpec> signatures{};
  Place signatures_place{};
  bool is_positional = false;            // Callers may go by the order of signatures and ports.
  std::vector<PortSpec> placeholders{};  // Of a graph without signatures.
  int64_t nodes = 0;                     // With those in functions.
  int64_t nodes_in_functions = 0;
  int64_t functions = 0;
  std::vector<OpUse> ops{};  // Sorted by name.
  OpAge age{};
  std::optional<DeviceNeeds> device{};

  // By the tag that servers ask for.
  bool IsServed() const { return std::ranges::find(tags, "serve") != tags.end(); }
};

}  // namespace modellint
