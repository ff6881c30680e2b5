#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/rule.h"
#include "formats/converter/bound_graph.h"
#include "formats/converter/extra_info.h"
#include "formats/converter/request.h"

namespace modellint {
namespace {

using ExtraEntry = tflite::ArraysExtraInfo::Entry;

// The entries of one request, matched against one of its graphs or, if it has none, against each other.
struct MatchedEntries {
  const ConverterRequest& request;
  const ExtraEntries& entries;
  const BoundGraph* bound;
  ExtraInfoReach reach;

  // Says so if it is not.
  bool IsComplete(Reporter& out) const {
    if (!reach.is_complete())
      out.CannotApply(fmt::format("its patterns need more than the limit of {} trials", kMaxPatternTrials));
    return reach.is_complete();
  }

  static const std::vector<MatchedEntries>& AllIn(const Model& model);
};

struct AllExtraEntries {
  explicit AllExtraEntries(const Model& model) {
    for (const ConverterRequest& request : ConverterRequest::AllIn(model))
      by_request.try_emplace(&request, request.extra_info());
  }

  std::map<const ConverterRequest*, ExtraEntries> by_request;
};

struct AllMatchedEntries {
  explicit AllMatchedEntries(const Model& model) {
    const auto add = [&](const ConverterRequest& request, const BoundGraph* bound) {
      const ExtraEntries& entries = model.Derived<AllExtraEntries>().by_request.at(&request);
      all.push_back({request, entries, bound, {entries, bound != nullptr ? &bound->program->top() : nullptr}});
    };
    for (const ConverterRequest& request : ConverterRequest::AllIn(model)) {
      if (request.sources.empty()) add(request, nullptr);
    }
    for (const BoundGraph& bound : BoundGraph::AllIn(model)) {
      if (bound.program != nullptr) add(bound.request, &bound);
    }
  }

