#include "formats/tfjs/shards.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "base/byte_reader.h"
#include "base/file_window.h"
#include "base/path.h"
#include "base/text.h"

namespace modellint {
namespace {

// Each mention is scanned again.
constexpr int kMostMentionsOfShard = 4;

class JoinedShards final : public ByteSource {
 public:
  explicit JoinedShards(std::vector<File> shards) : shards_(std::move(shards)) {
    for (const File& shard : shards_) ends_.push_back(size() + shard.size());
  }

  uint64_t size() const { return ends_.empty() ? 0 : ends_.back(); }

  Status ReadAt(uint64_t offset, std::span<char> buffer) const override {
    for (auto i = static_cast<size_t>(std::ranges::upper_bound(ends_, offset) - ends_.begin()); !buffer.empty(); ++i) {
      if (i == shards_.size()) return Fail("the shards end too soon");
      const uint64_t left = ends_[i] - offset;
      const std::span<char> part = buffer.first(std::min<uint64_t>(buffer.size(), left));
      if (const Status read = shards_[i].ReadAt(shards_[i].size() - left, part); !read) return read.error();
      buffer = buffer.subspan(part.size());
      offset += part.size();
    }
    return {};
  }

 private:
  std::vector<File> shards_;
  std::vector<uint64_t> ends_;
};

uint64_t SaturatingSum(uint64_t left, uint64_t right) { return left + std::min(right, ~left); }

class ShardJoiner {
 public:
  ShardJoiner(const Tree& tree, const std::string& file, TfjsManifest& manifest, ReaderFaults& faults)
      : tree_(tree), file_(file), manifest_(manifest), faults_(faults) {}

  std::unique_ptr<File> Join() {
    if (!OpenShards()) return nullptr;
    const auto source = std::make_shared<const JoinedShards>(shards_);
    auto joined = std::make_unique<File>(file_, source, FileRange{0, source->size()});
    uint64_t needed = 0;
    FileWindow window(*joined, joined->size());
    for (TfjsWeight& weight : manifest_.weights) {
      if (weight.dtype == tensorflow::DT_STRING) MeasureStrings(window, {needed, joined->size()}, weight);
      needed = SaturatingSum(needed, weight.bytes);
    }
    if (needed != joined->size() && !ReportMisfit(needed > joined->size())) return nullptr;

    uint64_t offset = 0;
    for (TfjsWeight& weight : manifest_.weights) {
      weight.content = {.size = weight.bytes, .file = joined.get(), .offset = offset};
      offset += weight.bytes;
    }
    return joined;
  }

 private:
  struct Span {
    uint64_t begin;
    uint64_t end;
  };

  bool OpenShards() {
    size_t wanted = 0;
    std::map<std::string, int> mentions;
    for (const TfjsManifest::Group& group : manifest_.groups) {
      wanted += group.shards.size();
      for (const std::string& name : group.shards) {
        const std::optional<std::string> path = PathOfTfjsShard(FolderOf(file_), name);
        if (++mentions[path.value_or(name)] > kMostMentionsOfShard) {
          faults_.Obstruct("tfjs/bad-model",
                           {InFile(file_), name,
                            fmt::format("the manifest names shard '{}' more than the limit of {} times", name,
                                        kMostMentionsOfShard)});
          return false;
        }
        OpenShard(name, path);
      }
    }
    return shards_.size() == wanted;
  }

  void OpenShard(const std::string& name, const std::optional<std::string>& path) {
    if (!path) {
      faults_.Add("security/asset-escape",
                  {InFile(file_), name,
                   fmt::format("shard '{}' lies outside the model's folder, so no weights are checked", name),
                   "keep the shards beside the model's JSON file"},
                  Severity::kWarning);
    } else if (!tree_.Exists(*path)) {
      faults_.Obstruct("checkpoint/missing-file",
                       {.place = InFile(file_),
                        .subject = name,
                        .message = fmt::format("shard '{}' is missing", name),
                        .help = "deploy every file of 'weightsManifest' under the name given there",
                        .cause = many_missing_});
    } else if (const Result<File> shard = tree_.Open(*path); !shard) {
      faults_.Obstruct(Unreadable(*path, shard.error()));
    } else if (shard->size() <= kMaxLfsPointerBytes && IsLfsPointer(tree_.HeadOf(*path, kMaxLfsPointerBytes))) {
      // The weights of a tiny model would fit into the pointer's text.
      faults_.Obstruct(*ExplainForeignContent(*shard));
    } else {
      shards_.push_back(*shard);
    }
  }

