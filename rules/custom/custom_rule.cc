#include "rules/custom/custom_rule.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/nearest.h"
#include "base/text.h"
#include "base/unicode.h"
#include "model/model.h"
#include "model/protobuf/message_types.h"
#include "model/protobuf/protobuf_compat.h"
#include "model/served_parts.h"
#include "proto/meta_graph.pb.h"
#include "proto/schemas.h"
#include "rules/custom/conditions.h"
#include "rules/custom/path.h"
#include "rules/custom/view_messages.h"

namespace modellint {
namespace {

using google::protobuf::Descriptor;

constexpr std::array<std::string_view, 4> kPlaceholders = {"path", "value", "name", "must"};
using PlaceholderValues = std::array<std::string, kPlaceholders.size()>;

// Braces around anything but one word are text. Fails on a word that is no placeholder.
Result<std::string> FillPlaceholders(std::string_view text, const PlaceholderValues& values) {
  std::string filled;
  while (!text.empty()) {
    const size_t end = text.front() == '{' ? text.find_first_not_of("abcdefghijklmnopqrstuvwxyz@", 1) : 0;
    if (text.starts_with("{{") || text.starts_with("}}")) {
      filled += text.front();
      text.remove_prefix(2);
    } else if (end > 1 && end < text.size() && text[end] == '}') {
      const std::string_view word = text.substr(1, end - 1);
      const auto* known = std::ranges::find(kPlaceholders, word == "@name" ? "name" : word);
      if (known == kPlaceholders.end()) {
        return Fail(
            "unknown placeholder '{{{}}}' (there are {{path}}, {{value}}, {{name}} and {{must}}; write "
            "{{{{ and }}}} for braces){}",
            word, DidYouMean(word, kPlaceholders));
      }
      filled += values.at(known - kPlaceholders.begin());
      text.remove_prefix(end + 1);
    } else {
      filled += text.front();
      text.remove_prefix(1);
    }
  }
  return filled;
}

// `rule` points into the rest, so this stays where it is made.
struct CustomRule {
  explicit CustomRule(const Descriptor& each) : type(each) {}

