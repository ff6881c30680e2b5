#include "model/protobuf/parallel_parse.h"

#include <atomic>
#include <cstdint>
#include <vector>

#include <google/protobuf/io/coded_stream.h>

#include "base/huge_pages.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "model/protobuf/message_types.h"
#include "model/protobuf/protobuf_compat.h"
#include "model/protobuf/wire.h"

namespace modellint {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// To parse fields one after the other is to merge them, so a message can be cut between any two. The pieces are put
// together in the file's order, which keeps protobuf's rules for a field that is given twice.
class PieceParser {
 public:
  PieceParser(MergeFields merge_entries, size_t piece_bytes)
      : merge_entries_(merge_entries), piece_bytes_(piece_bytes) {}

  bool Parse(std::string_view bytes, Message& root) {
    Cut(*root.GetDescriptor(), bytes, 0);
    std::atomic<bool> parsed = true;
    ParallelFor(pieces_.size(), [&](size_t i) {
      Piece& piece = pieces_[i];
      if (piece.kind != Kind::kEntries || !parsed) return;
      if (bytes.size() > kHugePageBytes) ExpectHeapOfWorker(bytes.size());
      piece.holder = PrototypeOf(*piece.field->containing_type()).New(root.GetArena());
      if (!merge_entries_(piece.bytes, piece.depth, *piece.holder)) parsed = false;
    });
    return parsed && Join(root) && root.IsInitialized();
  }

 private:
  enum class Kind : uint8_t {
    kFields,   // Any, which are merged when their turn comes.
    kEntries,  // Of one list.
    kInner,    // The start of a message that is itself cut.
  };

  struct Piece {
    Kind kind;
    int depth;  // Of the message that it belongs to.
    std::string_view bytes{};
    const FieldDescriptor* field = nullptr;
    Message* holder = nullptr;  // Of the parsed entries.
  };

  // The depth of the recursion is bounded by kMaxMessageDepth.
  void Cut(const Descriptor& type, std::string_view bytes, int depth) {
    const char* taken = bytes.data();
    const auto take = [&](Kind kind, const char* end, const FieldDescriptor* field = nullptr) {
      if (taken != end) pieces_.push_back({kind, depth, {taken, end}, field});
      taken = end;
    };
    const FieldDescriptor* list = nullptr;
    const char* list_start = nullptr;
    for (WireFields fields(bytes); fields.Next() && fields.type() != WireType::kGroupStart;) {
      const bool is_entry = list != nullptr && list->number() == fields.number() && fields.type() == WireType::kBytes;
      const FieldDescriptor* field = is_entry ? list : FieldFor(type, fields.header());
      const bool is_message = is_entry || (field != nullptr && field->message_type() != nullptr);
      const char* end = fields.rest().data();
      if (is_message && fields.body().size() >= 4 * piece_bytes_ && depth < kMaxMessageDepth &&
          fields.HasPlainHeader()) {
        take(Kind::kFields, fields.encoded().data());
        pieces_.push_back({.kind = Kind::kInner, .depth = depth, .field = field});
        Cut(*field->message_type(), fields.body(), depth + 1);
        taken = end;
        list = nullptr;
        continue;
      }
      if (!is_entry) {
        list = is_message && field->is_repeated() ? field : nullptr;
        list_start = fields.encoded().data();
      }
      if (list == nullptr || static_cast<size_t>(end - list_start) < piece_bytes_) continue;
      take(Kind::kFields, list_start);
      take(Kind::kEntries, end, list);
      list_start = end;
    }
    take(Kind::kFields, bytes.data() + bytes.size());
  }

  bool Join(Message& root) const {
    std::vector<Message*> open = {&root};
    for (const Piece& piece : pieces_) {
      open.resize(static_cast<size_t>(piece.depth) + 1);
      Message* message = open.back();
      const google::protobuf::Reflection& reflection = *message->GetReflection();
      if (piece.kind == Kind::kFields) {
        if (!MergeAtDepth(piece.bytes, piece.depth, *message)) return false;
      } else if (piece.kind == Kind::kInner) {
        open.push_back(piece.field->is_repeated() ? reflection.AddMessage(message, piece.field)
                                                  : reflection.MutableMessage(message, piece.field));
      } else {
        // Both lists are on the arena, which owns the entries.
        for (int i = 0, count = reflection.FieldSize(*piece.holder, piece.field); i < count; ++i) {
          reflection.UnsafeArenaAddAllocatedMessage(message, piece.field,
                                                    reflection.MutableRepeatedMessage(piece.holder, piece.field, i));
        }
      }
    }
    return true;
  }

  MergeFields merge_entries_;
  size_t piece_bytes_;
  std::vector<Piece> pieces_;
};

}  // namespace

bool MergeAtDepth(std::string_view fields, int depth, Message& message) {
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(fields.data()),
                                               static_cast<int>(fields.size()));
  input.SetRecursionLimit(kMaxMessageDepth - depth);
  return message.MergePartialFromCodedStream(&input) && input.ConsumedEntireMessage();
}

bool ParseInPieces(std::string_view bytes, Message& root, MergeFields merge_entries, size_t piece_bytes) {
  constexpr size_t kFewestPieces = 16;
  if (bytes.size() < kFewestPieces * piece_bytes || bytes.size() > kMaxMessageBytes) return ParseBinary(bytes, root);
  return PieceParser(merge_entries != nullptr ? merge_entries : MergeAtDepth, piece_bytes).Parse(bytes, root);
}

}  // namespace modellint
