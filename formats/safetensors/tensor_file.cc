#include "formats/safetensors/tensor_file.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/byte_reader.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "model/file_evidence.h"
#include "model/shape.h"

namespace modellint {
namespace {

constexpr uint64_t kHeaderLengthBytes = 8;
constexpr std::string_view kRewriteHelp = "the writer is at fault: save the tensors again with the safetensors library";

// What follows the tensor's name, if its shape and its offsets do not agree.
std::optional<std::string> SizeProblemOf(const SafetensorsEntry& entry) {
  const auto what = [&] { return fmt::format("is {} {}", entry.type->name, Shape(entry.dims).ToString()); };
  uint64_t bits = 1;
  bool overflows = false;
  for (const int64_t size : entry.dims) overflows |= __builtin_mul_overflow(bits, static_cast<uint64_t>(size), &bits);
  if (overflows || __builtin_mul_overflow(bits, entry.type->bits, &bits)) return what() + ", whose size overflows";
  if (bits % 8 != 0) return fmt::format("{}, whose {} bits are no whole bytes", what(), bits);
  if (entry.end < entry.begin) return fmt::format("ends at offset {}, before it begins at {}", entry.end, entry.begin);
  if (entry.end - entry.begin == bits / 8) return std::nullopt;
  return fmt::format("{}, which takes {} bytes, but its offsets span {}", what(), bits / 8, entry.end - entry.begin);
}

class TensorFileReader {
 public:
  TensorFileReader(const File& file, ReaderFaults& faults) : file_(file), name_(NameOf(file.path())), faults_(faults) {}

  void Read(SafetensorsFile& read) {
    const std::optional<std::string> text = ReadHeaderText();
    if (!text) return;
    SafetensorsHeader header = ParseSafetensorsHeader(*text);
    if (header.fault && header.fault->tensor) return BadEntry(*header.fault->tensor, header.fault->predicate);
    if (header.fault) return BadHeader(fmt::format("the header of '{}' {}", name_, header.fault->predicate));

    const std::vector<std::string> repeated = KeepLastOfEachName(header.entries);
    for (const SafetensorsEntry& entry : header.entries) {
      if (const auto problem = SizeProblemOf(entry)) return BadEntry(entry.name, *problem);
    }
    read.entries = std::move(header.entries);
    read.is_listed = true;

    const FileRange data{kHeaderLengthBytes + text->size(), file_.size() - kHeaderLengthBytes - text->size()};
    if (!EntriesTile(read.entries, data, repeated)) return;
    read.data = file_.Part(file_.path(), data);
    for (const std::string& name : repeated) {
      faults_.Add("safetensors/duplicate-name",
                  {InFile(file_.path()), name,
                   fmt::format("the header names tensor '{}' more than once, and only the last counts", name)});
    }
  }

 private:
  std::optional<std::string> ReadHeaderText() {
    Result<std::string> text = file_.Read(0, kHeaderLengthBytes);
    const std::optional<uint64_t> length = text ? ByteReader(*text).Fixed<uint64_t>() : std::nullopt;
    if (text && !length) {
      Truncated(fmt::format("it has only {}", Counted(std::ssize(*text), "byte")));
    } else if (text && *length > kMaxSafetensorsHeaderBytes) {
      BadHeader(fmt::format("'{}' begins with a header length of {} bytes, above the limit of {}", name_, *length,
                            kMaxSafetensorsHeaderBytes));
    } else if (text && *length > file_.size() - kHeaderLengthBytes) {
      Truncated(
          fmt::format("it has {} bytes, and its header alone needs {}", file_.size(), kHeaderLengthBytes + *length));
    } else {
      if (text) text = file_.Read(kHeaderLengthBytes, *length);
      if (text) return std::move(*text);
      faults_.Obstruct(Unreadable(file_.path(), text.error()));
    }
    return std::nullopt;
  }

  // Sorts by name, and gives the names that repeat.
  static std::vector<std::string> KeepLastOfEachName(std::vector<SafetensorsEntry>& entries) {
    std::ranges::reverse(entries);
    std::ranges::stable_sort(entries, {}, &SafetensorsEntry::name);
    std::vector<std::string> repeated;
    for (size_t i = 1; i < entries.size(); ++i) {
      const std::string& name = entries[i].name;
      if (name == entries[i - 1].name && (repeated.empty() || repeated.back() != name)) repeated.push_back(name);
    }
    const auto same_name = [](const auto& left, const auto& right) { return left.name == right.name; };
    entries.erase(std::unique(entries.begin(), entries.end(), same_name), entries.end());
    return repeated;
  }

