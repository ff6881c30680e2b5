#include "formats/tensorflow/graph/op_registry.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "base/version.h"
#include "model/protobuf/wire.h"
#include "proto/graph.pb.h"

namespace modellint {

// proto/ops/history.txt as a binary OpHistory message.
std::string_view EmbeddedOpHistory();

// An index of the embedded definitions, which all releases share. Parsing them all would take longer than checking a
// small model.
class OpHistory {
 public:
  struct Definition {
    size_t position = 0;  // Among all.
    std::string_view name{};
    std::string_view bytes{};
    size_t since = 0;  // Both are positions in releases(), and inclusive.
    size_t until = 0;

    bool IsIn(size_t release) const { return since <= release && release <= until; }
  };

  static OpHistory& Get() {
    // Never destroyed: freeing it at exit would only cost time.
    static auto* const history = new OpHistory();
    return *history;
  }

  const std::vector<OpRegistry>& releases() const { return releases_; }
  size_t size() const { return entries_.size(); }

  Definition At(size_t position) const {
    Definition definition{.position = position, .name = NameIn(entries_[position]), .until = releases_.size() - 1};
    for (WireFields field(entries_[position]); field.Next();) {
      if (field.number() == kDef) definition.bytes = field.body();
      if (field.number() == kSince) definition.since = PositionOf(field.body());
      if (field.number() == kUntil) definition.until = PositionOf(field.body());
    }
    return definition;
  }

  // Oldest first.
  std::vector<Definition> Named(std::string_view name) const {
    std::vector<Definition> named;
    for (auto entry = std::ranges::lower_bound(entries_, name, {}, NameIn);
         entry != entries_.end() && NameIn(*entry) == name; ++entry) {
      named.push_back(At(static_cast<size_t>(entry - entries_.begin())));
    }
    return named;
  }

  const tensorflow::OpDef* Parsed(const Definition& definition) {
    auto& slot = parsed_[definition.position];
    if (const auto* op = slot.load(std::memory_order_acquire)) return op;
    const std::lock_guard lock(mutex_);
    if (const auto* op = slot.load(std::memory_order_relaxed)) return op;
    auto& op = storage_.emplace_back();
    if (!op.ParseFromArray(definition.bytes.data(), static_cast<int>(definition.bytes.size()))) return nullptr;
    slot.store(&op, std::memory_order_release);
    return &op;
  }

 private:
  // Field numbers of proto/ops/history.proto.
  enum HistoryField : uint8_t { kRelease = 1, kOp = 2 };
  enum ReleaseField : uint8_t { kName = 1, kGraphVersion = 2 };
  enum OpField : uint8_t { kDef = 1, kSince = 2, kUntil = 3 };
  // A little under the mean, so that the index is allocated once.
  static constexpr size_t kBytesPerDefinition = 192;

  OpHistory() {
    entries_.reserve(EmbeddedOpHistory().size() / kBytesPerDefinition);
    for (WireFields field(EmbeddedOpHistory()); field.Next();) {
      if (field.number() == kRelease) AddRelease(field.body());
      if (field.number() == kOp) entries_.push_back(field.body());
    }
    parsed_ = std::vector<std::atomic<const tensorflow::OpDef*>>(entries_.size());
  }

  void AddRelease(std::string_view message) {
    OpRegistry release(releases_.size(), "", 0);
    for (WireFields field(message); field.Next();) {
      if (field.number() == kName) release.release_ = field.body();
      if (field.number() == kGraphVersion) release.graph_version_ = static_cast<int>(field.integer());
    }
    releases_.push_back(release);
  }

  // The OpDef is the first field of an entry, and the name the first of that.
  static std::string_view NameIn(std::string_view entry) {
    WireFields outer(entry);
    WireFields inner(outer.Next() ? outer.body() : std::string_view());
    return inner.Next() ? inner.body() : std::string_view();
  }

  size_t PositionOf(std::string_view release) const {
    return static_cast<size_t>(std::ranges::find(releases_, release, &OpRegistry::release) - releases_.begin());
  }

  std::vector<OpRegistry> releases_;
  std::vector<std::string_view> entries_;                      // Sorted by name.
  std::vector<std::atomic<const tensorflow::OpDef*>> parsed_;  // One for each definition.
  std::mutex mutex_;
  std::deque<tensorflow::OpDef> storage_;
};

std::span<const OpRegistry> OpRegistry::All() { return OpHistory::Get().releases(); }

const OpRegistry& OpRegistry::Newest() { return All().back(); }

const OpRegistry* OpRegistry::ForRelease(std::string_view release) {
  const DottedVersion version = ParseVersion(release);
  if (!version.suffix.empty()) return nullptr;
  const bool has_patch = version.numbers.size() == 3;
  const auto found =
      std::ranges::find(All(), has_patch ? release.substr(0, release.rfind('.')) : release, &OpRegistry::release);
  return found != All().end() ? &*found : nullptr;
}

bool OpRegistry::Has(std::string_view name) const {
  return std::ranges::any_of(OpHistory::Get().Named(name),
                             [&](const auto& definition) { return definition.IsIn(index_); });
}

const tensorflow::OpDef* OpRegistry::Find(std::string_view name) const {
  OpHistory& history = OpHistory::Get();
  for (const auto& definition : history.Named(name)) {
    if (definition.IsIn(index_)) return history.Parsed(definition);
  }
  return nullptr;
}

std::vector<std::string_view> OpRegistry::Names() const {
  std::vector<std::string_view> names;
  for (size_t i = 0; i < OpHistory::Get().size(); ++i) {
    if (const auto definition = OpHistory::Get().At(i); definition.IsIn(index_)) names.push_back(definition.name);
  }
  return names;
}

const OpRegistry* FirstReleaseWith(std::string_view op) {
  const auto definitions = OpHistory::Get().Named(op);
  return definitions.empty() ? nullptr : &OpRegistry::All()[definitions.front().since];
}

}  // namespace modellint
