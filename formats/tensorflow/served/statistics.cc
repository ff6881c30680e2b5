#include "formats/tensorflow/served/statistics.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "base/wildcard.h"
#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/per_program.h"
#include "formats/tensorflow/restore/restored_keys.h"
#include "formats/tensorflow/restore/variables.h"
#include "formats/tensorflow/served/numbers.h"
#include "formats/tensorflow/served/origins.h"

namespace modellint {
namespace {

struct NamedTensor {
  std::string_view name;
  const StoredTensor* tensor;

  std::string_view scope() const { return name.substr(0, name.rfind('/') + 1); }
};

// The stored variables whose own name is `last`, in any scope.
std::vector<NamedTensor> StoredVariablesNamed(const Checkpoint& checkpoint, std::string_view last) {
  const auto fits = [&](std::string_view name) {
    return name.ends_with(last) && (name.size() == last.size() || name[name.size() - last.size() - 1] == '/');
  };
  std::vector<NamedTensor> found;
  if (checkpoint.object_graph() == nullptr) {
    for (const StoredTensor& tensor : checkpoint.tensors()) {
      if (fits(tensor.name)) found.push_back({tensor.name, &tensor});
    }
    return found;
  }
  for (const auto& object : checkpoint.object_graph()->nodes()) {
    for (const auto& attribute : object.attributes()) {
      const StoredTensor* tensor = fits(attribute.full_name()) ? checkpoint.Find(attribute.checkpoint_key()) : nullptr;
      if (tensor != nullptr) found.push_back({attribute.full_name(), tensor});
    }
  }
  return found;
}

struct StoredVariances {
  explicit StoredVariances(const Model& model) {
    if (Checkpoint::Of(model).sound()) all = StoredVariablesNamed(Checkpoint::Of(model), "moving_variance");
  }

  std::vector<NamedTensor> all;
};

struct RootedTensor {
  const Node* source;  // A variable or constant.
  double epsilon;
};

// The variance of a fused batch norm, or `v` in `rsqrt(v + epsilon)`.
std::optional<RootedTensor> TensorRootedBy(const Node& node) {
  const auto keeps_values = [](const Node& link) { return MatchesWildcards("ReadVariableOp Cast Reshape", link.op()); };
  const Node* user = &node;
  size_t input = 4;
  std::optional<double> epsilon;
  if (node.op().starts_with("Fused")) {
    const auto* attr = node.Attr("epsilon");
    if (attr != nullptr && !node.BoolAttr("is_training").value_or(true)) epsilon = attr->f();
  } else {
    user = node.InputNode(0);
    input = 0;
    if (user != nullptr && (user->op() == "Add" || user->op() == "AddV2")) epsilon = FixedNumberAt(*user, 1);
  }
  const Node* source = epsilon ? OriginsOf(*user, input, {.hands_on = keeps_values}).Only() : nullptr;
  return source != nullptr && epsilon ? std::optional(RootedTensor{source, *epsilon}) : std::nullopt;
}

class VarianceSearch {
 public:
  explicit VarianceSearch(const Model& model) : model_(model), checkpoint_(Checkpoint::Of(model)) {}

  void SearchGraph(const Program& program) {
    const auto roots = [](std::string_view op) {
      return MatchesWildcards("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 Rsqrt Sqrt", op);
    };
    for (const Node* node : NodeSurvey::Of(program).WithOp(roots)) {
      const auto rooted = CallGraph::Of(program).IsLive(node->graph()) ? TensorRootedBy(*node) : std::nullopt;
      if (!rooted || !seen_.insert(rooted->source).second) continue;
      const Node& source = *rooted->source;
      if (!IsVariableNode(source)) {
        Judge(NumbersOf(&source), rooted->epsilon, {source.place(), source.QualifiedName(), 0, 0, true});
      } else if (checkpoint_.sound()) {
        const auto& keys = DerivedFrom<RestoredKeys>(program).by_variable;
        const auto key = keys.find(&source);
        if (key != keys.end()) JudgeStored({source.name(), checkpoint_.Find(key->second)}, rooted->epsilon, true);
      }
    }
  }

