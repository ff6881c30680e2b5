#include "engine/options.h"

namespace modellint {
namespace {

template <typename T>
void MergeOptionValue(T& value, const T& later) {
  value = later;
}

template <typename T>
void MergeOptionValue(std::vector<T>& list, const std::vector<T>& later) {
  list.insert(list.end(), later.begin(), later.end());
}

void MergeOptionValue(SignatureContracts& contracts, const SignatureContracts& later) {
  for (const auto& [name, contract] : later) contracts.insert_or_assign(name, contract);
}

}  // namespace

std::string_view OptionTypeName(OptionSpec::Type type) {
  switch (type) {
    case OptionSpec::Type::kText:
      return "text";
    case OptionSpec::Type::kTexts:
      return "list of names";
    case OptionSpec::Type::kPatterns:
      return "list of patterns";
    case OptionSpec::Type::kCount:
    case OptionSpec::Type::kNumber:
      return "number";
    case OptionSpec::Type::kSize:
      return "size";
    case OptionSpec::Type::kDtypes:
      return "list of dtypes";
    case OptionSpec::Type::kSignatures:
      return "map of signatures";
    case OptionSpec::Type::kPercent:
      return "percentage";
  }
  return "";
}

void Options::Merge(const Options& later) {
  for (const auto& entry : later.values) {
    const auto [slot, is_new] = values.insert(entry);
    if (is_new) continue;
    std::visit([&]<typename T>(T& value) { MergeOptionValue(value, std::get<T>(entry.second)); }, slot->second);
  }
}

}  // namespace modellint
