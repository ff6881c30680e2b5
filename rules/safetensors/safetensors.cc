#include "engine/rule.h"

namespace modellint {
namespace {

constexpr Rule kSafetensorsRules[] = {
    {
        .id = "safetensors/bad-header",
        .summary = "The header of a safetensors file cannot be read.",
        .details = "Its length is above 100,000,000 bytes; it is not UTF-8 or no JSON object; it has a byte order mark "
                   "or is padded with zero bytes; an entry has a field twice; or a metadata value is no string. The "
                   "library refuses the file.",
        .help = "download the file again, or save the tensors with the safetensors library",
        .reports_unreadable = true,
    },
    {
        .id = "safetensors/bad-layout",
        .summary = "The tensors of a safetensors file do not tile its data.",
        .details = "Sorted by their offsets, the tensors leave a gap, share bytes, or end before the file does. The "
                   "library says \"invalid offset\" or \"incomplete metadata\".",
        .help = "save the tensors again with the safetensors library",
        .reports_unreadable = true,
    },
    {
        .id = "safetensors/duplicate-name",
        .severity = Severity::kWarning,
        .summary = "The header of a safetensors file names a tensor twice.",
        .details = "The library silently takes the last entry. Another reader may take the first, and see other "
                   "weights.",
        .help = "load the file and save it again with the safetensors library",
    },
    {
        .id = "safetensors/index-mismatch",
        .summary = "The index of a sharded model is broken, or does not fit its shards.",
        .details = "The index is no JSON or has no `weight_map`, or a tensor is not in the shard that the index names "
                   "for it. The library then says \"File does not contain tensor\". `total_size` is not checked, since "
                   "no loader goes by it.",
        .help = "take the index and all shards from the same save",
        .reports_unreadable = true,
    },
};

}  // namespace

RuleTable SafetensorsRules() { return kSafetensorsRules; }

}  // namespace modellint