  void SearchByName() {
    constexpr double kUsualEpsilon = 1e-3;
    for (const NamedTensor& variance : model_.Derived<StoredVariances>().all)
      JudgeStored(variance, kUsualEpsilon, false);
  }

  std::vector<NegativeVariance> found;

 private:
  void JudgeStored(NamedTensor named, double epsilon, bool is_rooted) {
    // By content, since Keras 3 stores each variable twice.
    if (named.tensor == nullptr || !contents_.emplace(named.tensor->masked_crc, named.tensor->size).second) return;
    const std::optional<Numbers> values = NumbersOf(model_, *named.tensor);
    if (!HasNegative(values, epsilon)) return;
    const auto& variances = model_.Derived<StoredVariances>().all;
    if (const auto own = std::ranges::find(variances, named.tensor, &NamedTensor::tensor); own != variances.end())
      named = *own;
    Judge(values, epsilon, {InFile(checkpoint_.FileOf(*named.tensor)), std::string(named.name), 0, 0, is_rooted});
  }

  static bool HasNegative(const std::optional<Numbers>& values, double epsilon) {
    return values && std::ranges::any_of(*values, [&](double value) { return value + epsilon < 0; });
  }

  void Judge(const std::optional<Numbers>& values, double epsilon, NegativeVariance variance) {
    if (!values) return;
    const auto first = std::ranges::find_if(*values, [&](double value) { return value + epsilon < 0; });
    if (first == values->end()) return;
    variance.index = first - values->begin();
    variance.value = *first;
    found.push_back(std::move(variance));
  }

  const Model& model_;
  const Checkpoint& checkpoint_;
  std::set<const Node*> seen_;
  std::set<std::pair<uint32_t, int64_t>> contents_;
};

// Nothing if its values cannot be read.
std::optional<bool> IsFilledWith(const Model& model, const NamedTensor& named, double value) {
  const std::optional<Numbers> numbers = NumbersOf(model, *named.tensor);
  return numbers ? std::optional(std::ranges::count(*numbers, value) == std::ssize(*numbers)) : std::nullopt;
}

std::optional<int64_t> StepsTrained(const Model& model) {
  for (const NamedTensor& step : StoredVariablesNamed(Checkpoint::Of(model), "global_step")) {
    const std::optional<Numbers> numbers = NumbersOf(model, *step.tensor);
    if (numbers && numbers->size() == 1 && numbers->front() >= 0 && numbers->front() < 0x1p53)
      return static_cast<int64_t>(numbers->front());
  }
  return std::nullopt;
}

}  // namespace

std::vector<NegativeVariance> FindNegativeVariances(const Model& model) {
  VarianceSearch search(model);
  for (const Program& program : Program::AllIn(model)) search.SearchGraph(program);
  search.SearchByName();
  return std::move(search.found);
}

std::optional<UntouchedStatistics> FindUntouchedStatistics(const Model& model) {
  const auto are_all = [&](const std::vector<NamedTensor>& tensors, double value) {
    return !tensors.empty() && std::ranges::all_of(tensors, [&](const NamedTensor& named) {
      return IsFilledWith(model, named, value) == true;
    });
  };
  if (!are_all(model.Derived<StoredVariances>().all, 1)) return std::nullopt;
  const Checkpoint& checkpoint = Checkpoint::Of(model);
  const std::vector<NamedTensor> means = StoredVariablesNamed(checkpoint, "moving_mean");
  const std::optional<int64_t> steps = StepsTrained(model);
  if (steps == 0 || !are_all(means, 0)) return std::nullopt;
  std::set<std::string_view> scopes;
  for (const NamedTensor& mean : means) scopes.insert(mean.scope());
  const auto has_moved = [&](std::string_view last, double start) {
    return std::ranges::any_of(StoredVariablesNamed(checkpoint, last), [&](const NamedTensor& named) {
      return scopes.contains(named.scope()) && IsFilledWith(model, named, start) == false;
    });
  };
  // Gamma alone proves nothing, since some models start it at random.
  if (!has_moved("beta", 0) && !(steps && has_moved("gamma", 1))) return std::nullopt;
  return UntouchedStatistics{std::string(means.front().name), std::ssize(scopes), steps};
}

}  // namespace modellint
