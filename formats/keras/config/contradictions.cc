#include "formats/keras/config/contradictions.h"

#include <algorithm>
#include <array>
#include <set>

#include <nlohmann/json.hpp>

#include "base/wildcard.h"

namespace modellint {
namespace {

struct GivenArguments {
  const KerasJson& operator[](std::string_view key) const { return MemberOf(config, key); }
  bool Given(std::string_view key) const { return !MemberOf(config, key).is_null(); }
  bool On(std::string_view key) const { return IsTruthy(MemberOf(config, key)); }
  bool IsNull(std::string_view key) const { return HasMember(config, key) && !Given(key); }
  bool Encodes() const { return Given("output_mode") && StringAt(config, "output_mode") != "int"; }
  bool MakesMatrix(std::string_view key) const {
    return MatchesWildcards("Orthogonal* Identity*", StringAt((*this)[key], "class_name"));
  }
  bool Exceeds1(std::string_view key) const {
    return std::ranges::any_of(IntegersIn((*this)[key]).value_or(std::vector<int64_t>()),
                               [](int64_t size) { return size > 1; });
  }
  bool Divides(std::string_view part, std::string_view whole) const {
    const int64_t divisor = IntegerIn((*this)[part]).value_or(0);
    return divisor <= 0 || IntegerIn((*this)[whole]).value_or(0) % divisor == 0;
  }

