#include "formats/server/sniff.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include <re2/re2.h>

#include "base/nearest.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/tensorflow/read_document.h"
#include "formats/tensorflow/sniff.h"
#include "model/protobuf/message_types.h"
#include "model/protobuf/protobuf_compat.h"
#include "model/protobuf/text_fields.h"
#include "proto/server_config.pb.h"

namespace modellint {
namespace {

namespace serving = tensorflow::serving;
using google::protobuf::Descriptor;

constexpr uint64_t kServerSniffBytes = 65536;

std::string AsPlainText(std::string text) {
  NormalizeText(text);
  std::erase(text, '\0');
  return text;
}

struct TextFileCount {
  explicit TextFileCount(const Folder& folder)
      : count(std::ranges::count_if(folder.entries(), [](const FolderEntry& e) { return e.name.ends_with(".txt"); })) {}
  int64_t count;
};

bool NameSuggestsServer(std::string_view lower_name) {
  static constexpr std::array<std::string_view, 8> kHints = {"conf",     "model", "batching", "monitor",
                                                             "platform", "serv",  "param",    "prometheus"};
  return std::ranges::any_of(kHints, [&](std::string_view hint) { return Contains(lower_name, hint); });
}

// From the first line that is no comment and no marker of a merge. The server knows only `#`, but people try `//`.
std::string_view AfterOpeningComments(std::string_view text) {
  for (text = Trim(text); text.starts_with('#') || text.starts_with("//") || text.starts_with("<<<<<<< ");)
    text = Trim(text.substr(std::min(text.find('\n'), text.size())));
  return text;
}

// Empty unless the text begins like a field. People also try JSON.
std::string_view OpeningFieldName(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("{\" \t\n"), text.size()));
  const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_");
  const size_t next = text.find_first_not_of("\" \t\n", end);
  return next != std::string_view::npos && Contains(":{<[=", text.substr(next, 1)) ? text.substr(0, end) : "";
}

bool NearlySpells(std::string_view written, std::string_view field) {
  return written == field || !DidYouMean(written, std::array{field}).empty();
}

bool LooksLikeModelList(std::string_view first, std::string_view text) {
  const bool has_platform = Contains(text, "model_platform");
  // OpenVINO's server has a JSON file with the same names.
  if (text.starts_with('{') && !has_platform) return false;
  if (first == "model_config_list" || first == "custom_model_config") {
    const std::vector<TextField> fields = ScanTextFields(text);
    return Contains(text, "base_path") || (!fields.empty() && fields.front().is_message);
  }
  if (!Contains(text, "base_path")) return false;
  return first == "config" || first == "model_config" ? has_platform : NearlySpells(first, "model_config_list");
}

// Other programs have a `max_batch_size` too.
bool LooksLikeBatching(std::string_view text) {
  if (!Contains(text, "batch") && !Contains(text, "pad_variable_length_inputs")) return false;
  const std::vector<TextField> fields = ScanTextFields(text);
  size_t known = 0;
  bool is_peculiar = false;
  for (const TextField& field : fields) {
    if (serving::BatchingParameters::descriptor()->FindFieldByName(std::string(field.name)) == nullptr) continue;
    ++known;
    is_peculiar |= field.name != "max_batch_size" || (field.is_message && Trim(field.value).starts_with("value"));
  }
  return is_peculiar && 2 * known >= fields.size();
}

const Descriptor* TypeOfServerText(std::string_view text) {
  if (const auto declared = DeclaredTypeName(text)) {
    const Descriptor* type = Contains(*declared, "serving.") ? FindMessageType(*declared) : nullptr;
    if (type != nullptr && type->file() == serving::ModelServerConfig::descriptor()->file()) return type;
  }
  text = AfterOpeningComments(text);
  const std::string_view first = OpeningFieldName(text);
  // No file of the server begins with a shorter name, and a text graph's `node` is turned away at once.
  if (first.size() < std::string_view("config").size()) return nullptr;
  if (LooksLikeModelList(first, text)) return serving::ModelServerConfig::descriptor();
  if (Contains(text, "source_adapter_config") && NearlySpells(first, "platform_configs"))
    return serving::PlatformConfigMap::descriptor();
  if (first.starts_with("prom") && Contains(first, "conf") && NearlySpells(first, "prometheus_config")) {
    const std::vector<TextField> fields = ScanTextFields(text);
    return fields.size() == 1 && fields.front().is_message ? serving::MonitoringConfig::descriptor() : nullptr;
  }
  return LooksLikeBatching(text) ? serving::BatchingParameters::descriptor() : nullptr;
}

}  // namespace

bool MayBeServerFile(const Folder& folder, const FolderEntry& entry) {
  constexpr int64_t kMostTextFilesOpened = 16;
  if (entry.type != EntryType::kFile) return false;
  const std::string extension = ExtensionOf(entry.name);
  if (extension == ".txt")
    return folder.Derived<TextFileCount>().count <= kMostTextFilesOpened || NameSuggestsServer(ToLower(entry.name));
  return extension == ".config" || extension == ".conf" || extension == ".cfg" || HasTextExtension(entry.name);
}

std::string ServerFileText(const Tree& tree, const std::string& path) {
  return AsPlainText(tree.HeadOf(path, kServerSniffBytes));
}

ServerFileSigns SniffServerFile(const Tree& tree, const std::string& path) {
  constexpr uint64_t kFirstBytes = 2048;
  std::string text = tree.HeadOf(path, kFirstBytes);
  // Each of the server's files has a name with an underscore, or else a comment, in these bytes.
  if (!Contains(text, "_") && !Contains(text, "#") && !Contains(text, "//")) return {};
  text = AsPlainText(std::move(text));
  // A licence may fill the first bytes.
  if (text.size() > kFirstBytes / 4 && AfterOpeningComments(text).size() < kFirstBytes / 4)
    text = ServerFileText(tree, path);
  const Descriptor* type = TypeOfServerText(text);
  return {type, type != nullptr && HasPlaceholders(ServerFileText(tree, path))};
}

bool HasPlaceholders(std::string_view text) {
  static const RE2 placeholder(
      R"(\{\{|\{%|<%|\$[{(A-Za-z_]|%\(\w+\)|%[sd]\b|%[A-Z_]+%|@[A-Za-z_]+@|__[A-Z][A-Z_]*__|<[A-Za-z][\w -]*>)"
      R"(|["'/]\{\w*\}|(value|versions): *\{\w*\})",
      RE2::Latin1);
  return std::ranges::any_of(Split(text, '\n'), [](std::string_view line) {
    line = line.substr(0, line.find('#'));
    return RE2::PartialMatch({line.data(), line.size()}, placeholder);
  });
}

}  // namespace modellint