  std::vector<MatchedEntries> all;
};

const std::vector<MatchedEntries>& MatchedEntries::AllIn(const Model& model) {
  return model.Derived<AllMatchedEntries>().all;
}

const std::string& SelectorOf(const ExtraEntry& entry) {
  return entry.name().empty() ? entry.name_regexp() : entry.name();
}

std::string DescribeExtraEntry(const ExtraEntry& entry) {
  return SelectorOf(entry).empty() ? "an extra-info entry" : fmt::format("the entry for '{}'", SelectorOf(entry));
}

void ExtraEntriesAreValid(const Model& model, Reporter& out) {
  for (const ConverterRequest& request : ConverterRequest::AllIn(model)) {
    const ExtraEntries& entries = model.Derived<AllExtraEntries>().by_request.at(&request);
    for (int i = 0; i < entries.info().entries_size(); ++i) {
      const ExtraEntry& entry = entries.info().entries(i);
      if (!entries.DefectOf(i).empty())
        out.Add(request.Where(entry), SelectorOf(entry), "{} {}", DescribeExtraEntry(entry), entries.DefectOf(i));
    }
  }
}

// The first property that both set to different values, as "the range 0 to 6" and "-1 to 1"; empty if there is none.
std::pair<std::string, std::string> FirstDisagreement(const ExtraEntry& earlier, const ExtraEntry& later) {
  if (earlier.has_min() && later.has_min() && (earlier.min() != later.min() || earlier.max() != later.max())) {
    return {fmt::format("the range {} to {}", earlier.min(), earlier.max()),
            fmt::format("{} to {}", later.min(), later.max())};
  }
  if (earlier.has_data_type() && later.has_data_type() && earlier.data_type() != later.data_type()) {
    return {"the type " + tflite::IODataType_Name(earlier.data_type()), tflite::IODataType_Name(later.data_type())};
  }
  if (earlier.has_shape() && later.has_shape() && GivenShape(earlier.shape()) != GivenShape(later.shape())) {
    return {"the shape " + GivenShape(earlier.shape()).ToString(), GivenShape(later.shape()).ToString()};
  }
  const float before = earlier.constant_float_value();
  const float after = later.constant_float_value();
  if (earlier.has_constant_float_value() && later.has_constant_float_value() && before != after &&
      std::bit_cast<uint32_t>(before) != std::bit_cast<uint32_t>(after)) {
    return {fmt::format("the constant {}", before), fmt::format("{}", after)};
  }
  return {};
}

void ExtraEntriesAgree(const MatchedEntries& matched, Reporter& out) {
  // Keeps thousands of entries for one array from taking quadratic time.
  constexpr size_t kMostCompared = 64;
  if (!matched.IsComplete(out)) return;
  const tflite::ArraysExtraInfo& info = matched.request.extra_info();
  std::map<int, std::string> messages;  // By the later entry.
  for (const ExtraInfoReach::Group& group : matched.reach.groups()) {
    for (size_t i = 1; i < group.entries.size(); ++i) {
      const int index = group.entries[i];
      const ExtraEntry& later = info.entries(index);
      for (size_t back = 1; back <= std::min(i, kMostCompared) && !messages.contains(index); ++back) {
        const ExtraEntry& earlier = info.entries(group.entries[i - back]);
        const auto [before, after] = FirstDisagreement(earlier, later);
        if (before.empty()) continue;
        if (matched.bound != nullptr ? matched.reach.IsNarrower(index, group.entries[i - back])
                                     : !earlier.name_regexp().empty())
          continue;
        messages[index] = fmt::format("an earlier entry, for '{}', gives '{}' {}, which this one replaces with {}",
                                      SelectorOf(earlier), group.first_array, before, after);
      }
    }
  }
  for (auto& [index, message] : messages) {
    out.Add({matched.request.Where(info.entries(index)), SelectorOf(info.entries(index)), std::move(message)});
  }
}

void ExtraEntriesReachArrays(const MatchedEntries& matched, Reporter& out) {
  if (matched.bound == nullptr || !matched.IsComplete(out)) return;
  const tflite::ArraysExtraInfo& info = matched.request.extra_info();
  const std::string& model = matched.bound->model.path();
  for (int i = 0; i < info.entries_size(); ++i) {
    if (!matched.entries.IsValid(i) || matched.reach.ReachesAny(i)) continue;
    const ExtraEntry& entry = info.entries(i);
    if (entry.name().empty()) {
      out.Add(matched.request.Where(entry, "name_regexp"), entry.name_regexp(),
              "name_regexp '{}' matches no array of '{}'", entry.name_regexp(), model)
          .Help("a pattern must match the whole name; end it with `.*` to match a scope");
      continue;
    }
    const Graph& graph = matched.bound->program->top();
    const Node* node = graph.Find(NodeNameOf(entry.name()));
    const std::string reason = node == nullptr ? out.Suggest(entry.name(), graph.nodes(), &Node::name)
                                               : fmt::format(": node '{}' has no such output", node->name());
    out.Add(matched.request.Where(entry, "name"), entry.name(), "{} reaches no array of '{}'{}",
            DescribeExtraEntry(entry), model, reason);
  }
}

constexpr Rule kFlagsExtraInfoRules[] = {
    {
        .id = "flags/extra-info-invalid",
        .summary = "An entry of `arrays_extra_info` cannot be applied.",
        .details = "It has neither `name` nor `name_regexp`; RE2 cannot compile its pattern; it has only one of "
                   "`min` and `max`; or its range is reversed or not finite. Today's converter ignores extra info; "
                   "native `toco` aborts on half a range and passes over the rest. A file that holds only an "
                   "ArraysExtraInfo is checked too.",
        .help = "give a name or an RE2 pattern, and either no range or a finite min and max",
        .check = Each<ExtraEntriesAreValid>,
    },
    {
        .id = "flags/extra-info-overlap",
        .severity = Severity::kWarning,
        .summary = "Two extra-info entries give one array different values.",
        .details = "Both set its range, type, shape or constant, and in native `toco` the later one silently wins. "
                   "A broad entry followed by one for only some of its arrays is the intended way to override, and "
                   "is not reported. Without the graph, only earlier entries that have a `name` and no pattern are "
                   "compared.",
        .help = "put the broad entry first and the exception after it, or keep the two apart",
        .check = Each<ExtraEntriesAgree>,
    },
    {
        .id = "flags/extra-info-unmatched",
        .severity = Severity::kWarning,
        .summary = "An extra-info entry reaches no array of the graph.",
        .details = "Arrays are named `node` for port 0 and `node:port` otherwise, and `name_regexp` must match a "
                   "whole name. The entry has no effect, and the conversion goes on.",
        .help = "use the name that the array has in the source graph, or remove the entry",
        .check = Each<ExtraEntriesReachArrays>,
    },
};

}  // namespace

RuleTable FlagsExtraInfoRules() { return kFlagsExtraInfoRules; }

}  // namespace modellint
