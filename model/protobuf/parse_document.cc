#include "model/protobuf/parse_document.h"

#include <algorithm>
#include <utility>

#include "base/huge_pages.h"
#include "base/limits.h"
#include "base/nearest.h"
#include "base/text.h"
#include "model/file_evidence.h"
#include "model/protobuf/large_payloads.h"
#include "model/protobuf/locate.h"
#include "model/protobuf/message_types.h"
#include "model/protobuf/parallel_parse.h"
#include "model/protobuf/protobuf_compat.h"
#include "model/protobuf/text_fields.h"

namespace modellint {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

std::unique_ptr<google::protobuf::Arena> ArenaFor(size_t input_bytes) {
  constexpr size_t kSmallBlockBytes = 65536;
  google::protobuf::ArenaOptions options;
  options.start_block_size = options.max_block_size = kSmallBlockBytes;
  if (input_bytes > kHugePageBytes / 8) {
    options.start_block_size = options.max_block_size = kHugePageBytes;
    options.block_alloc = AllocateHugePages;
    options.block_dealloc = FreeHugePages;
  }
  return std::make_unique<google::protobuf::Arena>(options);
}

// A graph's bytes, its strings and its views take up to about this many times the file's size, beside the arena.
constexpr uint64_t kGrowthInMemory = 8;

std::optional<FileFault> CheckMessageSize(const File& file) {
  if (file.size() <= kMaxMessageBytes) return std::nullopt;
  return MakeFileFault(FileFault::Kind::kTooLarge, file.path(),
                       fmt::format("has {} bytes, but a protobuf can have {} at most", file.size(), kMaxMessageBytes));
}

FileFault DoesNotParse(const File& file, const Descriptor& type, std::string_view cause) {
  return MakeFileFault(FileFault::Kind::kUnparseable, file.path(),
                       fmt::format("does not parse as a {}: {}", View(type.name()), cause));
}

std::string DescribeUnknownName(const UnknownName& unknown) {
  std::vector<std::string_view> known;
  if (unknown.values != nullptr) {
    for (int i = 0; i < unknown.values->value_count(); ++i) known.push_back(View(unknown.values->value(i)->name()));
    return fmt::format("'{}' is no {}{}", unknown.name, View(unknown.values->name()), DidYouMean(unknown.name, known));
  }
  for (int i = 0; i < unknown.message->field_count(); ++i) known.push_back(View(unknown.message->field(i)->name()));
  return fmt::format("{} has no field '{}'{}", View(unknown.message->name()), unknown.name,
                     DidYouMean(unknown.name, known));
}

// Protobuf's sentence, as the end of one of ours.
std::string AsClause(std::string sentence) {
  if (sentence.ends_with('.')) sentence.pop_back();
  if (const size_t doubled = sentence.find(R"(found "")");
      doubled != std::string::npos && sentence.ends_with(R"("")")) {
    sentence.erase(sentence.find('"', doubled), 1).pop_back();  // A string token is quoted twice.
  }
  return ToLower(sentence.substr(0, 1)) + sentence.substr(std::min<size_t>(1, sentence.size()));
}

// No text has a zero byte, and protobuf's word for one names no cause.
std::optional<FileFault> ExplainZeroBytes(const File& file, const SourceText& source, const Descriptor& type) {
  const std::string_view text = source.text();
  const size_t first = text.find('\0');
  if (first == std::string_view::npos) return std::nullopt;
  if (HasZerosBetweenLetters(text)) {
    FileFault wide = DoesNotParse(file, type, fmt::format("it {}", kHasWideLetters));
    wide.fault.help = "save it as UTF-8";
    return wide;
  }
  FileFault zeroed = DoesNotParse(file, type, fmt::format("it {}{}", kHasZeros, first > 0 ? " from here on" : ""));
  if (first > 0) zeroed.fault.place = InText(source, first);
  zeroed.fault.help = kZeroedHelp;
  return zeroed;
}

FileFault ExplainFramingFault(const File& file, const FramingFault& fault) {
  if (fault.error == WireError::kMalformed) {
    const Result<std::string> rest = file.Read(fault.offset, 4096);
    if (!rest || rest->size() < 2 || !IsZeroed(*rest)) {
      return MakeFileFault(FileFault::Kind::kUnparseable, file.path(),
                           fmt::format("is no protobuf: there is no valid field at byte {}", fault.offset));
    }
    const std::string start = fault.offset > 0 ? fmt::format(" from byte {} on", fault.offset) : "";
    FileFault zeroed = MakeFileFault(FileFault::Kind::kUnparseable, file.path(), std::string(kHasZeros) + start);
    zeroed.fault.help = kZeroedHelp;
    return zeroed;
  }
  const std::string missing = fault.missing_bytes > 0 ? " that needs " + HumanBytes(fault.missing_bytes) + " more" : "";
  return MakeFileFault(FileFault::Kind::kTruncated, file.path(),
                       fmt::format("ends after {}, in the middle of a field{}", HumanBytes(file.size()), missing));
}

FileFault ExplainTextError(const File& file, const SourceText& source, const Descriptor& type,
                           const TextParseError& error, const std::vector<UnknownName>& unknown) {
  const std::string_view text = source.text();
  size_t offset = source.OffsetOfProtobufPosition(error.line, error.column);
  const std::string_view rest = text.substr(offset);
  FileFault result = DoesNotParse(file, type, AsClause(error.message));
  const bool name_failed = Contains(error.message, "has no field named") || Contains(error.message, "Unknown enum");
  if (name_failed && !unknown.empty() && unknown.front().name.data() <= rest.data()) {
    offset = static_cast<size_t>(unknown.front().name.data() - text.data());
    result = DoesNotParse(file, type, DescribeUnknownName(unknown.front()));
    result.fault.help = "correct the name; if the file is newer than this modellint, upgrade";
  } else if (rest.starts_with("<<<<<<<") || rest.starts_with("=======") || rest.starts_with(">>>>>>>")) {
    result = DoesNotParse(file, type, "it holds a merge conflict marker");
    result.fault.help = "finish the merge, or export the model again";
  } else if (Trim(rest).empty()) {
    offset = text.find_last_not_of(" \t\n") + 1;
    result = DoesNotParse(file, type, "it ends in the middle of a field");
  }
  result.fault.place = InText(source, offset);
  return result;
}

// The binary parser refuses such a string, and so does TensorFlow's text parser; ours does not.
std::optional<Place> FindInvalidString(const Message& message) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  std::string scratch;
  for (const FieldDescriptor* field : fields) {
    const bool is_string = field->type() == FieldDescriptor::TYPE_STRING;
    if (!is_string && field->message_type() == nullptr) continue;
    const bool repeated = field->is_repeated();
    const int count = repeated ? reflection.FieldSize(message, field) : 1;
    for (int i = 0; i < count; ++i) {
      if (!is_string) {
        auto inner = FindInvalidString(repeated ? reflection.GetRepeatedMessage(message, field, i)
                                                : reflection.GetMessage(message, field));
        if (inner) return inner;
      } else if (!IsValidUtf8(repeated ? reflection.GetRepeatedStringReference(message, field, i, &scratch)
                                       : reflection.GetStringReference(message, field, &scratch))) {
        return At(message).Field(View(field->name()), repeated ? i : -1);
      }
    }
  }
  return std::nullopt;
}

