#include "config/yaml.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <sstream>
#include <string_view>
#include <unordered_map>
#include <utility>

#include <fmt/ranges.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include "base/text.h"
#include "base/unicode.h"
#include "config/values.h"

// yaml-cpp's own trees hide duplicate keys and second documents, and let aliases form cycles, so ours is built from the
// parser's events.
namespace modellint {
namespace {

constexpr std::string_view kQuoteHint = "; put the text in single quotes";

ConfigPosition PositionOfMark(const YAML::Mark& mark) {
  return {std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1};
}

// `source` starts at a scalar or at its anchor.
bool HasUnclosedQuote(std::string_view source) {
  if (source.starts_with('&')) source = Trim(source.substr(std::min(source.find_first_of(" \t\n"), source.size())));
  if (!source.starts_with('\'') && !source.starts_with('"')) return false;
  const char quote = source.front();
  for (size_t i = 1; i < source.size(); ++i) {
    const bool escapes_next = quote == '"' ? source[i] == '\\' : source.substr(i).starts_with("''");
    if (escapes_next) {
      ++i;
    } else if (source[i] == quote) {
      return false;
    }
  }
  return true;
}

class YamlTreeBuilder : public YAML::EventHandler {
 public:
  explicit YamlTreeBuilder(std::string_view source) : source_(source) {}

  YamlNode TakeRoot() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(started_, true)) {
      Refuse(PositionOfMark(mark), "the settings have ended before this line: a config is one YAML document");
    }
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { Add({.at = PositionOfMark(mark)}, anchor); }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const ConfigPosition at = PositionOfMark(mark);
    RefuseTag(at, tag);
    if (HasUnclosedQuote(source_.substr(std::min<size_t>(mark.pos, source_.size())))) {
      Refuse(at, "this quote is never closed");
    }
    if (!IsValidUtf8(value)) Refuse(at, "this text is not UTF-8");
    Add({.kind = YamlNode::Kind::kScalar, .at = at, .text = value}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const ConfigPosition at = PositionOfMark(mark);
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) Refuse(at, "this alias refers to a value that it is a part of");
    ChargeCopy(found->second, open_.size(), at);
    YamlNode copy = found->second;
    copy.at = at;
    Add(std::move(copy), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open(YamlNode::Kind::kList, PositionOfMark(mark), tag, anchor);
  }
  void OnSequenceEnd() override { Close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open(YamlNode::Kind::kMap, PositionOfMark(mark), tag, anchor);
  }
  void OnMapEnd() override { Close(); }

 private:
  struct OpenNode {
    YamlNode node;
    YAML::anchor_t anchor;
    std::optional<YamlNode> key{};
    std::unordered_map<std::string, int> key_lines{};
  };

  static void RefuseTag(ConfigPosition at, const std::string& tag) {
    if (!tag.empty() && tag != "?" && tag != "!")
      Refuse(at, "'{}' is a YAML tag, which has no use here{}", tag, kQuoteHint);
  }

  static void RefuseDepth(size_t depth, ConfigPosition at) {
    if (depth > kMaxConfigDepth) Refuse(at, "values are nested deeper than the limit of {} levels", kMaxConfigDepth);
  }

  void ChargeCopy(const YamlNode& node, size_t depth, ConfigPosition at) {
    RefuseDepth(depth, at);
    copied_bytes_ += node.text.size();
    if (++copied_values_ > kMaxAliasedValues || copied_bytes_ > kMaxAliasedBytes) {
      Refuse(at, "anchors and aliases expand to more than the limit of {} values or {}", kMaxAliasedValues,
             HumanBytes(kMaxAliasedBytes));
    }
    for (const YamlNode& item : node.items) ChargeCopy(item, depth + 1, at);
    for (const YamlEntry& entry : node.entries) {
      ChargeCopy(entry.key, depth + 1, at);
      ChargeCopy(entry.value, depth + 1, at);
    }
  }

  void Open(YamlNode::Kind kind, ConfigPosition at, const std::string& tag, YAML::anchor_t anchor) {
    RefuseTag(at, tag);
    RefuseDepth(open_.size() + 1, at);
    open_.push_back({{.kind = kind, .at = at}, anchor});
  }

  void Close() {
    OpenNode closed = std::move(open_.back());
    open_.pop_back();
    Add(std::move(closed.node), closed.anchor);
  }

  void Add(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      ChargeCopy(node, 0, node.at);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      root_ = std::move(node);
    } else if (open_.back().node.kind == YamlNode::Kind::kList) {
      open_.back().node.items.push_back(std::move(node));
    } else {
      AddToMap(open_.back(), std::move(node));
    }
  }

