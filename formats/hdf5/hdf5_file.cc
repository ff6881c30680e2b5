#include "formats/hdf5/hdf5_file.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/archive/spool.h"
#include "base/child_process.h"
#include "base/text.h"
#include "formats/hdf5/child_messages.h"
#include "formats/hdf5/unpack.h"
#include "formats/hdf5/walk.h"
#include "model/value_scan.h"

namespace modellint {
namespace {

constexpr std::string_view kHdf5Signature = "\x89HDF\r\n\x1A\n";
constexpr uint64_t kHdf5ChildMemory = uint64_t{1} << 30U;
// How much of a compressed member is unpacked to see whether it is wanted.
constexpr uint64_t kHdf5FirstLookBytes = uint64_t{8} << 20U;

FileFault DamagedHdf5(const File& file, std::string_view how) {
  FileFault found = MakeFileFault(FileFault::Kind::kUnparseable, file.path(), fmt::format("is damaged: {}", how));
  found.fault.help = "fetch or write it again";
  return found;
}

FileFault ExplainNoHdf5(const File& file) {
  using Kind = FileFault::Kind;
  const Result<std::string> head = file.Read(0, kHdf5Signature.size());
  if (!head) return Unreadable(file.path(), head.error());
  if (!head->empty() && kHdf5Signature.starts_with(*head)) {
    return MakeFileFault(Kind::kTruncated, file.path(), "is cut short: it ends inside HDF5's signature");
  }
  // The signature is made to show this.
  for (const std::string_view translated : {"\x89HDF\r\r\n", "\x89HDF\r\n\x1A\r", "\x89HDF\n\x1A\n"}) {
    if (!head->starts_with(translated)) continue;
    return MakeFileFault(Kind::kNewlineTranslated, file.path(), "was copied as text: its line ends were translated");
  }
  if (head->starts_with("\x89HDF")) return DamagedHdf5(file, "HDF5's signature is broken");
  if (auto damage = ExplainDamage(file)) return *damage;
  return MakeFileFault(Kind::kWrongFormat, file.path(), "is not an HDF5 file");
}

FileFault ExplainHdf5Failure(const File& file, const Hdf5Failure& failure) {
  switch (failure.kind) {
    case Hdf5Failure::Kind::kTruncated:
      return MakeFileFault(FileFault::Kind::kTruncated, file.path(),
                           failure.promised_bytes > file.size()
                               ? fmt::format("is cut short: it has {} of the {} bytes that its HDF5 header promises",
                                             file.size(), failure.promised_bytes)
                               : "is cut short: it ends inside its HDF5 header");
    case Hdf5Failure::Kind::kOverLimit:
      return MakeFileFault(FileFault::Kind::kTooLarge, file.path(),
                           fmt::format("is past the limit of {} HDF5 objects, or of {} of their names and attributes",
                                       kMaxHdf5Objects, HumanBytes(kMaxHdf5TextBytes)));
    case Hdf5Failure::Kind::kUnreadable:
      return Unreadable(file.path(), {failure.detail});
    default:
      return DamagedHdf5(file, failure.detail.empty()
                                   ? "its HDF5 header cannot be read"
                                   : fmt::format("the HDF5 object '{}' cannot be read", failure.detail));
  }
}

FileFault Hdf5Crash(const File& file) { return DamagedHdf5(file, "the HDF5 library crashes on it"); }

// The child may take no lock, so what it can read is unpacked first.
Result<Hdf5Report, FileFault> AskHdf5Child(const File& file, uint64_t readable_bytes,
                                           const std::function<Hdf5Report()>& work) {
  if (!file.IsReady(readable_bytes)) {
    if (const auto last = file.Read(readable_bytes - 1, 1); !last) return Unreadable(file.path(), last.error());
  }
  const auto answer = RunInChild(kHdf5ChildMemory, [&] { return EncodeHdf5Report(work()); });
  if (!answer && answer.error().kind == ChildFailure::Kind::kNotStarted) {
    return Unreadable(file.path(), Fail("the process that reads HDF5 did not start: {}", answer.error().cause.message));
  }
  if (!answer && answer.error().kind == ChildFailure::Kind::kStuck) {
    return DamagedHdf5(file, "the HDF5 library gets stuck on it");
  }
  std::optional<Hdf5Report> report = answer ? DecodeHdf5Report(*answer) : std::nullopt;
  if (!report) return Hdf5Crash(file);
  if (report->failure.kind != Hdf5Failure::Kind::kNone) return ExplainHdf5Failure(file, report->failure);
  return std::move(*report);
}

Result<Hdf5Report, FileFault> WalkInChild(const File& file, Hdf5File::RootTest is_wanted) {
  const auto walk = [&](uint64_t bytes) {
    return AskHdf5Child(file, bytes, [&] { return WalkHdf5(file, bytes, is_wanted); });
  };
  if (is_wanted != nullptr && file.size() > 2 * kHdf5FirstLookBytes && !file.IsReady(file.size())) {
    if (auto look = walk(kHdf5FirstLookBytes); look && !look->is_wanted) return look;
  }
  return walk(file.size());
}

bool IsSoundNode(const Hdf5Node& node, uint64_t file_bytes) {
  const TensorContent& content = node.content;
  const auto is_whole = [](const Hdf5Attribute& it) { return !it.is_text || it.strings.size() == it.count; };
  if (!std::ranges::all_of(node.attributes, is_whole)) return false;
  if (node.element == Hdf5Node::Element::kNumber && std::cmp_not_equal(node.element_bytes, ByteWidth(node.dtype))) {
    return false;
  }
  if (content.size == 0) return true;
  return content.offset <= file_bytes && content.size <= file_bytes - content.offset && node.element_bytes > 0 &&
         content.size % node.element_bytes == 0;
}

bool IsWorthUnpacking(const Hdf5Node& node, bool with_integers) {
  const bool is_wanted = CanBeNonFinite(node.dtype) || (with_integers && ByteWidth(node.dtype) > 0);
  return node.kind == Hdf5Node::Kind::kDataset && node.storage == Hdf5Node::Storage::kPacked &&
         node.element_bytes > 0 && (node.element == Hdf5Node::Element::kOpaque || is_wanted);
}

}  // namespace

const Hdf5Node* Hdf5Node::Child(std::string_view child) const {
  const auto found = std::ranges::lower_bound(children, child, {}, &Hdf5Node::name);
  return found != children.end() && (*found)->name == child ? *found : nullptr;
}

const Hdf5Attribute* Hdf5Node::Attribute(std::string_view attribute) const {
  const auto found = std::ranges::find(attributes, attribute, &Hdf5Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

const std::string* Hdf5Node::Text(std::string_view attribute) const {
  const Hdf5Attribute* found = Attribute(attribute);
  return found != nullptr && found->strings.size() == 1 ? &found->strings.front() : nullptr;
}

bool IsHdf5(const File& file) {
  constexpr uint64_t kSmallestUserBlock = 512;
  for (uint64_t at = 0; at < file.size(); at = std::max(kSmallestUserBlock, 2 * at)) {
    if (at > kHdf5FirstLookBytes && !file.IsReady(at)) break;
    const Result<std::string> bytes = file.Read(at, kHdf5Signature.size());
    if (bytes && *bytes == kHdf5Signature) return true;
  }
  return false;
}

Result<std::unique_ptr<Hdf5File>, FileFault> Hdf5File::Read(const File& file, RootTest is_wanted) {
  if (!IsHdf5(file)) return ExplainNoHdf5(file);
  auto report = WalkInChild(file, is_wanted);
  if (!report) return report.error();
  if (report->nodes.empty() || report->parents.size() != report->nodes.size()) return Hdf5Crash(file);

  std::unique_ptr<Hdf5File> read(new Hdf5File(file));
  read->is_wanted_ = report->is_wanted;
  read->nodes_ = std::move(report->nodes);
  for (size_t i = 0; i < read->nodes_.size(); ++i) {
    Hdf5Node& node = read->nodes_[i];
    if (!IsSoundNode(node, file.size()) || (i > 0 && report->parents[i] >= i)) return Hdf5Crash(file);
    if (node.content.size > 0) node.content.file = &read->file_;
    if (i == 0) continue;
    Hdf5Node& parent = read->nodes_[report->parents[i]];
    node.parent = &parent;
    parent.children.push_back(&node);
  }
  return read;
}

const Hdf5Node* Hdf5File::Find(std::string_view path, const Hdf5Node* from) const {
  constexpr int kMostSoftLinks = 16;  // libhdf5's own limit.
  const Hdf5Node* at = from == nullptr ? &root() : from;
  std::vector<std::string_view> steps;
  const auto push = [&](std::string_view more) {
    if (more.starts_with('/')) at = &root();
    const std::vector<std::string_view> parts = Split(more, '/');
    steps.insert(steps.end(), parts.rbegin(), parts.rend());
  };
  push(path);
  for (int links = 0; !steps.empty() && at->kind != Hdf5Node::Kind::kExternalLink;) {
    const std::string_view step = steps.back();
    steps.pop_back();
    if (step.empty() || step == ".") continue;
    const Hdf5Node* next = at->Child(step);
    if (next == nullptr) return nullptr;
    if (next->kind != Hdf5Node::Kind::kSoftLink) {
      at = next;
    } else if (++links > kMostSoftLinks) {
      return nullptr;
    } else {
      push(next->link_target);
    }
  }
  return at;
}

std::optional<FileFault> Hdf5File::UnpackValues(bool with_integers) {
  const std::shared_ptr<UnpackAllowance> allowance = UnpackAllowance::For(file_);
  std::vector<Hdf5Node*> packed;
  std::vector<Hdf5Node> requests;
  uint64_t end = 0;
  for (Hdf5Node& node : nodes_) {
    if (!IsWorthUnpacking(node, with_integers)) continue;
    const auto count = static_cast<uint64_t>(node.shape.Elements().value_or(0));
    if (count > allowance->left() / node.element_bytes || !allowance->Take(count * node.element_bytes)) {
      node.why_unread = "its file " + allowance->Refusal().predicate;
      continue;
    }
    packed.push_back(&node);
    requests.push_back(node);
    requests.back().content = {.size = count * node.element_bytes, .offset = end};
    end += count * node.element_bytes;
  }
  if (packed.empty()) return std::nullopt;

  const auto spool = Spool::Create();
  if (!spool) return Unreadable(file_.path(), spool.error());
  const auto report = AskHdf5Child(file_, file_.size(), [&] { return UnpackHdf5(file_, requests, **spool); });
  if (!report) return report.error();
  if (report->nodes.size() != packed.size()) return Hdf5Crash(file_);
  const File& unpacked = unpacked_.emplace(file_.path(), *spool, FileRange{0, end});
  for (size_t i = 0; i < packed.size(); ++i) {
    packed[i]->why_unread = report->nodes[i].why_unread;
    if (!packed[i]->why_unread.empty()) continue;
    packed[i]->content = requests[i].content;
    packed[i]->content.file = &unpacked;
  }
  return std::nullopt;
}

}  // namespace modellint
