#include "formats/tensorflow/graph/ports.h"

#include <algorithm>
#include <limits>

#include "model/protobuf/map_entries.h"

namespace modellint {
namespace {

using tensorflow::AttrValue;

bool IsAllowedType(const tensorflow::OpDef::AttrDef* def, int type) {
  const auto data_type = static_cast<DataType>(type);
  if (!IsDefinedType(data_type) || IsRefType(data_type)) return false;
  if (def == nullptr || !def->has_allowed_values()) return true;
  const auto& allowed = def->allowed_values().list().type();
  return std::find(allowed.begin(), allowed.end(), type) != allowed.end();
}

bool MeetsMinimum(const tensorflow::OpDef::AttrDef* def, int64_t count) {
  return count >= 0 && (def == nullptr || !def->has_minimum() || count >= def->minimum());
}

// Appends the runs of one argument after another.
class ArgExpander {
 public:
  ArgExpander(const tensorflow::OpDef& op, const AttrEntries& attrs, std::vector<PortRun>& runs)
      : op_(op), attrs_(attrs), runs_(runs) {}

  bool Expand(const tensorflow::OpDef::ArgDef& arg) {
    if (!arg.type_list_attr().empty()) return ExpandList(arg);
    int64_t count = 1;
    if (!arg.number_attr().empty()) {
      const AttrValue* number = AttrOrDefault(&op_, attrs_, arg.number_attr());
      if (number == nullptr || number->value_case() != AttrValue::kI) return false;
      count = number->i();
      if (!MeetsMinimum(FindAttrDef(op_, arg.number_attr()), count) || count > std::numeric_limits<int>::max()) {
        return false;
      }
    }
    Append(arg, count, SingleTypeOf(arg));
    return true;
  }

 private:
  DataType SingleTypeOf(const tensorflow::OpDef::ArgDef& arg) const {
    if (arg.type_attr().empty()) return IsDefinedType(arg.type()) ? arg.type() : tensorflow::DT_INVALID;
    const AttrValue* value = AttrOrDefault(&op_, attrs_, arg.type_attr());
    const bool usable = value != nullptr && IsAllowedType(FindAttrDef(op_, arg.type_attr()), value->type());
    return usable ? value->type() : tensorflow::DT_INVALID;
  }

  bool ExpandList(const tensorflow::OpDef::ArgDef& arg) {
    const AttrValue* value = AttrOrDefault(&op_, attrs_, arg.type_list_attr());
    if (value == nullptr || (!value->has_list() && value->value_case() != AttrValue::VALUE_NOT_SET)) return false;
    const auto* def = FindAttrDef(op_, arg.type_list_attr());
    const auto& types = value->list().type();
    if (!MeetsMinimum(def, types.size())) return false;
    if (types.empty()) {
      if (value->list().ByteSizeLong() != 0) return false;  // A list of something else.
      Append(arg, 0, tensorflow::DT_INVALID);
    }
    for (const int type : types) {
      Append(arg, 1, IsAllowedType(def, type) ? static_cast<DataType>(type) : tensorflow::DT_INVALID);
    }
    return true;
  }

  void Append(const tensorflow::OpDef::ArgDef& arg, int64_t count, DataType type) {
    runs_.push_back({&arg, next_port_, count, arg.is_ref() ? RefType(type) : type});
    next_port_ += count;
  }

  const tensorflow::OpDef& op_;
  const AttrEntries& attrs_;
  std::vector<PortRun>& runs_;
  int64_t next_port_ = 0;
};

}  // namespace

const PortRun* Ports::RunAt(int64_t port) const {
  if (port < 0 || port >= size()) return nullptr;
  return &*std::ranges::partition_point(runs_, [&](const PortRun& run) { return run.first + run.count <= port; });
}

DataType Ports::TypeAt(int64_t port) const {
  const PortRun* run = RunAt(port);
  return run != nullptr ? run->type : tensorflow::DT_INVALID;
}

const tensorflow::OpDef::ArgDef* Ports::ArgAt(int64_t port) const {
  const PortRun* run = RunAt(port);
  return run != nullptr ? run->arg : nullptr;
}

std::optional<Ports::Range> Ports::RangeOf(std::string_view arg_name) const {
  for (auto run = runs_.begin(); run != runs_.end();) {
    // A list can have a run for each of thousands of tensors.
    const auto end = std::partition_point(run, runs_.end(), [&](const PortRun& next) { return next.arg == run->arg; });
    if (run->arg->name() == arg_name) return Range{run->first, (end - 1)->first + (end - 1)->count - run->first};
    run = end;
  }
  return std::nullopt;
}

const tensorflow::OpDef::AttrDef* FindAttrDef(const tensorflow::OpDef& op, std::string_view name) {
  for (const auto& attr : op.attr()) {
    if (attr.name() == name) return &attr;
  }
  return nullptr;
}

const AttrValue* AttrOrDefault(const tensorflow::OpDef* op, const AttrEntries& attrs, std::string_view name) {
  if (const AttrValue* given = Lookup(attrs, name)) return given;
  const auto* def = op != nullptr ? FindAttrDef(*op, name) : nullptr;
  return def != nullptr && def->has_default_value() ? &def->default_value() : nullptr;
}

bool ExpandArgs(const tensorflow::OpDef& op, const ArgDefs& args, const AttrEntries& attrs,
                std::vector<PortRun>& runs) {
  const size_t before = runs.size();
  ArgExpander expander(op, attrs, runs);
  if (std::all_of(args.begin(), args.end(), [&](const auto& arg) { return expander.Expand(arg); })) return true;
  runs.resize(before);
  return false;
}

}  // namespace modellint
