#include "engine/fold.h"

#include <map>
#include <utility>

#include "base/text.h"
#include "base/unicode.h"

namespace modellint {

void FoldSharedCauses(std::vector<Diagnostic>& diagnostics) {
  constexpr size_t kNamesShown = 3;
  std::map<std::pair<const SharedCause*, Severity>, std::vector<Diagnostic*>> groups;
  for (Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.cause) groups[{diagnostic.cause.get(), diagnostic.severity}].push_back(&diagnostic);
  }
  for (const auto& [key, group] : groups) {
    const SharedCause& cause = *key.first;
    if (group.size() < cause.least) continue;
    Diagnostic& first = *group.front();
    for (Diagnostic* member : group) {
      first.subjects.push_back(member->subject);
      if (member != &first) member->severity = Severity::kOff;
    }
    first.message = Escape(cause.message(group.size(), QuotedList(first.subjects, kNamesShown)));
    if (!cause.help.empty()) first.help = Escape(cause.help);
  }
  std::erase_if(diagnostics, [](const Diagnostic& diagnostic) { return diagnostic.severity == Severity::kOff; });
}

}  // namespace modellint
