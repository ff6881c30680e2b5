#include "rules/custom/path.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "base/limits.h"
#include "base/nearest.h"
#include "base/text.h"
#include "model/protobuf/map_entries.h"
#include "model/protobuf/protobuf_compat.h"

namespace modellint {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using Select = PathStep::Select;

constexpr size_t kMostFieldsListed = 20;

const FieldDescriptor* LeafOfStep(const PathStep& step) {
  if (!step.is_map || step.select == Select::kWhole) return step.field;
  return step.field->message_type()->field(step.select == Select::kKeys ? 0 : 1);
}

bool TakePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

Result<const FieldDescriptor*> TakeField(std::string_view& rest, const Descriptor& type) {
  const std::string_view name = rest.substr(0, rest.find_first_of(".["));
  rest.remove_prefix(name.size());
  if (name.empty()) return Fail("a field name is missing");
  if (name == "@name") return Fail("'@name' must be the whole path");
  if (name == "@key") return Fail("'.@key' must follow the name of a map");
  if (name.starts_with('@')) return Fail("'{}' is neither '@name' nor '@key'", name);
  if (const FieldDescriptor* field = type.FindFieldByName(std::string(name))) return field;
  std::vector<std::string_view> names;
  names.reserve(type.field_count());
  for (int i = 0; i < type.field_count(); ++i) names.push_back(View(type.field(i)->name()));
  const std::string near = DidYouMean(name, names);
  return Fail("{} has no field '{}'{}", View(type.full_name()), name,
              near.empty() ? "; its fields are " + QuotedList(names, kMostFieldsListed) : near);
}

// `rest` starts at the opening quote.
Status TakeKey(std::string_view& rest, PathStep& step) {
  const char quote = rest.front();
  size_t i = 1;
  for (; i < rest.size() && rest[i] != quote; ++i) {
    if (rest[i] == '\\' && i + 1 < rest.size()) ++i;
    step.key += rest[i];
  }
  rest.remove_prefix(std::min(i + 1, rest.size()));
  if (!TakePrefix(rest, "]")) return Fail("the key '{}' lacks its closing quote or bracket", step.key);
  if (!step.is_map) return Fail("'{}' is a list, not a map: write [0] or [*]", View(step.field->name()));
  step.select = Select::kKey;
  return {};
}

// `rest` starts after the opening bracket.
Status TakeSelector(std::string_view& rest, PathStep& step) {
  const std::string_view name = View(step.field->name());
  if (!step.field->is_repeated()) return Fail("'{}' is neither a list nor a map", name);
  if (rest.starts_with('"') || rest.starts_with('\'')) return TakeKey(rest, step);
  const std::string_view inside = rest.substr(0, rest.find(']'));
  rest.remove_prefix(inside.size());
  if (!TakePrefix(rest, "]")) return Fail("a closing bracket is missing");
  const std::optional<int64_t> index = ParseNumber<int64_t>(inside);
  if (inside == "*") {
    step.select = Select::kAll;
  } else if (!step.is_map && index) {
    step.select = Select::kIndex;
    step.index = *index;
  } else if (!step.is_map) {
    return Fail("'{}' is a list, and '{}' is neither an index nor *", name, inside);
  } else if (index && step.field->message_type()->field(0)->cpp_type() != FieldDescriptor::CPPTYPE_STRING) {
    step.select = Select::kKey;
    step.key = std::to_string(*index);
  } else {
    return Fail("'{}' is a map: write [\"{}\"] or [*]", name, index ? "key" : inside);
  }
  return {};
}

Result<PathStep> TakeStep(std::string_view& rest, const Descriptor& type) {
  const Result<const FieldDescriptor*> field = TakeField(rest, type);
  if (!field) return field.error();
  PathStep step{.field = *field, .is_map = IsEntryList(**field)};
  if (step.is_map && (rest == ".@key" || rest == "[*].@key")) {
    step.select = Select::kKeys;
    rest = {};
  } else if (TakePrefix(rest, "[")) {
    if (const Status taken = TakeSelector(rest, step); !taken) return taken.error();
  }
  return step;
}

// The type in which the path goes on after this step.
Result<const Descriptor*> TypeAfterStep(const PathStep& step, std::string_view rest) {
  const std::string_view name = View(step.field->name());
  if (rest.starts_with("@key")) return Fail("'.@key' must follow the name of a map, and end the path");
  if (step.field->is_repeated() && step.select == Select::kWhole) {
    return step.is_map ? Fail("'{0}' is a map: write {0}[*] or {0}[\"key\"]", name)
                       : Fail("'{0}' is a list: write {0}[*] or {0}[0]", name);
  }
  const Descriptor* type = LeafOfStep(step)->message_type();
  if (type == nullptr) return Fail("'{}' holds no message, so it has no fields", name);
  return type;
}

class PathFollower {
 public:
  PathFollower(std::span<const PathStep> steps, const Document* document, const ValuePath::Visitor& visit)
      : steps_(steps), document_(document), visit_(visit) {
    taken_.reserve(steps.size());
  }

  bool Follow(const google::protobuf::Message& message) {
    const PathStep& step = steps_[taken_.size()];
    const PathValue whole{
        .kind = PathValue::Kind::kField, .owner = &message, .field = step.field, .document = document_};
    if (step.select != Select::kWhole) return step.is_map ? FollowMap(step, message) : FollowList(step, whole);
    const bool is_absent = !step.field->is_repeated() && step.field->message_type() != nullptr && !whole.IsSet();
    return is_absent ? visit_({}, taken_) : Take({&step}, whole);
  }