  bool EntriesTile(const std::vector<SafetensorsEntry>& entries, FileRange data,
                   const std::vector<std::string>& repeated) {
    std::vector<const SafetensorsEntry*> in_order;
    in_order.reserve(entries.size());
    for (const SafetensorsEntry& entry : entries) in_order.push_back(&entry);
    std::ranges::stable_sort(in_order, {}, [](const auto* entry) { return std::tie(entry->begin, entry->end); });
    const std::string twice = repeated.empty() ? "" : fmt::format("; the header names '{}' twice", repeated.front());

    uint64_t end = 0;
    for (size_t i = 0; i < in_order.size(); end = in_order[i++]->end) {
      const SafetensorsEntry& entry = *in_order[i];
      if (entry.begin < end) {
        BadLayout(entry.name, fmt::format("tensor '{}' begins inside '{}'", entry.name, in_order[i - 1]->name),
                  "tensors cannot share bytes: store a tied weight once, or store a copy");
        return false;
      }
      if (entry.begin > end) {
        BadLayout(entry.name, fmt::format("no tensor holds the bytes from offset {} to {}, where '{}' begins{}", end,
                                          entry.begin, entry.name, twice));
        return false;
      }
    }
    if (end > data.size) {
      Truncated(fmt::format("it has {} bytes of data, and its tensors need {}", data.size, end));
    } else if (end < data.size && !ExplainOtherContent()) {
      BadLayout(name_,
                fmt::format("'{}' goes on for {} after its last tensor{}", name_,
                            Counted(static_cast<int64_t>(data.size - end), "byte"), twice),
                "if a resumed download appended to it, download it again from the start");
    }
    return end == data.size;
  }

  // The format has no magic number, so only a file that has failed is judged by how it begins.
  bool ExplainOtherContent() {
    std::optional<FileFault> fault = ExplainDamage(file_);
    const Result<std::string> head = file_.Read(0, 4);
    if (head && (head->starts_with("PK\x03\x04") || head->starts_with("\x80\x02\x8A\x0A"))) {
      fault = MakeFileFault(FileFault::Kind::kWrongFormat, file_.path(),
                            fmt::format("is {}, not a safetensors file; torch.save probably wrote it",
                                        head->starts_with("PK") ? "a zip archive" : "a pickle"));
      fault->fault.help = "a new ending converts nothing: save the tensors with `safetensors.torch.save_file`";
    } else if (head && *head == "GGUF") {
      fault = MakeFileFault(FileFault::Kind::kWrongFormat, file_.path(), "is a GGUF file, not a safetensors file");
    }
    if (fault) faults_.Obstruct(*fault);
    return fault.has_value();
  }

  void Truncated(std::string_view sizes) {
    faults_.Obstruct(file_.size() == 0 ? *ExplainDamage(file_)
                                       : MakeFileFault(FileFault::Kind::kTruncated, file_.path(),
                                                       fmt::format("is cut short: {}", sizes)));
  }

  void BadHeader(std::string message) {
    if (ExplainOtherContent()) return;
    Fault fault{InFile(file_.path()), name_, std::move(message)};
    const Result<std::string> head = file_.Read(0, 512);
    if (head && IsZeroed(*head)) {
      fault.message = fmt::format("'{}' {}", name_, kHasZeros);
      fault.help = kZeroedHelp;
    } else if (head && LooksLikeText(*head) && head->find('\0') == std::string::npos) {
      fault.message = fmt::format("'{}' is text, with no header length before it", name_);
      fault.help = "the download may have saved a server's error; fetch the raw file again";
    }
    BlameTextDecoding(file_, fault);
    faults_.Obstruct("safetensors/bad-header", std::move(fault));
  }

  void BadEntry(const std::string& tensor, std::string_view predicate) {
    faults_.Obstruct(
        "checkpoint/bad-entry",
        {InFile(file_.path()), tensor, fmt::format("tensor '{}' {}", tensor, predicate), std::string(kRewriteHelp)});
  }

  void BadLayout(const std::string& subject, std::string message, std::string_view help = kRewriteHelp) {
    faults_.Obstruct("safetensors/bad-layout", {InFile(file_.path()), subject, std::move(message), std::string(help)});
  }

  const File& file_;
  std::string name_;
  ReaderFaults& faults_;
};

}  // namespace

bool SafetensorsFile::Has(const std::string& name) const {
  return std::ranges::binary_search(entries, name, {}, &SafetensorsEntry::name);
}

SafetensorsFile ReadSafetensorsFile(const Tree& tree, const std::string& path, ReaderFaults& faults) {
  SafetensorsFile read{.path = path};
  if (const Result<File> file = tree.Open(path)) {
    TensorFileReader(*file, faults).Read(read);
  } else {
    faults.Obstruct(Unreadable(path, file.error()));
  }
  return read;
}

}  // namespace modellint