  const KerasJson& config;
};

bool IsNoPermutation(const GivenArguments& in) {
  if (!in["dims"].is_array()) return false;
  std::vector<int64_t> dims = IntegersIn(in["dims"]).value_or(std::vector<int64_t>{0});
  std::ranges::sort(dims);
  return !dims.empty() &&
         (dims.front() != 1 || dims.back() != std::ssize(dims) || std::ranges::adjacent_find(dims) != dims.end());
}

bool PadsOutputByStride(const GivenArguments& in) {
  const std::vector<int64_t> padding = IntegersIn(in["output_padding"]).value_or(std::vector<int64_t>());
  const std::vector<int64_t> strides = IntegersIn(in["strides"]).value_or(std::vector<int64_t>());
  for (size_t i = 0; !padding.empty() && i < strides.size(); ++i) {
    if (padding[std::min(i, padding.size() - 1)] >= strides[i]) return true;
  }
  return false;
}

bool RepeatsToken(const GivenArguments& in) {
  const KerasJson& tokens = in["vocabulary"];
  return tokens.is_array() && std::set<KerasJson>(tokens.begin(), tokens.end()).size() < tokens.size();
}

bool HasTooManyTokens(const GivenArguments& in) {
  const KerasJson& tokens = in["vocabulary"];
  if (!tokens.is_array() || tokens.empty() || !IntegerIn(in["max_tokens"])) return false;
  const bool has_special = tokens[0] == in["oov_token"] || tokens[0] == in["mask_token"];
  return std::ssize(tokens) + (has_special ? 0 : IntegerIn(in["num_oov_indices"]).value_or(0)) >
         IntegerIn(in["max_tokens"]).value_or(0);
}

bool ClipsInSeveralWays(const GivenArguments& in) {
  return std::ranges::count_if(std::array{"clipnorm", "clipvalue", "global_clipnorm"},
                               [&](const char* key) { return in.Given(key); }) > 1;
}

struct ContradictionRow {
  std::string_view classes;  // For MatchesWildcards.
  bool (*holds)(const GivenArguments& in);
  std::string_view predicate;
  bool only_keras3 = true;
};

constexpr auto kContradictions = std::to_array<ContradictionRow>({
    {"Conv* SeparableConv* DepthwiseConv*",
     [](const GivenArguments& in) { return in.Exceeds1("strides") && in.Exceeds1("dilation_rate"); },
     "has both strides and a dilation rate above 1"},
    {"Conv*", [](const GivenArguments& in) { return !in.Divides("groups", "filters"); },
     "has filters that do not divide into its groups", false},
    {"GroupedQueryAttention",
     [](const GivenArguments& in) { return !in.Divides("num_key_value_heads", "num_query_heads"); },
     "has query heads that do not divide by its key heads"},
    {"Normalization", [](const GivenArguments& in) { return in.Given("mean") != in.Given("variance"); },
     "has only one of 'mean' and 'variance'", false},
    {"Permute", IsNoPermutation, "has 'dims' that are not the numbers from 1, in some order", false},
    {"InputLayer",
     [](const GivenArguments& in) {
       return !in.Given("batch_shape") && !in.Given("batch_input_shape") && !in.Given("shape") &&
              !in.Given("input_shape");
     },
     "has no shape"},
    {"LSTM LSTMCell ConvLSTM*",
     [](const GivenArguments& in) {
       return in.IsNull("bias_initializer") && in.On("use_bias") && in.On("unit_forget_bias");
     },
     "has 'unit_forget_bias', but no 'bias_initializer'"},
    {"Dense Conv* SeparableConv* DepthwiseConv* LSTM* SimpleRNN*",
     [](const GivenArguments& in) { return in.On("use_bias") && in.MakesMatrix("bias_initializer"); },
     "has an initializer of matrices for its bias", false},
    {"BatchNormalization",
     [](const GivenArguments& in) {
       return in.MakesMatrix("moving_mean_initializer") || in.MakesMatrix("moving_variance_initializer") ||
              (in.On("scale") && in.MakesMatrix("gamma_initializer")) ||
              (in.On("center") && in.MakesMatrix("beta_initializer"));
     },
     "has an initializer of matrices for a vector"},
    {"TextVectorization",
     [](const GivenArguments& in) { return !HasMember(in.config, "standardize") || !HasMember(in.config, "split"); },
     "lacks 'standardize' or 'split'"},
    {"BatchNormalization", [](const GivenArguments& in) { return in["axis"].is_array(); },
     "has a list for its 'axis', as Keras 2 writes it"},
    {"Conv*Transpose", PadsOutputByStride, "has an 'output_padding' that is not below its strides"},
    {"EinsumDense",
     [](const GivenArguments& in) { return !IntegerIn(in["output_shape"]) && !ShapeIn(in["output_shape"]); },
     "has no valid 'output_shape'"},
    {"RandomContrast",
     [](const GivenArguments& in) { return HasMember(in.config, "value_range") && in["value_range"].size() < 2; },
     "has no two numbers as its 'value_range'"},
    {"CategoryEncoding", [](const GivenArguments& in) { return !in.Given("num_tokens"); }, "has no 'num_tokens'"},
    {"CategoryEncoding", [](const GivenArguments& in) { return in.Given("output_mode") && !in.Encodes(); },
     "cannot give integers"},
    {"Discretization", [](const GivenArguments& in) { return !in.Given("num_bins") && !in.Given("bin_boundaries"); },
     "has no bins"},
    {"*Lookup Hashing Discretization TextVectorization",
     [](const GivenArguments& in) { return in.On("sparse") && !in.Encodes(); }, "is sparse, but gives integers"},
    {"*Lookup", [](const GivenArguments& in) { return in.On("invert") && in.Encodes(); },
     "is inverted, but does not give integers"},
    {"*Lookup TextVectorization",
     [](const GivenArguments& in) { return in.On("pad_to_max_tokens") && !in.Given("max_tokens"); },
     "pads to 'max_tokens', but has none"},
    {"*Lookup TextVectorization",
     [](const GivenArguments& in) { return in.Given("idf_weights") && !StringIn(in["output_mode"]).starts_with("tf"); },
     "has 'idf_weights', but not the mode 'tf_idf'"},
    {"*Lookup TextVectorization", RepeatsToken, "has a token twice in its vocabulary"},
    {"*Lookup TextVectorization", HasTooManyTokens, "has a vocabulary of more than 'max_tokens'"},
    {"TextVectorization", [](const GivenArguments& in) { return in.Given("output_sequence_length") && in.Encodes(); },
     "has an 'output_sequence_length', but does not give integers"},
    {"TextVectorization", [](const GivenArguments& in) { return in.On("ragged") && in.Encodes(); },
     "is ragged, but does not give integers"},
    {"Ada* Nadam RMSprop SGD Ftrl Lion Lamb", ClipsInSeveralWays, "clips gradients in more than one way"},
});

}  // namespace

std::string FindContradiction(std::string_view class_name, const KerasJson& config, bool is_keras3) {
  for (const ContradictionRow& row : kContradictions) {
    if ((is_keras3 || !row.only_keras3) && MatchesWildcards(row.classes, class_name) && row.holds({config})) {
      return std::string(row.predicate);
    }
  }
  return {};
}

}  // namespace modellint