DocumentOrFault WithValidStrings(std::unique_ptr<Document> document) {
  const Descriptor& type = *document->root().GetDescriptor();
  const auto invalid = FindInvalidString(document->root());
  if (!invalid) return {std::move(document)};
  const Place* place = &*invalid;
  const Location location = LocateInDocument(document.get(), {&place, 1}).front();
  FileFault result = DoesNotParse(document->file(), type, location.field + " is not valid UTF-8");
  result.fault.place = InFile(document->path(), location.position.line, location.position.column);
  return result;
}

}  // namespace

std::optional<FileFault> ExplainBadFraming(const File& file) {
  const auto framing = CheckFraming(file);
  if (!framing) return Unreadable(file.path(), framing.error());
  if (!*framing) return std::nullopt;
  if (auto damage = ExplainDamage(file)) return damage;
  FileFault result = ExplainFramingFault(file, **framing);
  BlameTextDecoding(file, result.fault);
  return result;
}

DocumentOrFault ParseBinaryDocument(File file, const Message& prototype, const MessageFamily& family) {
  if (auto too_large = CheckMessageSize(file)) return *too_large;
  ExpectHeapFor(file.size(), kGrowthInMemory);
  Result<SlimMessage> slim = ReadWithoutPayloads(file, prototype, family);
  if (!slim) return Unreadable(file.path(), slim.error());
  auto arena = ArenaFor(slim->bytes.size());
  Message* root = prototype.New(arena.get());
  if (ParseInPieces(slim->bytes, *root, family.merge_entries)) {
    return std::make_unique<Document>(Document::Parts{.file = std::move(file),
                                                      .family = family,
                                                      .arena = std::move(arena),
                                                      .root = root,
                                                      .payloads = std::move(slim->payloads)});
  }
  if (auto damage = ExplainDamage(file)) return *damage;
  if (auto framing = ExplainBadFraming(file)) return *framing;
  const Descriptor& type = *prototype.GetDescriptor();
  FileFault result =
      DoesNotParse(file, type, FindWireDefect(slim->bytes, type).value_or("a field's bytes are damaged"));
  BlameTextDecoding(file, result.fault);
  return result;
}

DocumentOrFault ParseTextDocument(File file, const Descriptor& type, const MessageFamily& family) {
  if (auto too_large = CheckMessageSize(file)) return *too_large;
  ExpectHeapFor(file.size(), kGrowthInMemory);
  Result<std::string> text = file.Read(0, file.size());
  if (!text) return Unreadable(file.path(), text.error());
  const TextEncoding encoding = NormalizeText(*text);
  if (family.blank_unread_parts != nullptr) family.blank_unread_parts(*text, type);
  SourceText source(file.path(), std::move(*text));
  auto arena = ArenaFor(source.text().size());
  Message* root = PrototypeOf(type).New(arena.get());
  if (TextParseError error; !ParseText(source.text(), *root, error)) {
    if (auto foreign = ExplainForeignContent(file)) return *foreign;
    if (auto zeros = ExplainZeroBytes(file, source, type)) return *zeros;
    const std::vector<UnknownName> unknown = FindUnknownNames(source.text(), type);
    TextParseError later_error;
    const bool is_newer = !unknown.empty() &&
                          ParseText(WithoutUnknownNames(source.text(), unknown), *root, later_error) &&
                          family.is_newer_than_schema(*root);
    if (!is_newer) return ExplainTextError(file, source, type, error, unknown);
  }
  const bool may_be_invalid =
      family.has_utf8_strings(type) && (Contains(source.text(), "\\") || !IsValidUtf8(source.text()));
  auto document = std::make_unique<Document>(Document::Parts{.file = std::move(file),
                                                             .family = family,
                                                             .arena = std::move(arena),
                                                             .root = root,
                                                             .text = std::move(source),
                                                             .encoding = encoding});
  return may_be_invalid ? WithValidStrings(std::move(document)) : DocumentOrFault(std::move(document));
}

}  // namespace modellint
