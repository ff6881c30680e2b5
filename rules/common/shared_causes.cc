#include "rules/common/shared_causes.h"

#include <map>
#include <tuple>

#include <fmt/format.h>

namespace modellint {
namespace {

struct CausesOfModel {
  explicit CausesOfModel(const Model& /*model*/) {}
  mutable std::map<std::tuple<std::string, std::string, std::string>, std::shared_ptr<const SharedCause>> by_wording;
};

}  // namespace

std::shared_ptr<const SharedCause> CauseIn(const Model& model, const CauseWording& wording) {
  const std::string middle = fmt::format(" {} ({}", wording.things, wording.of);
  auto& cause = model.Derived<CausesOfModel>().by_wording[{wording.before, middle, wording.after}];
  if (!cause) {
    auto message = [before = wording.before, middle, after = wording.after](size_t count, const std::string& names) {
      return fmt::format("{}{}{}{}){}", before, count, middle, names, after);
    };
    cause = std::make_shared<const SharedCause>(SharedCause{.message = std::move(message), .least = wording.least});
  }
  return cause;
}

}  // namespace modellint
