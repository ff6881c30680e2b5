#include "model/protobuf/locate.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/unicode.h"
#include "model/protobuf/message_paths.h"
#include "model/protobuf/text_fields.h"

namespace modellint {
namespace {

// Follows field paths through text format.
class TextLocator {
 public:
  explicit TextLocator(std::string_view text) : text_(text) {}

  // The offset of the deepest part of the path that is written.
  size_t OffsetOf(const FieldPath& path) {
    std::string_view message = text_;
    const Outline& top = OutlineOf(message);
    const char* position = top.first != nullptr ? top.first : text_.data();
    for (const FieldStep& step : path) {
      const std::optional<TextField> field = Follow(message, step);
      if (!field) break;
      position = field->in_list ? field->value.data() : field->name.data();
      if (!field->is_message) break;
      // The first line of a map's entry does not say which one it is.
      if (const TextField key = step.key ? ChildOf(field->value, "key") : TextField(); !key.name.empty()) {
        position = key.name.data();
      }
      message = step.key ? ChildOf(field->value, "value").value : field->value;
    }
    return static_cast<size_t>(position - text_.data());
  }

 private:
  struct Outline {
    const char* first = nullptr;
    std::map<std::string_view, std::vector<TextField>> by_name;
    std::map<std::string_view, std::map<std::string_view, TextField>> by_key;  // Filled on demand.
  };

  static TextField ChildOf(std::string_view message, std::string_view name) {
    for (const TextField& field : ScanTextFields(message)) {
      if (field.name == name) return field;
    }
    return {};
  }

  Outline& OutlineOf(std::string_view message) {
    const auto [entry, is_new] = outlines_.try_emplace(message.data());
    if (!is_new) return entry->second;
    for (const TextField& field : ScanTextFields(message)) {
      if (entry->second.first == nullptr) entry->second.first = field.name.data();
      if (!field.is_empty_list) entry->second.by_name[field.name].push_back(field);
    }
    return entry->second;
  }

  std::optional<TextField> Follow(std::string_view message, const FieldStep& step) {
    Outline& outline = OutlineOf(message);
    const auto named = outline.by_name.find(step.name);
    if (named == outline.by_name.end()) return std::nullopt;
    if (!step.key) {
      const auto index = static_cast<size_t>(std::max<int64_t>(step.index, 0));
      return index < named->second.size() ? std::optional(named->second[index]) : std::nullopt;
    }
    auto& keyed = outline.by_key[named->first];
    if (keyed.empty()) {
      for (const TextField& entry : named->second) keyed[Unquoted(ChildOf(entry.value, "key").value)] = entry;
    }
    const auto found = keyed.find(*step.key);
    return found != keyed.end() ? std::optional(found->second) : std::nullopt;
  }

  std::string_view text_;
  std::map<const char*, Outline> outlines_;
};

// In the order of the text, which keeps the work linear on a very long line.
void AddTextPositions(const SourceText& source, const std::vector<std::optional<FieldPath>>& paths,
                      std::vector<Location>& locations) {
  TextLocator locator(source.text());
  for (size_t i = 0; i < paths.size(); ++i) {
    if (paths[i]) locations[i].position = source.PositionOf(locator.OffsetOf(*paths[i]));
  }
}

std::optional<SourceText> ReadForExcerpts(const Tree& tree, const std::string& path) {
  constexpr uint64_t kMostBytes = uint64_t{256} << 20U;
  Result<std::string> text = tree.Read(path, kMostBytes);
  if (!text) return std::nullopt;
  NormalizeText(*text);
  return SourceText(path, std::move(*text));
}

void AddExcerpts(const Tree& tree, const Document* document, std::vector<Location>& locations) {
  std::map<std::string_view, std::vector<Location*>> by_file;
  for (Location& location : locations) {
    if (location.position.line > 0) by_file[location.file].push_back(&location);
  }
  for (auto& [file, in_file] : by_file) {
    const bool is_loaded = document != nullptr && document->text() && document->path() == file;
    const std::optional<SourceText> reread = is_loaded ? std::nullopt : ReadForExcerpts(tree, std::string(file));
    const std::optional<SourceText>& source = is_loaded ? document->text() : reread;
    if (!source) continue;
    for (Location* location : in_file) location->excerpt = source->ExcerptAt(location->position);
  }
}

}  // namespace

std::vector<Location> LocateInDocument(const Document* document, std::span<const Place* const> places) {
  std::vector<Location> locations;
  locations.reserve(places.size());
  for (const Place* place : places) {
    locations.push_back({place->file, FieldPathText(place->steps), {place->line, place->column}});
  }
  const bool has_messages = std::ranges::any_of(places, [](const Place* place) { return place->message != nullptr; });
  if (document != nullptr && has_messages) {
    const std::vector<std::optional<FieldPath>> paths = FindFieldPaths(*document, places);
    for (size_t i = 0; i < paths.size(); ++i) {
      if (paths[i]) locations[i] = {.file = document->path(), .field = FieldPathText(*paths[i])};
    }
    if (document->text()) AddTextPositions(*document->text(), paths, locations);
  }
  return locations;
}

std::vector<Location> Locate(const Tree& tree, const Document* document, std::span<const Place* const> places) {
  std::vector<Location> locations = LocateInDocument(document, places);
  AddExcerpts(tree, document, locations);
  return locations;
}

}  // namespace modellint
