#include "formats/server/read_config.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "base/nearest.h"
#include "base/text.h"
#include "model/protobuf/parse_document.h"
#include "model/protobuf/protobuf_compat.h"
#include "model/protobuf/text_fields.h"
#include "proto/server_config.pb.h"

namespace modellint {
namespace {

using google::protobuf::Descriptor;

void BlankOut(std::string& text, std::string_view part) {
  const auto begin = text.begin() + (part.data() - text.data());
  std::replace_if(
      begin, begin + std::ssize(part), [](char c) { return c != '\n'; }, ' ');
}

// `message` is a part of `text`. Only an Any leads back to a type that holds one, and the adapter's config holds none.
void BlankUnreadFields(std::string& text, std::string_view message, const Descriptor& type) {
  const Descriptor& adapter = *tensorflow::serving::SavedModelBundleSourceAdapterConfig::descriptor();
  const bool is_any = View(type.full_name()) == "google.protobuf.Any";
  for (const TextField& found : ScanTextFields(message)) {
    if (!found.is_message) continue;
    if (is_any && found.name.starts_with('[')) {
      // A server of one's own can have more adapters. A slip in the name of the stock one is left to the parser.
      const std::string_view name = Trim(found.name.substr(0, found.name.size() - 1));
      const std::string_view last = name.substr(name.rfind('.') + 1);
      if (last.starts_with("Saved") &&
          (last == View(adapter.name()) || !DidYouMean(last, std::array{View(adapter.name())}).empty())) {
        BlankUnreadFields(text, found.value, adapter);
      } else {
        BlankOut(text, found.whole);
      }
      continue;
    }
    const auto* field = type.FindFieldByName(std::string(found.name));
    if (field == nullptr || field->message_type() == nullptr) continue;
    if (View(field->message_type()->name()) == "Unread") {
      BlankOut(text, found.value);
    } else {
      BlankUnreadFields(text, found.value, *field->message_type());
    }
  }
}

constexpr MessageFamily kServerMessages = {
    .payload_field = []() -> const google::protobuf::FieldDescriptor* { return nullptr; },
    .payload_number = 0,
    .parsed_if_field = 0,
    .parsed_if_value = 0,
    .is_newer_than_schema = [](const google::protobuf::Message&) { return false; },
    .has_utf8_strings = [](const Descriptor&) { return false; },
    .blank_unread_parts = [](std::string& text, const Descriptor& root) { BlankUnreadFields(text, text, root); },
};

}  // namespace

DocumentOrFault ReadServerConfig(const Tree& tree, const std::string& path, const Descriptor& type) {
  Result<File> file = tree.Open(path);
  if (!file) return Unreadable(path, file.error());
  return ParseTextDocument(std::move(*file), type, kServerMessages);
}

}  // namespace modellint