  // Where the data ends first, the weight is left longer than what there is.
  static void MeasureStrings(FileWindow& window, Span data, TfjsWeight& weight) {
    constexpr uint64_t kLengthBytes = sizeof(uint32_t);
    uint64_t at = data.begin;
    for (uint64_t left = weight.bytes / kLengthBytes; left > 0 && SaturatingSum(at, kLengthBytes) <= data.end; --left) {
      const uint64_t length = ByteReader(window.At(at, kLengthBytes)).Fixed<uint32_t>().value_or(0);
      weight.bytes += length;
      at += kLengthBytes + length;
    }
  }

  // Whether the weights can be read all the same.
  bool ReportMisfit(bool is_short) {
    std::span<const File> rest = shards_;
    size_t weight = 0;
    for (const TfjsManifest::Group& group : manifest_.groups) {
      const std::span<const File> shards = rest.first(group.shards.size());
      rest = rest.subspan(shards.size());
      uint64_t needed = 0;
      uint64_t held = 0;
      for (; weight < group.end; ++weight) needed = SaturatingSum(needed, manifest_.weights[weight].bytes);
      for (const File& shard : shards) held += shard.size();
      if (is_short ? held >= needed : held <= needed) continue;
      if (!ExplainShards(shards)) return ReportSizes(shards, held, needed, weight < manifest_.weights.size());
      break;
    }
    return false;
  }

  bool ExplainShards(std::span<const File> shards) {
    const size_t before = faults_.of_files.size();
    for (const File& shard : shards) {
      if (auto fault = ExplainDamage(shard)) faults_.Obstruct(std::move(*fault));
    }
    return faults_.of_files.size() > before;
  }

  // The converter gives all shards of a group but the last one size.
  static const File* OddShardOf(std::span<const File> shards) {
    std::map<uint64_t, int> sizes;
    for (const File& shard : shards.first(shards.size() - 1)) ++sizes[shard.size()];
    if (shards.size() == 2) return shards.front().size() < shards.back().size() ? &shards.front() : nullptr;
    if (sizes.size() <= 1) return &shards.back();
    const auto usual =
        std::ranges::max_element(sizes, {}, [](const auto& size) { return std::pair(size.second, size.first); });
    return &*std::ranges::find_if(shards, [&](const File& shard) { return shard.size() != usual->first; });
  }

  bool ReportSizes(std::span<const File> shards, uint64_t held, uint64_t needed, bool weights_follow) {
    const File* odd = shards.empty() ? nullptr : OddShardOf(shards);
    const std::string name(NameOf(odd != nullptr ? odd->path() : file_));
    std::string sizes =
        shards.size() == 1
            ? fmt::format("shard '{}' has {} bytes, but its weights need {}", name, held, needed)
            : fmt::format("{} shards have {} bytes together, but their weights need {}", shards.size(), held, needed);
    if (odd != nullptr && shards.size() > 1)
      sizes +=
          fmt::format("; '{}', with {}, is the likely one", name, Counted(static_cast<int64_t>(odd->size()), "byte"));
    Fault fault{InFile(odd != nullptr ? odd->path() : file_), name, std::move(sizes),
                "copy the JSON file and its shards again, all from the same export"};
    if (held < needed) {
      faults_.Obstruct("checkpoint/truncated-shard", std::move(fault));
      return false;
    }
    if (weights_follow || (odd != nullptr && odd != &shards.back())) {
      fault.message += ", so all later weights are read from the wrong bytes";
      faults_.Obstruct("tfjs/weights-mismatch", std::move(fault));
      return false;
    }
    faults_.Add("checkpoint/leftover-data", std::move(fault));
    return true;
  }

  const Tree& tree_;
  const std::string& file_;
  TfjsManifest& manifest_;
  ReaderFaults& faults_;
  std::vector<File> shards_;
  std::shared_ptr<const SharedCause> many_missing_ = std::make_shared<const SharedCause>(SharedCause{
      [](size_t count, const std::string& names) { return fmt::format("{} shards are missing: {}", count, names); }});
};

}  // namespace

std::unique_ptr<File> JoinTfjsShards(const Tree& tree, const std::string& file, TfjsManifest& manifest,
                                     ReaderFaults& faults) {
  return ShardJoiner(tree, file, manifest, faults).Join();
}

}  // namespace modellint
