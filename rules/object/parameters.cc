#include "rules/object/parameters.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "model/protobuf/map_entries.h"

namespace modellint {
namespace {

using tensorflow::StructuredValue;

// TensorFlow turns any text, such as the input name of a signature, into a parameter name.
std::string AsParameterName(std::string_view text) {
  std::string name(text);
  for (char& c : name) {
    if (!IsPythonIdentifier({&c, 1}) && !IsDigits({&c, 1})) c = '_';
  }
  return IsPythonIdentifier(name) && !name.starts_with('_') ? name : "arg_" + name;
}

}  // namespace

std::optional<TraceArguments> ArgumentsOf(const tensorflow::SavedConcreteFunction& trace) {
  const NestItems* pair = ItemsOf(trace.canonicalized_input_signature());
  if (pair == nullptr || pair->size() != 2) return std::nullopt;
  const NestItems* positional = ItemsOf(pair->Get(0));
  if (positional == nullptr || !pair->Get(1).has_dict_value()) return std::nullopt;
  return TraceArguments{*positional, pair->Get(1).dict_value()};
}

const tensorflow::FunctionSpec* FunctionSpecOf(const tensorflow::SavedObject& object) {
  if (object.function().has_function_spec()) return &object.function().function_spec();
  const auto& bare = object.bare_concrete_function();
  return bare.has_function_spec() ? &bare.function_spec() : nullptr;
}

PythonParameters::PythonParameters(const tensorflow::FunctionSpec& spec) {
  if (!ReadArgSpec(spec) || !ApplyInputSignature(spec.input_signature())) return;
  for (size_t i = 0; i < parameters_.size(); ++i) {
    if (!parameters_[i].has_default) required_.push_back(i);
  }
}

bool PythonParameters::Refuse(const google::protobuf::Message& at, std::string problem, bool is_saver_quirk) {
  obstacle_ = LoadObstacle{At(at), std::move(problem), is_saver_quirk};
  return false;
}

bool PythonParameters::ReadArgSpec(const tensorflow::FunctionSpec& spec) {
  const auto& fields = spec.fullargspec().named_tuple_value().values();
  for (const char* name : {"args", "varargs", "varkw", "defaults", "kwonlyargs", "kwonlydefaults", "annotations"}) {
    if (Lookup(fields, name) == nullptr) return Refuse(spec.fullargspec(), fmt::format("lacks the field '{}'", name));
  }
  const StructuredValue& args = *Lookup(fields, "args");
  const NestItems* names = ItemsOf(args);
  const bool has_first = names != nullptr && !names->empty();
  if (spec.is_method() && !has_first) return Refuse(spec, "is that of a method, but has no parameter for 'self'");
  const bool has_self = spec.is_method() || (has_first && names->Get(0).string_value() == "self");

  if (!AddNamed(args, "args", has_self ? 1 : 0)) return false;
  positional_count_ = parameters_.size();
  return AddNamed(*Lookup(fields, "kwonlyargs"), "kwonlyargs", 0) &&
         ReadStarred(*Lookup(fields, "varargs"), "varargs", takes_more_positional_) &&
         ReadStarred(*Lookup(fields, "varkw"), "varkw", takes_more_keywords_) &&
         ReadDefaults(*Lookup(fields, "defaults"), *Lookup(fields, "kwonlydefaults"));
}

bool PythonParameters::AddNamed(const StructuredValue& names, std::string_view field, int first) {
  const NestItems* items = ItemsOf(names);
  if (items == nullptr) return Refuse(names, fmt::format("has no list of names in '{}'", field));
  std::unordered_set<std::string_view> spellings;
  for (int i = first; i < items->size(); ++i) {
    const StructuredValue& item = items->Get(i);
    if (item.string_value().empty()) return Refuse(item, "has a parameter without a name");
    const bool is_new_spelling = spellings.insert(item.string_value()).second;
    std::string name = AsParameterName(item.string_value());
    if (IsPythonKeyword(name)) return Refuse(item, fmt::format("has the keyword '{}' as a parameter", name), true);
    if (!index_.emplace(name, parameters_.size()).second) {
      return Refuse(item, fmt::format("has the parameter '{}' twice", name),
                    is_new_spelling && name != item.string_value());
    }
    parameters_.push_back({.name = std::move(name)});
  }
  return true;
}

bool PythonParameters::ReadStarred(const StructuredValue& name, std::string_view field, bool& is_present) {
  is_present = !name.has_none_value();
  if (!is_present) return true;
  const std::string& text = name.string_value();
  if (!IsPythonIdentifier(text)) return Refuse(name, fmt::format("has '{}' in '{}', which is no name", text, field));
  return !index_.contains(text) || Refuse(name, fmt::format("has the parameter '{}' twice", text));
}

bool PythonParameters::ReadDefaults(const StructuredValue& positional, const StructuredValue& by_keyword) {
  if (const NestItems* values = ItemsOf(positional)) {
    const size_t count = std::min(static_cast<size_t>(values->size()), positional_count_);
    for (size_t i = positional_count_ - count; i < positional_count_; ++i) parameters_[i].has_default = true;
  } else if (!positional.has_none_value()) {
    return Refuse(positional, "has neither a tuple nor None in 'defaults'");
  }
  for (const auto& field : by_keyword.dict_value().fields()) {
    const auto found = index_.find(AsParameterName(field.key()));
    if (found != index_.end()) parameters_[found->second].has_default = true;
  }
  return true;
}

bool PythonParameters::ApplyInputSignature(const StructuredValue& signature) {
  const NestItems* specs = ItemsOf(signature);
  if (specs == nullptr || specs->empty()) return true;
  if (!TensorsIn(signature).only_specs) return Refuse(signature, "has an input_signature with more than tensor specs");
  const auto count = static_cast<size_t>(specs->size());
  if (!takes_more_positional_ && count > parameters_.size()) {
    return Refuse(signature,
                  fmt::format("has {}, but its input_signature has {}", Counted(std::ssize(parameters_), "parameter"),
                              Counted(specs->size(), "spec")));
  }
  for (size_t i = std::min(count, positional_count_); i < parameters_.size(); ++i) {
    if (parameters_[i].has_default) continue;
    return Refuse(signature,
                  fmt::format("has neither a default nor a spec in its input_signature for '{}'", parameters_[i].name));
  }
  if (takes_more_positional_ && count >= positional_count_) fixed_count_ = count;
  takes_more_keywords_ = false;
  return true;
}

std::optional<std::string> PythonParameters::Refusal(const TraceArguments& arguments) const {
  const auto given = static_cast<size_t>(arguments.positional.size());
  if (fixed_count_ ? given > *fixed_count_ : given > positional_count_ && !takes_more_positional_) {
    return fmt::format("has {} where the function takes {}",
                       Counted(arguments.positional.size(), "positional argument"),
                       fixed_count_.value_or(positional_count_));
  }
  const size_t filled = std::min(given, positional_count_);
  std::unordered_set<size_t> by_keyword;
  for (const auto& keyword : arguments.keywords.fields()) {
    const auto found = index_.find(AsParameterName(keyword.key()));
    if (found == index_.end()) {
      if (takes_more_keywords_) continue;
      return fmt::format("has the argument '{}', which is no parameter of the function", keyword.key());
    }
    if (found->second < filled) return fmt::format("has two values for '{}'", keyword.key());
    by_keyword.insert(found->second);
  }
  for (const size_t i : required_) {
    if (i >= filled && !by_keyword.contains(i)) return fmt::format("lacks the argument '{}'", parameters_[i].name);
  }
  if (fixed_count_ && given<*fixed_count_&& * fixed_count_> positional_count_) {
    return fmt::format("has {} where the function takes {}",
                       Counted(arguments.positional.size(), "positional argument"), *fixed_count_);
  }
  return std::nullopt;
}

}  // namespace modellint
