#include "formats/keras/weights/datasets.h"

#include <algorithm>
#include <array>
#include <numeric>

#include <fmt/core.h>

#include "base/text.h"
#include "base/wildcard.h"

namespace modellint {
namespace {

bool LiesInOtherFile(const Hdf5Node& node) {
  return node.kind == Hdf5Node::Kind::kExternalLink ||
         (node.kind == Hdf5Node::Kind::kDataset &&
          (node.storage == Hdf5Node::Storage::kExternal || node.storage == Hdf5Node::Storage::kVirtual));
}

// The same for a whole model and for its weights alone.
std::string KeyOfDataset(const Hdf5Node& node) {
  constexpr std::string_view kWeights = "/model_weights/";
  return node.path.substr(node.path.starts_with(kWeights) ? kWeights.size() : 1);
}

bool IsBfloat16(const Hdf5Node& node) { return node.element == Hdf5Node::Element::kOpaque && node.element_bytes == 2; }

TensorRole RoleOfDataset(const Hdf5Node& node) {
  const std::string_view top = Split(node.path, '/').at(1);
  if (MatchesWildcards("optimizer_weights *optimizer optimizers", top)) return TensorRole::kOptimizer;
  return MatchesWildcards("metrics *_metrics *_tracker", top) ? TensorRole::kOther : RoleByType(node.dtype, node.shape);
}

// "backbone/hidden/0" for `layers/sequential/layers/dense/vars/0`, where Keras has noted the layers' names.
std::string StemOfDataset(const Hdf5Node& node) {
  if (node.parent->name != "vars" || node.parent->Text("name") == nullptr) return "";
  std::vector<std::string_view> owners;
  for (const Hdf5Node* group = node.parent->parent; group->parent != nullptr; group = group->parent) {
    const Hdf5Node* vars = group->Child("vars");
    if (const std::string* name = vars != nullptr ? vars->Text("name") : nullptr) owners.emplace_back(*name);
  }
  const std::string scope = std::accumulate(owners.rbegin(), owners.rend(), std::string(), ScopeWithin);
  return scope.empty() ? "" : scope + node.name;
}

}  // namespace

void ListDatasets(const Hdf5File& file, const std::string& path, const StoredVariables* variables,
                  const TensorVisitor& visit) {
  for (const Hdf5Node& node : file.nodes()) {
    if (node.kind != Hdf5Node::Kind::kDataset) continue;
    TensorEntry tensor{.name = KeyOfDataset(node),
                       .description = {},
                       .place = InFile(path),
                       .dtype = IsBfloat16(node) ? tensorflow::DT_BFLOAT16 : node.dtype,
                       .shape = node.shape,
                       .content = node.content};
    const std::array factors = {node.shape.Elements().value_or(0), static_cast<int64_t>(node.element_bytes)};
    tensor.bytes = ElementCount(factors).value_or(0);
    if (variables != nullptr) {
      if (const auto found = variables->find(&node); found != variables->end()) {
        tensor.variable = found->second.name;
        if (!found->second.scope.empty()) tensor.stem = found->second.scope + tensor.variable;
      }
    }
    if (tensor.variable.empty()) {
      tensor.stem = StemOfDataset(node);
      tensor.role = RoleOfDataset(node);
    }
    if (!node.why_unread.empty()) tensor.coding.open = [&node]() -> Result<File> { return Error{node.why_unread}; };
    tensor.description = fmt::format("tensor '{}'", tensor.variable.empty() ? tensor.name : tensor.variable);
    visit(tensor);
  }
}

void FindUnreadDatasets(const Hdf5File& file, const std::string& path, std::vector<RuleFault>& faults) {
  for (const Hdf5Node& node : file.nodes()) {
    if (!LiesInOtherFile(node) && node.why_unread.empty()) continue;
    const std::string key = KeyOfDataset(node);
    if (LiesInOtherFile(node)) {
      faults.push_back(
          {"security/external-data",
           {InFile(path), key, fmt::format("'{}' takes its values from the file '{}'", key, node.other_file)}});
    } else {
      faults.push_back(
          {"keras/not-read",
           {InFile(path), key, fmt::format("the values of '{}' are not checked: {}", key, node.why_unread)}});
    }
  }
}

bool HasBackslashGroups(const Hdf5File& file) {
  return std::ranges::any_of(file.root().children, [](const Hdf5Node* group) {
    return group->name.starts_with("layers\\") || group->name.starts_with("_layer_checkpoint_dependencies\\");
  });
}

std::vector<std::string> ListedNames(const Hdf5Node& group, const std::string& attribute) {
  if (const Hdf5Attribute* whole = group.Attribute(attribute)) return whole->strings;
  std::vector<std::string> names;
  for (size_t i = 0; const Hdf5Attribute* part = group.Attribute(attribute + std::to_string(i)); ++i) {
    names.insert(names.end(), part->strings.begin(), part->strings.end());
  }
  return names;
}

std::string WhyNotAssignable(const Hdf5Node& node, const Shape& shape) {
  if (LiesInOtherFile(node)) return "";
  if (node.kind != Hdf5Node::Kind::kDataset) return "is stored as no array";
  if (node.element == Hdf5Node::Element::kString) return "is stored as text";
  if (IsBfloat16(node) && node.Text("dtype") == nullptr)
    return "is stored as bfloat16, which Keras reads only from .keras and .weights.h5 files";
  if (node.element == Hdf5Node::Element::kOther && node.dtype == tensorflow::DT_INVALID)
    return "is stored as no numbers";
  if (node.shape.has_rank() && shape.CompatibleWith(node.shape)) return "";
  return fmt::format("has the shape {} in the file, but the config needs {}", node.shape.ToString(), shape.ToString());
}

}  // namespace modellint
