#include "formats/tensorflow/restore/graph_slices.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>

#include "base/parallel.h"
#include "formats/tensorflow/checkpoint/slice_group.h"
#include "formats/tensorflow/restore/variables.h"

namespace modellint {
namespace {

// A SaveSliceInfoDef, with the variable that holds it unless it is bare.
struct SliceInfo {
  const tensorflow::SaveSliceInfoDef* def;
  const Variable* variable;

  std::string_view name() const {
    return variable != nullptr && !variable->name().empty() ? variable->name() : std::string_view(def->full_name());
  }
};

std::optional<CheckpointFault> SliceListsFault(const SliceInfo& slice) {
  const tensorflow::SaveSliceInfoDef& def = *slice.def;
  if (def.var_offset_size() == def.full_shape_size() && def.var_shape_size() == def.full_shape_size()) {
    return std::nullopt;
  }
  return CheckpointFault{
      CheckpointFault::Kind::kSliceRank,
      {At(def).Field(def.var_offset_size() != def.full_shape_size() ? "var_offset" : "var_shape"),
       std::string(slice.name()),
       fmt::format("slice '{}' has lists of different lengths: {} in full_shape, {} in var_offset and {} in var_shape",
                   slice.name(), def.full_shape_size(), def.var_offset_size(), def.var_shape_size())}};
}

// `complete` is whether these are all the slices that there are.
std::optional<CheckpointFault> FirstFaultOfSlices(std::span<const SliceInfo> slices, bool complete) {
  std::vector<Extent> extents;
  for (const SliceInfo& slice : slices) {
    if (auto fault = SliceListsFault(slice)) return fault;
    for (int axis = 0; axis < slice.def->full_shape_size(); ++axis) {
      extents.push_back({slice.def->var_offset(axis), slice.def->var_shape(axis)});
    }
  }
  SliceGroup group{.name = slices.front().def->full_name(), .complete = complete, .allows_whole_extents = false};
  group.parts.reserve(slices.size());
  std::span<const Extent> rest = extents;
  for (const SliceInfo& slice : slices) {
    const auto rank = static_cast<size_t>(slice.def->full_shape_size());
    group.parts.push_back({.name = slice.name(),
                           .message = slice.def,
                           .full_dims = {slice.def->full_shape().data(), rank},
                           .extents = rest.first(rank)});
    rest = rest.subspan(rank);
  }
  ParallelForRuns(slices.size(), kNodesPerTask, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      if (slices[i].variable == nullptr) continue;
      group.parts[i].dtype = slices[i].variable->dtype();
      group.parts[i].shape = slices[i].variable->shape();
    }
  });
  return FirstFaultOf(group);
}

void AddSliceFault(std::span<const SliceInfo> slices, bool complete, GraphSlices& out) {
  const std::string& name = slices.front().def->full_name();
  if (auto fault = FirstFaultOfSlices(slices, complete)) {
    out.faults.push_back(std::move(*fault));
    out.faulty_names.insert(name);
  }
}

using SliceGroups = std::map<std::string_view, std::vector<SliceInfo>>;

// TensorFlow names a slot `SCOPE/PART/Adam`, and takes all that follows the length of `PART/` for the slot's own name.
// Inside a scope that is another text for each part, so each slot becomes a lone slice of a tensor of its own.
class GarbledSlots {
 public:
  explicit GarbledSlots(const SliceGroups& groups) {
    for (const auto& [name, slices] : groups) {
      for (const SliceInfo& slice : slices) whole_names_.emplace(slice.name(), name);
    }
  }

  void Explain(const SliceInfo& slot, Fault& fault) {
    const std::string_view scope = ScopeOf(slot);
    if (scope.empty()) return;
    auto& cause = causes_[scope];
    if (!cause) {
      const auto message = [scope = std::string(scope)](size_t count, const std::string& names) {
        return fmt::format(
            "the optimizer was built inside the scope '{}', so the parts of its slots are saved as {} "
            "incomplete tensors ({})",
            scope, count, names);
      };
      cause = std::make_shared<const SharedCause>(SharedCause{.message = message});
    }
    fault.cause = cause;
    fault.help = fmt::format(
        "call the optimizer's minimize or apply_gradients outside the variable scope '{}', and save again", scope);
  }

 private:
  std::string_view ScopeOf(const SliceInfo& slot) const {
    constexpr size_t kLongestName = 1000;
    constexpr size_t kNone = std::string_view::npos;
    const std::string_view name = slot.name();
    if (name.size() > kLongestName) return {};
    for (size_t start = name.find('/'); start != kNone; start = name.find('/', start + 1)) {
      for (size_t end = name.find('/', start + 1); end != kNone; end = name.find('/', end + 1)) {
        const auto part = whole_names_.find(name.substr(start + 1, end - start - 1));
        if (part == whole_names_.end()) continue;
        if (slot.def->full_name() == fmt::format("{}/{}", part->second, name.substr(end - start)))
          return name.substr(0, start);
      }
    }
    return {};
  }

  std::unordered_map<std::string_view, std::string_view> whole_names_;  // By the name of a part.
  std::map<std::string_view, std::shared_ptr<const SharedCause>> causes_;
};

void AddGroupFaults(const SliceGroups& groups, bool complete, GraphSlices& out) {
  std::optional<GarbledSlots> slots;
  for (const auto& [name, slices] : groups) {
    const size_t before = out.faults.size();
    AddSliceFault(slices, complete, out);
    if (out.faults.size() == before || out.faults.back().kind != CheckpointFault::Kind::kSliceGap) continue;
    if (!slots) slots.emplace(groups);
    slots->Explain(slices.front(), out.faults.back().fault);
  }
}

void AddProgramSliceFaults(const Program& program, GraphSlices& out) {
  SliceGroups groups;
  std::vector<SliceInfo> second_copies;
  bool complete = UnparseableVariablesOf(program).empty();
  for (const Variable& variable : Variable::AllIn(program)) {
    if (variable.def == nullptr || !variable.def->has_save_slice_info_def()) continue;
    const SliceInfo slice{&variable.def->save_slice_info_def(), &variable};
    if (slice.def->full_name().empty()) {
      complete = false;
    } else if (variable.conflicts_with != nullptr) {
      second_copies.push_back(slice);
    } else {
      groups[slice.def->full_name()].push_back(slice);
    }
  }
  AddGroupFaults(groups, complete, out);
  // A second description of one variable is no further slice.
  for (const SliceInfo& slice : second_copies) {
    if (!out.faulty_names.contains(slice.def->full_name())) AddSliceFault({&slice, 1}, false, out);
  }
}

}  // namespace

GraphSlices::GraphSlices(const Model& model) {
  for (const Program& program : Program::AllIn(model)) AddProgramSliceFaults(program, *this);
  SliceInfo bare{model.As<tensorflow::SaveSliceInfoDef>(), nullptr};
  if (const auto* def = model.As<tensorflow::VariableDef>(); def != nullptr && def->has_save_slice_info_def()) {
    bare = {&def->save_slice_info_def(), Variable::AllIn(model).front()};
  }
  if (bare.def != nullptr) AddSliceFault({&bare, 1}, false, *this);
}

}  // namespace modellint