  const Descriptor& type;
  bool within_served = false;
  std::vector<Condition> where;
  std::vector<Condition> require;
  std::string id;
  std::string summary;
  std::string details;
  std::string help;
  std::string message;
  Rule rule;
};

std::string MessageOfFailure(const CustomRule& custom, const PlaceholderValues& values, std::string_view name) {
  const std::string about = name.empty() ? "" : "'{name}': ";
  const Result<std::string> message =
      FillPlaceholders(custom.message.empty() ? about + "{path} is {value}, but must {must}" : custom.message, values);
  return message ? *message : custom.message;
}

void CheckVisited(const CustomRule& custom, const VisitedMessage& visited, const Document* document, Reporter& out) {
  for (const Condition& condition : custom.where) {
    const auto holds = [&](const PathValue& value, const std::vector<TakenStep>& /*taken*/) {
      return condition.tests.FirstFailing(value) == nullptr;
    };
    if (!condition.path.ForEachValue(visited.message, visited.name, document, holds)) return;
  }
  for (const Condition& condition : custom.require) {
    const auto report = [&](const PathValue& value, const std::vector<TakenStep>& taken) {
      const ValueTest* failed = condition.tests.FirstFailing(value);
      if (failed == nullptr) return true;
      Place place = visited.place();
      for (FieldStep& step : condition.path.FieldStepsOf(taken)) place.steps.push_back(std::move(step));
      const std::string name(visited.name);
      const PlaceholderValues values = {condition.path.TextOf(taken), value.Show(), name, failed->demand};
      Finding& finding = out.Add({std::move(place), name, MessageOfFailure(custom, values, name)});
      if (custom.help.empty()) {
        finding.Help("{}{} must {}", name.empty() ? "" : fmt::format("in '{}', ", name), values[0], failed->demand);
      }
      return true;
    };
    condition.path.ForEachValue(visited.message, visited.name, document, report);
  }
}

Status VisitMessages(const CustomRule& custom, const Model& model, const MessageVisitor& visit) {
  if (!IsViewType(custom.type) && !model.HoldsMessages()) {
    return Fail("a {} model holds no {}; `model.Tensor` and `model.Signature` reach every format", model.kind(),
                View(custom.type.full_name()));
  }
  const ServedParts* served = custom.within_served ? &ServedParts::Of(model) : nullptr;
  if (served != nullptr && served->graphs.empty()) return Fail("it has no signatures, which `within: served` needs");
  if (IsViewType(custom.type)) return ForEachViewMessage(model, served, custom.type, visit);
  if (served != nullptr) {
    served->for_each_message(custom.type, visit);
  } else {
    model.ForEachMessage(custom.type, visit);
  }
  return {};
}

void CheckCustomRule(const Model& model, Reporter& out) {
  const auto& custom = *static_cast<const CustomRule*>(out.rule().definition);
  const Status applied = VisitMessages(
      custom, model, [&](const VisitedMessage& visited) { CheckVisited(custom, visited, model.document(), out); });
  if (applied) return;
  // Nobody expects tensors or signatures of a script or a state file, and what cannot be read is reported as that.
  const Promises& promises = model.source().promises;
  const bool is_model_proper = promises.tensors || promises.signatures || !model.Graphs().empty();
  if (is_model_proper && model.FileFaults().empty()) out.CannotApply(applied.error().message);
}

Result<const Descriptor*, ConfigMistake> TypeToVisit(const SpecText& each) {
  if (const Descriptor* type = FindMessageType(each.text)) return type;
  NearestName nearest(each.text, /*however_far=*/true);
  for (const Descriptor* type : ViewTypes()) {
    if (each.text == View(type->full_name())) return type;
    if (each.text == View(type->name()))
      return ConfigMistake{each.at, fmt::format("unknown message type '{0}'; did you mean 'model.{0}'?", each.text)};
    nearest.Consider(View(type->full_name()));
  }
  for (const Descriptor* type : AllMessageTypes()) {
    nearest.Consider(View(Contains(each.text, ".") ? type->full_name() : type->name()));
  }
  return ConfigMistake{
      each.at, fmt::format("unknown message type '{}'; did you mean '{}'?", each.text, nearest.best().value_or(""))};
}

bool CanBeServed(const Descriptor& type) {
  MessageTypeSet holders;
  AddTypesLeadingTo(type, holders);
  // A function holds nodes, so this takes in all that a node holds.
  return IsViewType(type) || holders.contains(tensorflow::FunctionDef::descriptor()) ||
         holders.contains(tensorflow::SignatureDef::descriptor());
}

Result<std::vector<Condition>, ConfigMistake> CompileConditions(const std::vector<ConditionSpec>& specs,
                                                                const Descriptor& type) {
  std::vector<Condition> conditions;
  for (const ConditionSpec& spec : specs) {
    Result<ValuePath> path = ValuePath::Compile(spec.path.text, type);
    if (!path)
      return ConfigMistake{spec.path.at, fmt::format("in the path '{}': {}", spec.path.text, path.error().message)};
    Result<ValueTests, ConfigMistake> tests = ValueTests::Compile(spec.tests, *path);
    if (!tests) return tests.error();
    conditions.push_back({std::move(*path), std::move(*tests)});
  }
  return conditions;
}

std::string DemandsOfConditions(const std::vector<Condition>& conditions) {
  std::string text;
  for (const Condition& condition : conditions) {
    text += fmt::format("{}`{}` must {}", text.empty() ? "" : "; ", condition.path.text(), condition.tests.Demands());
  }
  return Escape(text);
}

void DescribeCustomRule(const CustomRuleSpec& spec, CustomRule& custom) {
  const std::string_view type = View(custom.type.full_name());
  const std::string demands = DemandsOfConditions(custom.require);
  custom.id = spec.id;
  custom.message = spec.message.text;
  custom.help = Escape(spec.help);
  if (custom.help.ends_with('.')) custom.help.pop_back();
  const std::string_view scope = custom.within_served ? " that a signature reaches" : "";
  custom.summary = spec.summary.empty() ? fmt::format("In each {}{}, {}.", View(custom.type.name()), scope, demands)
                                        : Escape(spec.summary);
  custom.details = fmt::format("A rule written in {}. In each `{}`{}, {}.", Escape(spec.origin), type, scope, demands);
  if (!custom.where.empty()) custom.details += fmt::format(" For it to apply, {}.", DemandsOfConditions(custom.where));
  custom.rule = {.id = custom.id,
                 .severity = spec.severity == Severity::kOff ? Severity::kError : spec.severity,
                 .summary = custom.summary,
                 .details = custom.details,
                 .help = custom.help.empty() ? std::string_view("change the model to meet the rule") : custom.help,
                 .check = CheckCustomRule,
                 .on_by_default = spec.severity != Severity::kOff,
                 .definition = &custom};
}

}  // namespace

Result<std::shared_ptr<const Rule>, ConfigMistake> CompileCustomRule(const CustomRuleSpec& spec) {
  const Result<const Descriptor*, ConfigMistake> type = TypeToVisit(spec.each);
  if (!type) return type.error();
  if (spec.within_served && !CanBeServed(**type)) {
    return ConfigMistake{*spec.within_served,
                         fmt::format("'within: served' cannot apply to {}, which is no part of a signature, node or "
                                     "function; for the variables that are served, use 'each: model.Tensor'",
                                     View((*type)->full_name()))};
  }
  auto where = CompileConditions(spec.where, **type);
  if (!where) return where.error();
  auto require = CompileConditions(spec.require, **type);
  if (!require) return require.error();
  if (const Result<std::string> message = FillPlaceholders(spec.message.text, {}); !message) {
    return ConfigMistake{spec.message.at, message.error().message};
  }
  const auto custom = std::make_shared<CustomRule>(**type);
  custom->within_served = spec.within_served.has_value();
  custom->where = std::move(*where);
  custom->require = std::move(*require);
  DescribeCustomRule(spec, *custom);
  return std::shared_ptr<const Rule>(custom, &custom->rule);
}

}  // namespace modellint
