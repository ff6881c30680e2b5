#pragma once

#include <string>
#include <string_view>

namespace modellint {

// The text without the numbers that TensorFlow makes up anew in each export: those of `__inference_call_123`,
// `while_body_45` and `StatefulPartitionedCall_3`. A number that tells two layers apart, as in `dense_1`, stays.
std::string WithoutExportNumbers(std::string_view text);

// `P.data` for `P.data-00000-of-00002`: another export may put a tensor in another shard.
std::string WithoutShardNumber(std::string_view path);

// A field path without the positions that move when a model is exported again: `node[7].input[1]` is `node.input[1]`.
std::string StableFieldPath(std::string_view field);

}  // namespace modellint
