#include <algorithm>
#include <functional>
#include <string>
#include <string_view>

#include "base/path.h"
#include "base/text.h"
#include "engine/rule.h"
#include "formats/server/deployment.h"
#include "formats/server/server.h"

namespace modellint {
namespace {

namespace serving = tensorflow::serving;

void ReportParseFault(const Model& model, Fault fault, Reporter& out) {
  if (Contains(fault.message, "BatchingParameters: expected \"{\""))
    fault.help = "wrap the value, as in max_batch_size { value: 32 }";
  if (Contains(fault.message, "nvalid escape")) fault.help = "write paths with forward slashes";
  if (model.kind() == kTritonConfigKind && fault.help.empty())
    fault.help = "correct the file; Triton refuses the model";
  out.Add(std::move(fault));
}

void ServerFileParses(const Model& model, Reporter& out) {
  for (const NamedServerFile& file : NamedServerFile::AllIn(model)) {
    if (file.document || file.is_checked_alone || file.document.error().kind == FileFault::Kind::kUnreadable) continue;
    out.Add(file.place(), file.named_by.flag, "the server cannot read the file of '--{}': {}", file.named_by.flag,
            file.document.error().fault.message)
        .Help("name a file of this kind, or correct it");
  }
  if (model.kind() != kServerConfigKind && model.kind() != kTritonConfigKind) return;
  if (const auto& fault = model.document_fault()) {
    if (fault->kind == FileFault::Kind::kUnparseable) ReportParseFault(model, fault->fault, out);
    return;
  }
  const TextEncoding encoding = model.document()->encoding();
  if (!encoding.utf16 && !encoding.byte_order_mark) return;
  out.Add(InFile(model.source().file, 1, 1), "encoding", "'{}' {}, which the server's parser refuses",
          NameOf(model.source().file), encoding.utf16 ? "is in UTF-16" : "begins with a byte order mark")
      .Help("save it as UTF-8 without a byte order mark");
}

void BatchSizesEndAtLimit(const ServerBatching& batching, Reporter& out) {
  constexpr int64_t kDefaultMaxBatchSize = 1000;
  const serving::BatchingParameters& given = batching.parameters;
  const auto& sizes = given.allowed_batch_sizes();
  const int64_t limit = given.has_max_batch_size() ? given.max_batch_size().value() : kDefaultMaxBatchSize;
  if (sizes.empty() || limit == 0) return;
  if (const int last = sizes.size() - 1; sizes[last] != limit) {
    out.Add(At(given).Field("allowed_batch_sizes", last), "allowed_batch_sizes",
            "the last of allowed_batch_sizes is {}, but max_batch_size is {}{}, so no model loads", sizes[last], limit,
            given.has_max_batch_size() ? "" : " by default");
    return;
  }
  const auto fall = std::adjacent_find(sizes.begin(), sizes.end(), std::greater_equal<>());
  if (fall == sizes.end()) return;
  out.Add(At(given).Field("allowed_batch_sizes", fall - sizes.begin() + 1), "allowed_batch_sizes",
          "allowed_batch_sizes has {} after {}; a batch is padded to the first size that holds it, so this one is "
          "never used",
          fall[1], fall[0])
      .AtMost(Severity::kWarning)
      .Help("list each size once, in rising order");
}

void BatchLimitsAreInRange(const ServerBatching& batching, Reporter& out) {
  const serving::BatchingParameters& given = batching.parameters;
  const auto require = [&](bool is_given, const google::protobuf::Int64Value& value, std::string_view field, bool holds,
                           std::string_view bound) {
    if (!is_given || holds) return;
    out.Add(At(given).Field(field), field, "{} is {}, but must be {}, so no model loads", field, value.value(), bound);
  };
  const int64_t limit = given.has_max_batch_size() ? given.max_batch_size().value() : 1000;
  require(given.has_num_batch_threads(), given.num_batch_threads(), "num_batch_threads",
          given.num_batch_threads().value() > 0, "at least 1");
  require(given.has_max_batch_size(), given.max_batch_size(), "max_batch_size", limit != 0, "at least 1");
  require(given.has_batch_timeout_micros(), given.batch_timeout_micros(), "batch_timeout_micros",
          given.batch_timeout_micros().value() >= 0, "at least 0");
  if (!given.enable_large_batch_splitting().value()) return;
  require(given.has_max_enqueued_batches(), given.max_enqueued_batches(), "max_enqueued_batches",
          given.max_enqueued_batches().value() != 0, "at least 1 when large batches are split");
  require(given.has_max_execution_batch_size(), given.max_execution_batch_size(), "max_execution_batch_size",
          limit <= 0 || given.max_execution_batch_size().value() <= limit,
          fmt::format("at most max_batch_size ({})", limit));
}

constexpr Rule kServerFileRules[] = {
    {
        .id = "server/syntax",
        .summary = "A server's config file does not parse.",
        .details = "A model config, batching, monitoring or platform file, or Triton's `config.pbtxt`, is no text "
                   "protobuf of its type, has an unknown field, or is not saved as plain UTF-8. So is a file that a "
                   "command gives to the wrong flag. TensorFlow Serving exits at its start; on a reload it only logs "
                   "the fault. A session's config and Triton's scheduling options are not looked into.",
        .help = "correct the file; comments start with #",
        .check = Each<ServerFileParses>,
        .reports_unreadable = true,
    },
    {
        .id = "server/batch-sizes",
        .summary = "`allowed_batch_sizes` does not end at `max_batch_size`.",
        .details = "The server then fails each load. Without the field, `max_batch_size` is 1000. Sizes that do not "
                   "rise are a warning: batches are padded more than was meant.",
        .help = "end allowed_batch_sizes with the value of max_batch_size",
        .check = Each<BatchSizesEndAtLimit>,
    },
    {
        .id = "server/batch-limits",
        .summary = "A batching parameter is out of range.",
        .details = "`num_batch_threads` is below 1, `max_batch_size` is 0, or `batch_timeout_micros` is negative. With "
                   "`enable_large_batch_splitting`, `max_enqueued_batches` is 0 or `max_execution_batch_size` is above "
                   "`max_batch_size`. The server exits, or fails each load.",
        .help = "correct the value, or leave the field out for its default",
        .check = Each<BatchLimitsAreInRange>,
    },
};

}  // namespace

RuleTable ServerFileRules() { return kServerFileRules; }

}  // namespace modellint
