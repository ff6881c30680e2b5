#include "rules/custom/conditions.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "base/byte_size.h"
#include "base/nearest.h"
#include "base/text.h"
#include "model/dtype.h"
#include "model/protobuf/protobuf_compat.h"
#include "model/tensor_spec.h"
#include "rules/custom/view_messages.h"

namespace modellint {
namespace {

using google::protobuf::FieldDescriptor;
using Yield = ValuePath::Yield;
using TestOrMistake = Result<ValueTest, ConfigMistake>;

constexpr size_t kMostValuesInDemand = 12;

FieldDescriptor::CppType LeafType(const ValuePath& path) {
  return path.leaf() == nullptr ? FieldDescriptor::CPPTYPE_STRING : path.leaf()->cpp_type();
}

bool IsRealType(FieldDescriptor::CppType type) {
  return type == FieldDescriptor::CPPTYPE_FLOAT || type == FieldDescriptor::CPPTYPE_DOUBLE;
}

bool IsNumberType(FieldDescriptor::CppType type) {
  return type != FieldDescriptor::CPPTYPE_STRING && type != FieldDescriptor::CPPTYPE_BOOL &&
         type != FieldDescriptor::CPPTYPE_ENUM && type != FieldDescriptor::CPPTYPE_MESSAGE;
}

Result<long double> NumberOperand(std::string_view text, FieldDescriptor::CppType type) {
  const std::optional<double> real = ParseNumber<double>(text);
  // Rounded as the field is, or a float field of 0.1 would be above a `max` of 0.1.
  if (type == FieldDescriptor::CPPTYPE_FLOAT && real && std::abs(*real) <= std::numeric_limits<float>::max()) {
    return static_cast<long double>(static_cast<float>(*real));
  }
  if (const auto whole = ParseNumber<int64_t>(text)) return static_cast<long double>(*whole);
  if (const auto whole = ParseNumber<uint64_t>(text)) return static_cast<long double>(*whole);
  if (real && !std::isnan(*real)) return static_cast<long double>(*real);
  if (const Result<int64_t> size = ParseSize(text)) return static_cast<long double>(*size);
  return Fail("'{}' is not a number", text);
}

Result<long double> EnumOperand(const std::string& text, const google::protobuf::EnumDescriptor& type) {
  if (const auto* known = type.FindValueByName(text)) return static_cast<long double>(known->number());
  NearestName nearest(text, /*however_far=*/true);
  for (int i = 0; i < type.value_count(); ++i) nearest.Consider(View(type.value(i)->name()));
  std::string meant = nearest.best().value_or("");
  // Python's name, bare or dressed up as an enum's: `float32`, `DT_FLOAT32`.
  if (&type == tensorflow::DataType_descriptor()) {
    const auto dtype = TypeNamed(ToLower(text.starts_with("DT_") ? text.substr(3) : text));
    if (dtype) meant = tensorflow::DataType_Name(*dtype);
  }
  return Fail("{} has no value '{}'; did you mean '{}'?", View(type.full_name()), text, meant);
}

// For any scalar but text.
Result<long double> ComparedOperand(const std::string& text, const ValuePath& path) {
  const FieldDescriptor::CppType type = LeafType(path);
  if (type == FieldDescriptor::CPPTYPE_ENUM) return EnumOperand(text, *path.leaf()->enum_type());
  if (type == FieldDescriptor::CPPTYPE_BOOL) {
    const std::string lower = ToLower(text);
    if (lower != "true" && lower != "false") return Fail("'{}' is neither true nor false", text);
    return lower == "true" ? 1.0L : 0.0L;
  }
  Result<long double> number = NumberOperand(text, type);
  if (number && !IsRealType(type) && std::trunc(*number) != *number) return Fail("'{}' is not a whole number", text);
  return number;
}

// The view's dtypes are text, in which a misspelt one would never be equal to any.
Status CheckDtypeOperand(const std::string& text, const ValuePath& path) {
  const FieldDescriptor* leaf = path.leaf();
  if (leaf == nullptr || View(leaf->name()) != "dtype" || !IsViewType(*leaf->containing_type())) return {};
  if (TypeNamed(text) || text == kCompositeName) return {};
  if (DataType meant{}; tensorflow::DataType_Parse(text, &meant) && IsDefinedType(meant))
    return Fail("unknown dtype '{}'; did you mean '{}'?", text, TypeName(meant));
  return Fail("unknown dtype '{}'{}", text, DidYouMean(text, TypeNames()));
}

// The demand is the values alone: "'a'", "one of 1, 2".
TestOrMistake EqualityTest(const std::vector<SpecText>& operands, const ValuePath& path) {
  const bool is_text = LeafType(path) == FieldDescriptor::CPPTYPE_STRING;
  std::unordered_set<std::string> texts;
  std::vector<long double> numbers;
  std::string demand = operands.size() > 1 ? "one of " : "";
  for (size_t i = 0; i < operands.size(); ++i) {
    const std::string& text = operands[i].text;
    if (i < kMostValuesInDemand) demand += (i == 0 ? "" : ", ") + (is_text ? "'" + text + "'" : text);
    if (is_text) {
      if (const Status known = CheckDtypeOperand(text, path); !known)
        return ConfigMistake{operands[i].at, known.error().message};
      texts.insert(text);
      continue;
    }
    const Result<long double> number = ComparedOperand(text, path);
    if (!number) return ConfigMistake{operands[i].at, number.error().message};
    numbers.push_back(*number);
  }
  if (operands.size() > kMostValuesInDemand)
    demand += fmt::format(" and {} more", operands.size() - kMostValuesInDemand);
  if (is_text) return ValueTest{[texts](const PathValue& value) { return texts.contains(value.Text()); }, demand};
  return ValueTest{
      [numbers](const PathValue& value) { return std::ranges::find(numbers, value.Number()) != numbers.end(); },
      demand};
}

TestOrMistake InTest(const std::vector<SpecText>& operands, const ValuePath& path) {
  TestOrMistake test = EqualityTest(operands, path);
  if (test) test->demand = "be " + test->demand;
  return test;
}

TestOrMistake ContainsTest(const SpecText& operand, const ValuePath& path) {
  const TestOrMistake equality = EqualityTest({operand}, path);
  if (!equality) return equality.error();
  const auto holds = [equals = equality->holds](const PathValue& list) {
    for (auto i = static_cast<int>(list.Count()); i-- > 0;) {
      if (equals(list.Element(i))) return true;
    }
    return false;
  };
  return ValueTest{holds, "contain " + equality->demand};
}

TestOrMistake BoundTest(const SpecText& operand, bool is_min, const ValuePath& path) {
  const Result<long double> bound = NumberOperand(operand.text, LeafType(path));
  if (!bound) return ConfigMistake{operand.at, bound.error().message};
  const auto holds = [is_min, limit = *bound](const PathValue& value) {
    return is_min ? value.Number() >= limit : value.Number() <= limit;
  };
  return ValueTest{holds, fmt::format("be at {} {}", is_min ? "least" : "most", operand.text)};
}

ValueTest CountTest(const CountRange& range) {
  const int64_t least = range.min.value_or(0);
  const int64_t most = range.max.value_or(std::numeric_limits<int64_t>::max());
  std::string bounds = "at least " + Counted(least, "element");
  if (range.max) {
    const std::string from = range.min ? fmt::format("{} to", least) : "at most";
    bounds = fmt::format("{} {}", least == most ? "exactly" : from, Counted(most, "element"));
  }
  const auto holds = [least, most](const PathValue& value) {
    const int64_t count = value.Count();
    return count >= least && count <= most;
  };
  return {holds, "have " + bounds};
}

ValueTest MatchTest(const Pattern& pattern) {
  return {[pattern](const PathValue& value) { return pattern.Matches(value.Text()); },
          fmt::format("match '{}'", pattern.text())};
}

ValueTest SetTest(bool wanted) {
  return {[wanted](const PathValue& value) { return value.IsSet() == wanted; }, wanted ? "be set" : "be unset",
          !wanted};
}

TestOrMistake NegatedTest(const TestsSpec& spec, const ValuePath& path) {
  const Result<ValueTests, ConfigMistake> inner = ValueTests::Compile(spec, path);
  if (!inner) return inner.error();
  const std::string demands = inner->Demands();
  return ValueTest{[tests = *inner](const PathValue& value) { return tests.FirstFailing(value) != nullptr; },
                   Contains(demands, " and ") ? "not (" + demands + ")" : "not " + demands};
}

// Empty if every test fits what the path leads to.
std::string MisfitOfTests(const TestsSpec& spec, const ValuePath& path) {
  const Yield yield = path.yield();
  const bool is_many = yield == Yield::kList || yield == Yield::kMap;
  if ((spec.in || spec.matches || spec.min || spec.max) && yield != Yield::kScalar) {
    if (!is_many) return "is a message, which only 'set' can test; go on to one of its fields";
    return fmt::format("is a {}; add [*] to test each of its values, or use 'count'",
                       yield == Yield::kMap ? "map" : "list");
  }
  if ((spec.min || spec.max) && !IsNumberType(LeafType(path))) return "is not a number, so it has no 'min' or 'max'";
  if (spec.count && !is_many) return "is neither a list nor a map, so it has no 'count'";
  if (spec.contains && yield == Yield::kMap) return "is a map; to demand a key, add [\"key\"] and test {set: true}";
  if (spec.contains && (yield != Yield::kList || LeafType(path) == FieldDescriptor::CPPTYPE_MESSAGE)) {
    return "is no list of plain values, which 'contains' needs; for a part of a text, use 'matches'";
  }
  if (spec.min && spec.max) {
    const Result<long double> min = NumberOperand(spec.min->text, LeafType(path));
    const Result<long double> max = NumberOperand(spec.max->text, LeafType(path));
    if (min && max && *min > *max) return "has a 'min' above its 'max', so nothing can pass";
  }
  return "";
}

}  // namespace

Result<ValueTests, ConfigMistake> ValueTests::Compile(const TestsSpec& spec, const ValuePath& path) {
  if (const std::string misfit = MisfitOfTests(spec, path); !misfit.empty()) {
    return ConfigMistake{spec.at, fmt::format("'{}' {}", path.text(), misfit)};
  }
  std::vector<TestOrMistake> made;
  if (spec.set) made.emplace_back(SetTest(*spec.set));
  if (spec.in) made.push_back(InTest(*spec.in, path));
  if (spec.matches) made.emplace_back(MatchTest(*spec.matches));
  if (spec.min) made.push_back(BoundTest(*spec.min, /*is_min=*/true, path));
  if (spec.max) made.push_back(BoundTest(*spec.max, /*is_min=*/false, path));
  if (spec.count) made.emplace_back(CountTest(*spec.count));
  if (spec.contains) made.push_back(ContainsTest(*spec.contains, path));
  if (spec.negated) made.push_back(NegatedTest(*spec.negated, path));

  ValueTests compiled;
  for (TestOrMistake& test : made) {
    if (!test) return test.error();
    compiled.tests_.push_back(std::move(*test));
  }
  return compiled;
}

const ValueTest* ValueTests::FirstFailing(const PathValue& value) const {
  for (const ValueTest& test : tests_) {
    if (!(value.kind == PathValue::Kind::kAbsent ? test.accepts_absent : test.holds(value))) return &test;
  }
  return nullptr;
}

std::string ValueTests::Demands() const {
  std::string demands;
  for (const ValueTest& test : tests_) demands += (demands.empty() ? "" : " and ") + test.demand;
  return demands;
}

}  // namespace modellint
