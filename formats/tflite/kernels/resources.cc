#include "formats/tflite/kernels/resources.h"

#include <algorithm>

namespace modellint::kernels {

void Resources::CheckHeld(Call& op, const Held& held) const {
  op.Running();
  if (held.type != op.Out().type) {
    // Another signature may have run first, and given it another type.
    op.Object({Defect::kType, has_several_entries_ ? Refuser::kNeither : Refuser::kBoth,
               fmt::format("reads {} as {}, but it holds {}", op.In(0).resource, TypeText(op.Out().type),
                           TypeText(held.type))});
  }
  if (held.dims && op.Out().tensor->shape.empty()) op.Set(0, *held.dims);
}

void Resources::Follow(std::string_view name, Call& op, size_t subgraph, size_t position, bool in_branch) {
  if (name == "HASHTABLE") key_types_.try_emplace(op.Out().resource, TypeWithCode(op.options().input_type));
  if (const auto keys = key_types_.find(op.In(0).resource); keys != key_types_.end() && op.input_count() == 3) {
    op.Running();
    op.NeedsType(op.In(1), keys->second);
  }
  const bool sets = name == "ASSIGN_VARIABLE" || name == "HASHTABLE_IMPORT";
  if (!sets && name != "READ_VARIABLE" && name != "HASHTABLE_FIND") return;
  const std::string& resource = op.In(0).resource;
  Entry& entry = entries_.back();
  if (resource.empty()) {
    lost_track_ |= sets;
  } else if (sets) {
    const Operand& value = op.In(op.input_count() - 1);
    // After a branch it may hold either value.
    entry.held[resource] =
        in_branch ? Held{kUnknownType, {}} : Held{value.type, value.has_made_up_size ? std::nullopt : value.dims};
    entry.sets.push_back(resource);
  } else if (const auto held = entry.held.find(resource); held == entry.held.end()) {
    entry.early_reads.push_back({resource, subgraph, position, in_branch, entry.sets.size()});
  } else if (name == "READ_VARIABLE" && held->second.type != kUnknownType && !lost_track_) {
    CheckHeld(op, held->second);
  }
}

// An entry gets as far as its first certain read of what no other can set.
std::set<std::string> Resources::Settable() const {
  constexpr int kMostRounds = 16;
  std::set<std::string> settable;
  for (int round = 0; round < kMostRounds; ++round) {
    const size_t before = settable.size();
    for (const Entry& entry : entries_) {
      const auto stuck = std::ranges::find_if(
          entry.early_reads, [&](const Read& read) { return !read.in_branch && !settable.contains(read.resource); });
      const size_t reached = stuck != entry.early_reads.end() ? stuck->sets_before : entry.sets.size();
      settable.insert(entry.sets.begin(), entry.sets.begin() + static_cast<ptrdiff_t>(reached));
    }
    if (settable.size() == before) return settable;
  }
  for (const Entry& entry : entries_) settable.insert(entry.sets.begin(), entry.sets.end());
  return settable;
}

Objections Resources::UnsetReads(const TfliteModel& model) const {
  if (lost_track_) return {};
  std::set<std::string> seen = Settable();
  const Read* first = nullptr;
  std::vector<std::string> others;
  for (const Entry& entry : entries_) {
    for (const Read& read : entry.early_reads) {
      if (!seen.insert(read.resource).second) continue;
      if (first != nullptr) others.push_back(read.resource);
      if (first == nullptr) first = &read;
    }
  }
  if (first == nullptr) return {};
  constexpr size_t kMostNamed = 3;
  std::string reason = fmt::format("reads {} before anything gives it a value", first->resource);
  for (size_t i = 0; i < std::min(others.size(), kMostNamed); ++i)
    reason += (i == 0 ? "; likewise " : ", ") + others[i];
  if (others.size() > kMostNamed) reason += fmt::format(" and {} more", others.size() - kMostNamed);
  PlacedObjection found = AboutOperator(model, first->subgraph, first->position,
                                        {Defect::kUnassignedVariable, Refuser::kBoth, reason, true});
  found.subject = first->resource;
  found.in_branch = first->in_branch;
  return {found};
}

}  // namespace modellint::kernels
