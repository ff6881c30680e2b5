#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/limits.h"
#include "model/shape_math.h"
#include "proto/tensor.pb.h"

namespace modellint::shapes {

// The types that the variable, list or table behind a handle holds. Only a table has keys.
struct HeldTypes {
  tensorflow::DataType value = tensorflow::DT_INVALID;
  tensorflow::DataType key = tensorflow::DT_INVALID;

  bool operator==(const HeldTypes& other) const = default;
};

// What is known about one tensor. The lists belong to a Pool, so equal lists have equal addresses.
struct Fact {
  const Dims* dims = nullptr;      // Null for an unknown rank.
  const Values* values = nullptr;  // Only with `dims` fully known. Single elements may be kAnyValue.
  const Dims* content = nullptr;   // The shape of the variable, or of the list's elements, behind a handle.
  HeldTypes held{};

  bool operator==(const Fact& other) const = default;
};

inline size_t MixHash(size_t seed, size_t value) { return (seed ^ value ^ (seed >> 29U)) * 0x9E3779B97F4A7C15ULL; }

// Keeps one copy of each list.
class Pool {
 public:
  const std::vector<int64_t>* Intern(const std::vector<int64_t>& list);
  // Null for an unknown rank, and for a malformed shape.
  const Dims* Intern(const tensorflow::TensorShapeProto& proto);

  // All that two compatible descriptions of one tensor say.
  const Dims* Merge(const Dims* a, const Dims* b);
  // What holds for a tensor that is either of two.
  const Dims* Relax(const Dims* a, const Dims* b);
  Fact Relax(const Fact& a, const Fact& b);

 private:
  struct Hash {
    size_t operator()(const std::vector<int64_t>& list) const;
  };

  std::unordered_set<std::vector<int64_t>, Hash> lists_;
  const std::vector<int64_t>* latest_ = nullptr;
  Dims scratch_;
};

inline bool Compatible(int64_t a, int64_t b) { return a == b || a == kAnySize || b == kAnySize; }
bool Compatible(const Dims* a, const Dims* b);

Dims AnyOfRank(int64_t rank);

// Why the message describes no shape, to follow "which"; empty if it is fine.
std::string MalformationOf(const tensorflow::TensorShapeProto& proto);

// "[?, 3]", "[]", "[...]".
std::string ShapeText(const Dims* dims);

}  // namespace modellint::shapes
