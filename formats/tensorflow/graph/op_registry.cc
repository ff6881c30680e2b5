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

#include "proto/graph.pb.h"

namespace modellint {

// proto/ops/history.txt as a binary OpHistory message.
std::string_view EmbeddedOpHistory();

namespace {

// Walks the fields of a message that protoc encoded during the build. The bytes are therefore well-formed, and each
// field that is read is a number or has a length. Parsing them all would take longer than checking a small model.
class EmbeddedFields {
 public:
  explicit EmbeddedFields(std::string_view message) : rest_(message) {}

  bool Next() {
    if (rest_.empty()) return false;
    const size_t tag = Varint();
    number_ = tag >> 3U;
    value_ = Varint();
    if ((tag & 7U) == kHasLength) {
      bytes_ = rest_.substr(0, value_);
      rest_.remove_prefix(value_);
    }
    return true;
  }

  size_t number() const { return number_; }
  size_t value() const { return value_; }
  std::string_view bytes() const { return bytes_; }

 private:
  static constexpr size_t kHasLength = 2;

  size_t Varint() {
    size_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = static_cast<uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= size_t{byte & 0x7FU} << shift;
      if (byte < 0x80U) return value;
    }
  }

  std::string_view rest_;
  std::string_view bytes_;
  size_t number_ = 0;
  size_t value_ = 0;
};

}  // namespace

// An index of the embedded definitions, which all releases share.
class OpHistory {
 public:
  struct Definition {
    std::string_view name;
    std::string_view bytes;
    uint16_t since = 0;  // Both are positions in releases(), and inclusive.
    uint16_t until = 0;

    bool IsIn(size_t release) const { return since <= release && release <= until; }
  };

  static OpHistory& Get() {
    // Never destroyed: freeing it at exit would only cost time.
    static auto* const history = new OpHistory();
    return *history;
  }

  const std::vector<OpRegistry>& releases() const { return releases_; }
  const std::vector<Definition>& definitions() const { return definitions_; }

  // Oldest first.
  std::span<const Definition> Named(std::string_view name) const {
    const auto first = std::ranges::lower_bound(definitions_, name, {}, &Definition::name);
    const auto last = std::find_if(first, definitions_.end(), [&](const Definition& d) { return d.name != name; });
    return {first, last};
  }

  const tensorflow::OpDef* Parsed(const Definition& definition) {
    auto& slot = parsed_[static_cast<size_t>(&definition - definitions_.data())];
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
    definitions_.reserve(EmbeddedOpHistory().size() / kBytesPerDefinition);
    for (EmbeddedFields field(EmbeddedOpHistory()); field.Next();) {
      if (field.number() == kRelease) AddRelease(field.bytes());
      if (field.number() == kOp) AddDefinition(field.bytes());
    }
    parsed_ = std::vector<std::atomic<const tensorflow::OpDef*>>(definitions_.size());
  }

  void AddRelease(std::string_view message) {
    OpRegistry release(releases_.size(), "", 0);
    for (EmbeddedFields field(message); field.Next();) {
      if (field.number() == kName) release.release_ = field.bytes();
      if (field.number() == kGraphVersion) release.graph_version_ = static_cast<int>(field.value());
    }
    releases_.push_back(release);
  }

  void AddDefinition(std::string_view message) {
    Definition& definition = definitions_.emplace_back();
    definition.until = static_cast<uint16_t>(releases_.size() - 1);
    for (EmbeddedFields field(message); field.Next();) {
      if (field.number() == kDef) definition.bytes = field.bytes();
      if (field.number() == kSince) definition.since = PositionOf(field.bytes());
      if (field.number() == kUntil) definition.until = PositionOf(field.bytes());
    }
    // The name is the first field of an OpDef.
    if (EmbeddedFields field(definition.bytes); field.Next()) definition.name = field.bytes();
  }

  uint16_t PositionOf(std::string_view release) const {
    return static_cast<uint16_t>(std::ranges::find(releases_, release, &OpRegistry::release) - releases_.begin());
  }

  std::vector<OpRegistry> releases_;
  std::vector<Definition> definitions_;
  std::vector<std::atomic<const tensorflow::OpDef*>> parsed_;  // One for each definition.
  std::mutex mutex_;
  std::deque<tensorflow::OpDef> storage_;
};

std::span<const OpRegistry> OpRegistry::All() { return OpHistory::Get().releases(); }

const OpRegistry& OpRegistry::Newest() { return All().back(); }

const OpRegistry* OpRegistry::ForRelease(std::string_view release) {
  for (const OpRegistry& registry : All()) {
    if (!release.starts_with(registry.release())) continue;
    const std::string_view patch = release.substr(registry.release().size());
    const bool is_patch =
        patch.size() > 1 && patch.front() == '.' && patch.find_first_not_of("0123456789", 1) == std::string_view::npos;
    if (patch.empty() || is_patch) return &registry;
  }
  return nullptr;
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
  for (const auto& definition : OpHistory::Get().definitions()) {
    if (definition.IsIn(index_)) names.push_back(definition.name);
  }
  return names;
}

const OpRegistry* FirstReleaseWith(std::string_view op) {
  const auto definitions = OpHistory::Get().Named(op);
  return definitions.empty() ? nullptr : &OpRegistry::All()[definitions.front().since];
}

}  // namespace modellint
