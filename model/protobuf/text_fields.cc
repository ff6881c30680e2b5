#include "model/protobuf/text_fields.h"

#include <algorithm>

#include "base/limits.h"

namespace modellint {
namespace {

bool StartsFieldName(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool IsTokenCharacter(char c) {
  return StartsFieldName(c) || (c >= '0' && c <= '9') || c == '.' || c == '-' || c == '+';
}

class FieldScanner {
 public:
  explicit FieldScanner(std::string_view text) : text_(text) {}

  std::vector<TextField> Scan() {
    for (SkipBlanks(); at_ < text_.size(); SkipBlanks()) {
      if (StartsFieldName(Next()) || Next() == '[') {
        ScanField();
      } else if (!SkipScalar()) {
        ++at_;
      }
    }
    return std::move(fields_);
  }

 private:
  char Next() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  std::string_view Since(size_t start) const { return text_.substr(start, at_ - start); }
  void SkipTo(char c) { at_ = std::min(text_.find(c, at_), text_.size()); }

  bool Take(char c) {
    SkipBlanks();
    if (Next() != c) return false;
    ++at_;
    return true;
  }

  void SkipBlanks() {
    while (at_ < text_.size() && (Next() == '#' || Next() == ' ' || (Next() >= '\t' && Next() <= '\r'))) {
      if (Next() == '#') {
        SkipTo('\n');
      } else {
        ++at_;
      }
    }
  }

  void SkipString() {
    const char quote = text_[at_++];
    while (at_ < text_.size() && text_[at_] != quote && text_[at_] != '\n') at_ += text_[at_] == '\\' ? 2 : 1;
    at_ = std::min(at_ + 1, text_.size());
  }

  // A word, a number, or strings that follow each other.
  bool SkipScalar() {
    const size_t start = at_;
    while (IsTokenCharacter(Next())) ++at_;
    if (at_ != start) return true;
    size_t end = start;
    for (; Next() == '"' || Next() == '\''; SkipBlanks()) {
      SkipString();
      end = at_;
    }
    at_ = end;
    return end != start;
  }

  std::string_view TakeBracketed() {
    const char open = text_[at_++];
    const char close = open == '{' ? '}' : '>';
    const size_t start = at_;
    for (size_t depth = 1; at_ < text_.size();) {
      const char c = text_[at_];
      if (c == '"' || c == '\'') {
        SkipString();
      } else if (c == '#') {
        SkipTo('\n');
      } else if (c == close && --depth == 0) {
        return text_.substr(start, at_++ - start);
      } else {
        depth += c == open ? 1 : 0;
        ++at_;
      }
    }
    return Since(start);
  }

  bool ScanValue(TextField field, bool may_be_scalar) {
    SkipBlanks();
    const size_t start = at_;
    field.is_message = Next() == '{' || Next() == '<';
    if (!field.is_message && !(may_be_scalar && SkipScalar())) return false;
    field.value = field.is_message ? TakeBracketed() : Since(start);
    fields_.push_back(field);
    return true;
  }

  void ScanField() {
    const size_t start = at_;
    if (Take('[')) {
      SkipTo(']');
      Take(']');
    } else {
      SkipScalar();
    }
    TextField field{.name = Since(start), .value = {}, .whole = {}};
    const size_t first = fields_.size();
    const bool has_colon = Take(':');
    if (Take('[')) {
      field.in_list = true;
      while (ScanValue(field, true) && Take(',')) {
      }
      Take(']');
      field.is_empty_list = true;
      if (fields_.size() == first) fields_.push_back(field);
    } else if (!ScanValue(field, has_colon)) {
      return;
    }
    if (!Take(',')) Take(';');
    for (size_t i = first; i < fields_.size(); ++i) fields_[i].whole = Since(start);
  }

  std::string_view text_;
  size_t at_ = 0;
  std::vector<TextField> fields_;
};

void CollectUnknownNames(std::string_view text, const google::protobuf::Descriptor& type, int depth,
                         std::vector<UnknownName>& unknown) {
  if (depth > kMaxMessageDepth) return;
  for (const TextField& found : ScanTextFields(text)) {
    if (found.name.starts_with('[')) continue;  // An expanded Any.
    const auto* field = type.FindFieldByName(std::string(found.name));
    if (field == nullptr) {
      const bool repeats = !unknown.empty() && unknown.back().name.data() == found.name.data();
      if (!repeats) unknown.push_back({.name = found.name, .whole = found.whole, .message = &type});
    } else if (found.is_message && field->message_type() != nullptr) {
      CollectUnknownNames(found.value, *field->message_type(), depth + 1, unknown);
    } else if (field->enum_type() != nullptr && !found.is_message && !found.value.empty() &&
               StartsFieldName(found.value.front()) &&
               field->enum_type()->FindValueByName(std::string(found.value)) == nullptr) {
      unknown.push_back({.name = found.value, .whole = found.value, .values = field->enum_type()});
    }
  }
}

}  // namespace

std::vector<TextField> ScanTextFields(std::string_view message) { return FieldScanner(message).Scan(); }

std::string_view Unquoted(std::string_view value) {
  const bool quoted = value.size() >= 2 && (value.front() == '"' || value.front() == '\'');
  return quoted ? value.substr(1, value.size() - 2) : value;
}

std::vector<UnknownName> FindUnknownNames(std::string_view text, const google::protobuf::Descriptor& type) {
  std::vector<UnknownName> unknown;
  CollectUnknownNames(text, type, 0, unknown);
  return unknown;
}

std::string WithoutUnknownNames(std::string_view text, const std::vector<UnknownName>& unknown) {
  std::string result(text);
  for (const UnknownName& name : unknown) {
    const auto begin = result.begin() + (name.whole.data() - text.data());
    const auto size = static_cast<std::ptrdiff_t>(name.whole.size());
    std::replace_if(
        begin, begin + size, [](char c) { return c != '\n'; }, ' ');
    if (name.values != nullptr) std::fill_n(begin, std::min<std::ptrdiff_t>(size, 2), '9');
  }
  return result;
}

}  // namespace modellint
