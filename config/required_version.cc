#include "config/required_version.h"

#include <cstddef>

#include "base/text.h"
#include "base/version.h"
#include "config/values.h"

namespace modellint {

void RequireVersion(const YamlNode& required, std::string_view own) {
  constexpr size_t kVersionParts = 3;
  std::string_view text = Trim(ReadText(required, "'required-version'"));
  if (text.starts_with(">=")) text = Trim(text.substr(2));
  if (text.starts_with('v')) text.remove_prefix(1);
  DottedVersion least = ParseVersion(text);
  if (least.numbers.empty() || least.numbers.size() > kVersionParts || !least.suffix.empty()) {
    Refuse(required.at, "'{}' is no version; 'required-version' is the oldest modellint that will do, such as '0.2'",
           required.text);
  }
  least.numbers.resize(kVersionParts);
  if (ParseVersion(own).numbers < least.numbers) {
    Refuse(required.at, "this config requires modellint {} or later, and this is version {}; upgrade modellint", text,
           own);
  }
}

}  // namespace modellint