 private:
  bool Take(const TakenStep& taken, const PathValue& value) {
    taken_.push_back(taken);
    const bool go_on = taken_.size() == steps_.size() ? visit_(value, taken_) : Follow(value.Message());
    taken_.pop_back();
    return go_on;
  }

  bool FollowList(const PathStep& step, const PathValue& list) {
    const int size = list.owner->GetReflection()->FieldSize(*list.owner, step.field);
    if (step.select == Select::kIndex) {
      const int64_t index = step.index < 0 ? size + step.index : step.index;
      if (index < 0 || index >= size) return visit_({}, taken_);
      return Take({&step, static_cast<int>(index)}, list.Element(static_cast<int>(index)));
    }
    for (int i = 0; i < size; ++i) {
      if (!Take({&step, i}, list.Element(i))) return false;
    }
    return true;
  }

  bool FollowMap(const PathStep& step, const google::protobuf::Message& message) {
    const auto take = [&](const google::protobuf::Message* entry) {
      return Take({.step = &step, .entry = entry},
                  step.select == Select::kKeys ? EntryKey(*entry) : EntryValue(*entry));
    };
    if (step.select != Select::kKey) return std::ranges::all_of(EntriesOf(message, *step.field), take);
    const auto& from = *message.GetReflection();
    for (int i = from.FieldSize(message, step.field); i-- > 0;) {
      const google::protobuf::Message& entry = from.GetRepeatedMessage(message, step.field, i);
      if (KeyTextOf(entry) == step.key) return take(&entry);
    }
    return visit_({}, taken_);
  }

  std::span<const PathStep> steps_;
  const Document* document_;
  const ValuePath::Visitor& visit_;
  std::vector<TakenStep> taken_;
};

// `taken` is null for a step past what exists.
std::string SelectorText(const PathStep& step, const TakenStep* taken) {
  switch (step.select) {
    case Select::kWhole:
      return "";
    case Select::kIndex:
      return fmt::format("[{}]", step.index);
    case Select::kKey:
      return fmt::format("[\"{}\"]", step.key);
    case Select::kKeys:
      return ".@key";
    case Select::kAll:
      if (taken == nullptr) return "[*]";
      return step.is_map ? fmt::format("[\"{}\"]", KeyTextOf(*taken->entry)) : fmt::format("[{}]", taken->index);
  }
  return "";
}

}  // namespace

Result<ValuePath> ValuePath::Compile(std::string_view text, const Descriptor& type) {
  ValuePath path;
  path.text_ = text;
  if (text == "@name") return path;
  const Descriptor* current = &type;
  std::string_view rest = text;
  while (path.steps_.size() < kMaxMessageDepth) {
    Result<PathStep> step = TakeStep(rest, *current);
    if (!step) return step.error();
    path.steps_.push_back(std::move(*step));
    if (rest.empty()) return path;
    if (!TakePrefix(rest, ".")) return Fail("a dot is missing before '{}'", rest);
    const Result<const Descriptor*> next = TypeAfterStep(path.steps_.back(), rest);
    if (!next) return next.error();
    current = *next;
  }
  return Fail("it has more than the limit of {} fields", kMaxMessageDepth);
}

const FieldDescriptor* ValuePath::leaf() const { return steps_.empty() ? nullptr : LeafOfStep(steps_.back()); }

ValuePath::Yield ValuePath::yield() const {
  if (steps_.empty()) return Yield::kScalar;
  const PathStep& last = steps_.back();
  if (last.field->is_repeated() && last.select == Select::kWhole) return last.is_map ? Yield::kMap : Yield::kList;
  return leaf()->message_type() != nullptr ? Yield::kMessage : Yield::kScalar;
}

bool ValuePath::ForEachValue(const google::protobuf::Message& root, std::string_view name, const Document* document,
                             const Visitor& visit) const {
  if (steps_.empty()) return visit({.kind = PathValue::Kind::kName, .name = name}, {});
  return PathFollower(steps_, document, visit).Follow(root);
}

std::string ValuePath::TextOf(const std::vector<TakenStep>& taken) const {
  if (steps_.empty()) return text_;
  std::string text;
  for (size_t i = 0; i < steps_.size(); ++i) {
    text += fmt::format("{}{}{}", i == 0 ? "" : ".", View(steps_[i].field->name()),
                        SelectorText(steps_[i], i < taken.size() ? &taken[i] : nullptr));
  }
  return text;
}

std::vector<FieldStep> ValuePath::FieldStepsOf(const std::vector<TakenStep>& taken) const {
  std::vector<FieldStep> steps;
  for (const TakenStep& step : taken) {
    steps.push_back({std::string(View(step.step->field->name())), step.index});
    if (step.entry != nullptr) steps.back().key = KeyTextOf(*step.entry);
  }
  if (taken.size() < steps_.size()) {
    const PathStep& missing = steps_[taken.size()];
    steps.push_back({std::string(View(missing.field->name())), missing.select == Select::kIndex ? missing.index : -1});
    if (missing.select == Select::kKey) steps.back().key = missing.key;
  }
  return steps;
}

}  // namespace modellint
