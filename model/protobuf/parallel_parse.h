#pragma once

#include <cstddef>
#include <string_view>

#include <google/protobuf/message.h>

#include "model/protobuf/message_family.h"

namespace modellint {

// Enough to hide the cost of handing a piece out.
inline constexpr size_t kParsedPieceBytes = size_t{128} << 10U;

// Parses fields into a message that lies `depth` levels down, and so may nest only so much further.
bool MergeAtDepth(std::string_view fields, int depth, google::protobuf::Message& message);

// Does what ParseBinary does, to a new message on an arena. In a large one, long lists of messages such as a graph's
// nodes and functions are parsed in pieces on all free threads. `merge_entries` stands for MergeAtDepth on each piece.
bool ParseInPieces(std::string_view bytes, google::protobuf::Message& root, MergeFields merge_entries,
                   size_t piece_bytes = kParsedPieceBytes);

}  // namespace modellint
