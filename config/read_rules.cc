#include "config/read_rules.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/byte_size.h"
#include "base/text.h"
#include "config/keys.h"
#include "config/values.h"

namespace modellint {
namespace {

DataType ReadDtype(std::string_view name, ConfigPosition at) {
  if (const std::optional<DataType> type = TypeNamed(name)) return *type;
  if (DataType meant{}; tensorflow::DataType_Parse(std::string(name), &meant) && IsDefinedType(meant)) {
    Refuse(at, "unknown dtype '{}'; did you mean '{}'?", name, TypeName(meant));
  }
  RefuseUnknown({.at = at, .text = std::string(name)}, "dtype", TypeNames());
}

// `text` is what follows the opening bracket.
Shape ReadContractShape(std::string_view text, const YamlNode& node) {
  if (!text.ends_with(']')) {
    Refuse(node.at, "'{}' lacks its closing bracket; write a tensor as 'float32[?,4]', in quotes", node.text);
  }
  text = Trim(text.substr(0, text.size() - 1));
  if (text.empty()) return Shape::Scalar();
  std::vector<int64_t> dims;
  for (const std::string_view part : Split(text, ',')) {
    const std::optional<int64_t> size = Trim(part) == "?" ? Shape::kUnknown : ParseNumber<int64_t>(Trim(part));
    if (!size || *size < Shape::kUnknown) {
      Refuse(node.at, "'{}' in '{}' is no dimension; write a number, or '?' for a free one", Trim(part), node.text);
    }
    dims.push_back(*size);
  }
  return Shape(std::move(dims));
}

TensorContracts ReadTensorContracts(const YamlNode& node, std::string_view what) {
  TensorContracts contracts;
  for (const YamlEntry& entry : ReadMap(node, what)) {
    const std::string_view text = Trim(ReadName(entry.value, fmt::format("the tensor '{}'", entry.key.text)));
    const size_t bracket = text.find('[');
    const std::string_view dtype = Trim(text.substr(0, bracket));
    TensorSpec& contract = contracts[entry.key.text];
    if (dtype == kCompositeName) {
      contract.encoding = TensorSpec::Encoding::kComposite;
    } else {
      contract.dtype = ReadDtype(dtype, entry.value.at);
    }
    if (bracket != std::string_view::npos) contract.shape = ReadContractShape(text.substr(bracket + 1), entry.value);
  }
  return contracts;
}

SignatureContracts ReadSignatureContracts(const YamlNode& node, std::string_view what) {
  SignatureContracts contracts;
  for (const YamlEntry& entry : ReadMap(node, what)) {
    const Record sides(entry.value, fmt::format("the signature '{}'", entry.key.text), SignatureKeys());
    SignatureContract& contract = contracts[entry.key.text];
    if (const YamlNode* inputs = sides.Find("inputs")) contract.inputs = ReadTensorContracts(*inputs, "'inputs'");
    if (const YamlNode* outputs = sides.Find("outputs")) contract.outputs = ReadTensorContracts(*outputs, "'outputs'");
  }
  return contracts;
}

OptionValue ReadOptionValue(const YamlNode& node, const OptionSpec& spec) {
  const std::string what = fmt::format("'{}'", spec.name);
  switch (spec.type) {
    case OptionSpec::Type::kText:
      return ReadText(node, what);
    case OptionSpec::Type::kTexts: {
      std::vector<std::string> texts;
      for (const YamlNode& item : ReadList(node, what)) texts.push_back(ReadText(item, "an entry of " + what));
      return texts;
    }
    case OptionSpec::Type::kPatterns:
      return ReadPatterns(node, what);
    case OptionSpec::Type::kCount:
      return ReadCount(node, what);
    case OptionSpec::Type::kSize:
      return ByteSize{ValueOrRefuse(ParseSize(ReadText(node, what)), node)};
    case OptionSpec::Type::kDtypes: {
      std::vector<DataType> types;
      for (const YamlNode& item : ReadList(node, what)) types.push_back(ReadDtype(ReadText(item, "a dtype"), item.at));
      return types;
    }
    case OptionSpec::Type::kSignatures:
      return ReadSignatureContracts(node, what);
    case OptionSpec::Type::kNumber:
      return ReadNumber(node, what);
    case OptionSpec::Type::kPercent:
      return Percent{ReadPercent(node, what)};
  }
  return {};
}

void ReadOption(const YamlEntry& option, const OptionSpec& spec, const std::string& file, RuleEntry& entry) {
  const std::string name(spec.name);
  const OptionValue value = ReadOptionValue(option.value, spec);
  for (const YamlEntry& signature : option.value.entries) {
    const YamlNode one = {.kind = YamlNode::Kind::kMap, .entries = {signature}};
    entry.options.push_back({name, ReadOptionValue(one, spec), one, {file, signature.key.at}, signature.key.text});
  }
  if (!option.value.entries.empty()) return;
  YamlNode written = option.value;
  using Type = OptionSpec::Type;
  if (spec.type == Type::kTexts || spec.type == Type::kPatterns || spec.type == Type::kDtypes) {
    const std::span<const YamlNode> items = ReadList(option.value, name);
    written = {.kind = YamlNode::Kind::kList, .items = {items.begin(), items.end()}};
  }
  entry.options.push_back({name, value, std::move(written), {file, option.key.at}});
}

RuleEntry ReadRuleEntry(const YamlEntry& written, const std::string& file, const Settings& known) {
  RuleEntry entry{.name = ReadRuleName(written.key, known), .origin = {file, written.key.at}};
  if (written.value.kind != YamlNode::Kind::kMap) {
    entry.severity = ReadSeverity(written.value);
    return entry;
  }
  const RuleSetting* setting = known.Find(entry.name);
  const std::span<const OptionSpec> specs =
      setting != nullptr ? std::span(setting->rule->options) : std::span<const OptionSpec>();
  for (const YamlEntry& option : written.value.entries) {
    const auto spec = std::ranges::find(specs, option.key.text, &OptionSpec::name);
    if (option.key.text == "severity") {
      entry.severity = ReadSeverity(option.value);
      entry.origin.at = option.key.at;
    } else if (spec != specs.end()) {
      ReadOption(option, *spec, file, entry);
    } else {
      std::vector<std::string_view> names = {"severity"};
      for (const OptionSpec& other : specs) names.push_back(other.name);
      RefuseUnknown(option.key, entry.name + " option", names);
    }
  }
  return entry;
}

}  // namespace

const std::string& ReadRuleName(const YamlNode& name, const Settings& known) {
  const std::string& text = ReadName(name, "the rule");
  if (std::ranges::any_of(known.rules, [&](const RuleSetting& setting) { return setting.rule->GoesBy(text); })) {
    return text;
  }
  RuleList rules;
  for (const RuleSetting& setting : known.rules) rules.push_back(setting.rule);
  Refuse(name.at, "{}", UnknownRuleMessage(text, rules));
}

RuleLayer ReadRuleLayer(const YamlNode& node, const std::string& file, const Settings& known) {
  RuleLayer layer;
  for (const YamlEntry& entry : ReadMap(node, "'rules'")) layer.push_back(ReadRuleEntry(entry, file, known));
  std::ranges::stable_sort(layer, {}, [](const RuleEntry& entry) { return Contains(entry.name, "/"); });
  return layer;
}

}  // namespace modellint
