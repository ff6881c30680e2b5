#include "rules/common/lost_scopes.h"

#include <algorithm>
#include <vector>

#include "formats/tensorflow/graph/per_program.h"
#include "formats/tensorflow/graph/program.h"

namespace modellint {
namespace {

struct SortedNodeNames {
  explicit SortedNodeNames(const Program& program) {
    for (const Node& node : program.top().nodes()) names.push_back(node.name_view());
    std::ranges::sort(names);
  }
  std::vector<std::string_view> names;
};

}  // namespace

std::string_view LostScopeOf(const Program& program, std::string_view missing_name) {
  const std::vector<std::string_view>& names = DerivedFrom<SortedNodeNames>(program).names;
  // The names that share most with it are its neighbours.
  const auto shared_with = [&](std::string_view name) {
    return static_cast<size_t>(std::ranges::mismatch(missing_name, name).in1 - missing_name.begin());
  };
  const auto next = std::ranges::lower_bound(names, missing_name);
  const size_t shared =
      std::max(next != names.end() ? shared_with(*next) : 0, next != names.begin() ? shared_with(*(next - 1)) : 0);
  const size_t slash = missing_name.find('/', shared);
  return slash == std::string_view::npos ? std::string_view() : missing_name.substr(0, slash + 1);
}

}  // namespace modellint