  static void AddToMap(OpenNode& map, YamlNode node) {
    if (map.key) {
      if (node.kind == YamlNode::Kind::kNull) node.at = map.key->at;
      map.node.entries.push_back({std::move(*map.key), std::move(node)});
      map.key.reset();
      return;
    }
    if (node.kind != YamlNode::Kind::kScalar) Refuse(node.at, "a key must be text{}", kQuoteHint);
    if (node.text == "<<") Refuse(node.at, "unknown key '<<': YAML merge keys are not supported; use `extends`");
    const auto [first, is_new] = map.key_lines.emplace(node.text, node.at.line);
    if (!is_new) Refuse(node.at, "duplicate key '{}': it is already on line {}", node.text, first->second);
    map.key = std::move(node);
  }

  std::string_view source_;
  bool started_ = false;
  YamlNode root_;
  std::vector<OpenNode> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  size_t copied_values_ = 0;
  size_t copied_bytes_ = 0;
};

// yaml-cpp takes some of them for the end of the file, or for a sign of another encoding.
void RefuseControlCharacters(const std::vector<std::string_view>& lines) {
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = lines[i];
    const auto* found = std::ranges::find_if(line, [](unsigned char c) { return c < ' ' && c != '\t'; });
    if (found == line.end()) continue;
    Refuse({static_cast<int>(i + 1), static_cast<int>(found - line.begin() + 1)},
           "the file holds a control character, so it is not YAML text");
  }
}

bool IsIndentedWithTab(std::string_view line) {
  return Contains(line.substr(0, line.find_first_not_of(" \t")), "\t") && !Trim(line).empty();
}

ConfigMistake ExplainYamlError(const YAML::Exception& error, const std::vector<std::string_view>& lines) {
  ConfigPosition at = PositionOfMark(error.mark);
  // What is left open is noticed past the end of the text.
  while (at.line > 1 && (static_cast<size_t>(at.line) > lines.size() || Trim(lines[at.line - 1]).empty())) {
    at = {at.line - 1, 1};
  }
  const std::string_view line = lines[at.line - 1];
  if (IsIndentedWithTab(line)) return {at, "this line is indented with a tab; YAML needs spaces"};
  // Such a space joins its line to the next, where the parser then stops.
  for (int number = std::max(at.line - 1, 1); number <= at.line; ++number) {
    if (Contains(lines[number - 1], "\u00A0"))
      return {{number, 1}, "this line has a no-break space; YAML needs plain spaces"};
  }
  if (line.starts_with("```")) return {at, "this line is a Markdown code fence; remove it"};
  if (error.msg.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR) || Contains(error.msg, "alias")) {
    return {at, fmt::format("text that starts with '*' is a YAML alias, and this one has no anchor{}", kQuoteHint)};
  }
  if (Contains(error.msg, "escape")) {
    return {at, fmt::format("a backslash between double quotes starts a YAML escape{}", kQuoteHint)};
  }
  const bool needs_quotes =
      Contains(line, "@") || Contains(line, "[*]") || Contains(line, "[\"") || Contains(line, "[?");
  return {at, fmt::format("this is not valid YAML: {}{}", error.msg,
                          needs_quotes ? "; put a path or shape in single quotes" : "")};
}

// `source` is the same text in UTF-8, or empty if only yaml-cpp knows that.
YamlNode BuildYamlTree(const std::string& bytes, std::string_view source) {
  std::istringstream stream(bytes);
  YAML::Parser parser(stream);
  YamlTreeBuilder builder(source);
  if (parser.HandleNextDocument(builder)) parser.HandleNextDocument(builder);
  return builder.TakeRoot();
}

}  // namespace

std::string FlowText(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::kScalar || node.kind == YamlNode::Kind::kNull) return node.text;
  std::vector<std::string> parts;
  std::ranges::transform(node.items, std::back_inserter(parts), FlowText);
  for (const YamlEntry& entry : node.entries) parts.push_back(entry.key.text + ": " + FlowText(entry.value));
  const std::string text = fmt::format("{}", fmt::join(parts, ", "));
  return node.kind == YamlNode::Kind::kList ? "[" + text + "]" : "{" + text + "}";
}

Result<YamlNode, ConfigMistake> ParseYaml(std::string text) {
  // YAML gives a zero byte in the first character a meaning, the encoding, and yaml-cpp follows it.
  const bool is_wide = text.size() > 1 && (text[0] == '\0') != (text[1] == '\0');
  if (!is_wide) {
    NormalizeText(text);
    // With a last line end, an unclosed quote always reaches OnScalar, which knows where it began.
    text += '\n';
  }
  const std::string_view source = is_wide ? std::string_view() : text;
  const std::vector<std::string_view> lines = Split(source, '\n');
  try {
    RefuseControlCharacters(lines);
    return BuildYamlTree(text, source);
  } catch (const Refusal& refusal) {
    return refusal.mistake;
  } catch (const YAML::Exception& error) {
    if (is_wide) return ConfigMistake{PositionOfMark(error.mark), "this is not valid YAML: " + error.msg};
    return ExplainYamlError(error, lines);
  }
}

}  // namespace modellint
