#include "formats/keras/config/values.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/wildcard.h"
#include "formats/keras/config/arguments.h"
#include "formats/keras/config/contradictions.h"

namespace modellint {
namespace {

enum class Wanted : uint8_t {
  kSize,     // A whole number above 0.
  kCount,    // A whole number, 0 or more.
  kSizes,    // A size, or one for each spatial axis.
  kMargins,  // A count, or for each spatial axis a count or two.
  kInteger,
  kIntegers,  // One, or a list.
  kList,
  kNumber,
  kNotNegative,
  kPositive,
  kFloat,        // To Python, 0 is no float.
  kRate,         // From 0 to 1.
  kFactor,       // A number from -1 to 1, or two.
  kLooseFactor,  // A number from -1 to 1, or two of which Keras checks only the outer bounds.
  kRange,        // Two numbers.
  kChoice,
  kChoiceOrObject,
  kText,
  kBool,
  kName,
  kDtype,
  kShape,
  kNewShape,  // May hold one -1.
};

enum ValueTraits : uint8_t { kOrNull = 1, kKeras3Only = 2 };

struct ValueRule {
  std::string_view arguments;
  std::string_view classes;  // For MatchesWildcards.
  Wanted wanted;
  int traits = 0;
  std::string_view choices{};
};

constexpr std::string_view kConvolutions = "Conv* SeparableConv* DepthwiseConv*";
constexpr std::string_view kRecurrent = "LSTM* GRU* SimpleRNN* ConvLSTM*";
constexpr std::string_view kDropouts = "Dropout SpatialDropout* GaussianDropout AlphaDropout";
constexpr std::string_view kOptimizers =
    "Adam AdamW Adamax Nadam Adadelta Adagrad Adafactor RMSprop SGD Ftrl Lion Lamb";
constexpr std::string_view kRandomInitializers =
    "Glorot* He* Lecun* Random* TruncatedNormal VarianceScaling Orthogonal";

// The first row that has the argument and the class counts.
constexpr auto kValueRules = std::to_array<ValueRule>({
    {"name", "*DTypePolicy", Wanted::kChoice, kOrNull, "*"},
    {"name", "*", Wanted::kName, kOrNull | kKeras3Only},
    {"trainable", "InputLayer", Wanted::kBool, kOrNull},
    {"trainable", "*", Wanted::kBool, kKeras3Only},
    {"dtype", "InputLayer", Wanted::kDtype, kOrNull},
    {"batch_shape batch_input_shape", "InputLayer", Wanted::kShape, kOrNull},
    {"units", "*", Wanted::kSize},
    {"filters depth_multiplier", "Conv* SeparableConv* LocallyConnected*", Wanted::kSize},
    {"depth_multiplier", "DepthwiseConv*", Wanted::kSize},
    {"groups", "Conv1D Conv2D Conv3D", Wanted::kSize, kKeras3Only},
    {"groups", "GroupNormalization", Wanted::kInteger},
    {"input_dim output_dim", "Embedding ReversibleEmbedding", Wanted::kSize},
    {"num_heads key_dim head_dim num_query_heads num_key_value_heads", "*Attention", Wanted::kSize},
    {"value_dim sliding_window", "*Attention", Wanted::kCount, kOrNull},
    {"attention_axes output_shape", "MultiHeadAttention", Wanted::kIntegers, kOrNull | kKeras3Only},
    {"n", "RepeatVector", Wanted::kSize},
    {"height width", "Resizing CenterCrop RandomCrop", Wanted::kSize},
    {"num_bins", "Hashing HashedCrossing", Wanted::kSize},
    {"num_tokens", "CategoryEncoding", Wanted::kSize},
    {"power_iterations", "SpectralNormalization", Wanted::kSize},
    {"max_tokens output_sequence_length", "TextVectorization *Lookup", Wanted::kSize, kOrNull},
    {"num_oov_indices", "*Lookup", Wanted::kCount},
    {"lora_rank", "*", Wanted::kCount, kOrNull},
    {"kernel_size strides dilation_rate", kConvolutions, Wanted::kSizes},
    {"pool_size", "MaxPooling* AveragePooling*", Wanted::kSizes},
    {"strides", "MaxPooling* AveragePooling*", Wanted::kSizes, kOrNull},
    {"output_size", "Adaptive*", Wanted::kSizes},
    {"size", "UpSampling*", Wanted::kSizes},
    {"output_padding", "Conv*Transpose", Wanted::kIntegers, kOrNull},
    {"padding", "ZeroPadding*", Wanted::kMargins},
    {"cropping", "Cropping*", Wanted::kMargins},
    {"padding", "Conv1D SeparableConv1D", Wanted::kChoice, 0, "valid same causal"},
    {"padding", "Conv* SeparableConv* DepthwiseConv* MaxPooling* AveragePooling*", Wanted::kChoice, 0, "valid same"},
    {"data_format", "*", Wanted::kChoice, kOrNull, "channels_last channels_first"},
    {"interpolation", "UpSampling2D Resizing", Wanted::kChoice, 0,
     "nearest bilinear bicubic lanczos3 lanczos5 area gaussian mitchellcubic"},
    {"interpolation", "RandomRotation RandomZoom RandomTranslation RandomShear", Wanted::kChoice, 0,
     "nearest bilinear"},
    {"fill_mode", "RandomRotation RandomZoom RandomTranslation RandomShear", Wanted::kChoice, 0,
     "reflect wrap constant nearest"},
    {"fill_mode", "Resizing", Wanted::kChoice, 0, "constant"},
    {"merge_mode", "Bidirectional", Wanted::kChoice, kOrNull, "concat sum mul ave"},
    {"score_mode", "Attention", Wanted::kChoice, 0, "dot concat"},
    {"output_mode", "TextVectorization *Lookup Hashing HashedCrossing Discretization CategoryEncoding", Wanted::kChoice,
     kOrNull, "int one_hot multi_hot count tf_idf tf-idf binary"},
    {"rate", kDropouts, Wanted::kRate},
    {"dropout", "MultiHeadAttention GroupedQueryAttention", Wanted::kRate},
    {"dropout recurrent_dropout", kRecurrent, Wanted::kNumber},
    {"noise_shape", "Dropout", Wanted::kList, kOrNull | kKeras3Only},
    {"stddev", "GaussianNoise", Wanted::kNotNegative},
    {"seed", "*Attention", Wanted::kChoice, kOrNull, "*"},
    {"seed", kRecurrent, Wanted::kInteger, kOrNull | kKeras3Only},
    {"seed", kDropouts, Wanted::kInteger, kOrNull | kKeras3Only},
    {"seed", "GaussianNoise", Wanted::kInteger, kOrNull | kKeras3Only},
    {"seed", kRandomInitializers, Wanted::kInteger, kOrNull | kKeras3Only},
    {"axis", "Concatenate GroupNormalization", Wanted::kInteger},
    {"axis", "BatchNormalization LayerNormalization RMSNormalization UnitNormalization", Wanted::kIntegers},
    {"axis", "Normalization Softmax", Wanted::kIntegers, kOrNull},
    {"axes", "Dot", Wanted::kIntegers},
    {"shared_axes", "PReLU", Wanted::kIntegers, kOrNull},
    {"dims", "Permute", Wanted::kList},
    {"target_shape", "Reshape", Wanted::kNewShape},
    {"epsilon", "LayerNormalization", Wanted::kNumber, kOrNull},
    {"epsilon momentum", "BatchNormalization GroupNormalization", Wanted::kNumber},
    {"max_value", "ReLU", Wanted::kNotNegative, kOrNull | kKeras3Only},
    {"negative_slope threshold", "ReLU LeakyReLU", Wanted::kNotNegative, kKeras3Only},
    {"alpha", "ELU", Wanted::kNumber},
    {"mask_value", "Masking", Wanted::kChoice, 0, "*"},
    {"scale offset", "Rescaling", Wanted::kChoice, 0, "*"},
    {"height_factor", "RandomZoom RandomTranslation", Wanted::kFactor, kKeras3Only},
    {"x_factor y_factor", "RandomShear", Wanted::kFactor, kKeras3Only},
    {"width_factor", "RandomZoom RandomTranslation", Wanted::kFactor, kOrNull | kKeras3Only},
    {"factor", "RandomRotation RandomContrast RandomBrightness RandomHue RandomSaturation RandomColorDegeneration",
     Wanted::kLooseFactor, kOrNull | kKeras3Only},
    {"factor", "RandomGrayscale", Wanted::kRate},
    {"factor", "RandomSharpness RandomInvert RandomErasing RandomPerspective RandomGaussianBlur", Wanted::kFactor},
    {"value_range",
     "RandomBrightness RandomHue RandomSaturation RandomSharpness RandomColor* AutoContrast "
     "Equalization Solarization",
     Wanted::kRange},
    {"seed", "RandomCrop RandomFlip RandomRotation RandomZoom RandomTranslation RandomContrast RandomBrightness",
     Wanted::kInteger, kOrNull | kKeras3Only},
    {"kernel_initializer bias_initializer", "MultiHeadAttention GroupedQueryAttention", Wanted::kChoice, kKeras3Only,
     "*"},
    {"standardize", "TextVectorization", Wanted::kChoiceOrObject, kOrNull | kKeras3Only,
     "lower_and_strip_punctuation lower strip_punctuation"},
    {"split", "TextVectorization", Wanted::kChoiceOrObject, kOrNull | kKeras3Only, "whitespace character"},
    {"ngrams", "TextVectorization", Wanted::kIntegers, kOrNull},
    {"salt", "Hashing", Wanted::kIntegers, kOrNull},
    {"mask_token oov_token", "IntegerLookup", Wanted::kInteger, kOrNull},
    {"mask_token oov_token", "StringLookup", Wanted::kText, kOrNull},
    {"vocabulary_dtype", "IntegerLookup", Wanted::kChoice, kKeras3Only, "int64"},
    {"l1 l2", "L1 L2", Wanted::kNotNegative, kOrNull | kKeras3Only},
    {"l1 l2", "L1L2 ActivityRegularization", Wanted::kNotNegative, kOrNull | kKeras3Only},
    {"scale", "VarianceScaling", Wanted::kPositive},
    {"mode", "VarianceScaling", Wanted::kChoice, 0, "fan_in fan_out fan_avg"},
    {"distribution", "VarianceScaling", Wanted::kChoice, 0, "uniform normal truncated_normal untruncated_normal"},
    {"gain minval maxval mean stddev", kRandomInitializers, Wanted::kChoice, kKeras3Only, "*"},
    {"learning_rate", kOptimizers, Wanted::kFloat, kKeras3Only},
    {"momentum", "SGD", Wanted::kRate},
    {"gradient_accumulation_steps", kOptimizers, Wanted::kSize, kOrNull},
    {"reduction", "*Crossentropy Mean*Error Huber *Hinge KLDivergence LogCosh Poisson CosineSimilarity",
     Wanted::kChoice, kOrNull | kKeras3Only, "sum_over_batch_size sum none mean mean_with_sample_weight"},
    {"num_thresholds", "AUC", Wanted::kSize},
    {"curve", "AUC", Wanted::kChoice, 0, "roc pr prgain"},
    {"summation_method", "AUC", Wanted::kChoice, 0, "interpolation minoring majoring"},
});

const ValueRule* ValueRuleFor(std::string_view argument, std::string_view class_name) {
  static const auto by_argument = [] {
    std::multimap<std::string_view, const ValueRule*> rules;
    for (const ValueRule& rule : kValueRules) {
      for (const std::string_view name : Split(rule.arguments, ' ')) rules.emplace(name, &rule);
    }
    return rules;
  }();
  for (auto [at, end] = by_argument.equal_range(argument); at != end; ++at) {
    if (at->second->classes == "*" || MatchesWildcards(at->second->classes, class_name)) return at->second;
  }
  return nullptr;
}

bool IsBetween(const KerasJson& value, double least, double most = HUGE_VAL) {
  return value.is_number() && value.get<double>() >= least && value.get<double>() <= most;
}

bool IsWhole(const KerasJson& value, double least) {
  return IsBetween(value, least) && std::trunc(value.get<double>()) == value.get<double>();
}

bool IsOneOrList(const KerasJson& value, size_t length, const auto& test) {
  return value.is_array() ? value.size() == length && std::all_of(value.begin(), value.end(), test) : test(value);
}

bool AreMargins(const KerasJson& value, size_t rank) {
  const auto is_count = [](const KerasJson& item) { return IsWhole(item, 0); };
  const auto is_pair = [&](const KerasJson& item) { return IsOneOrList(item, 2, is_count); };
  return rank == 1 ? is_pair(value) : IsOneOrList(value, rank, is_pair);
}

bool IsLooseFactor(const KerasJson& value) {
  if (!value.is_array() || value.empty()) return !IsTruthy(value) || IsBetween(value, -1, 1);
  return value.size() == 2 && IsBetween(value[0], -HUGE_VAL, 1) && IsBetween(value[1], -1);
}

bool IsNewShape(const KerasJson& value) {
  const auto is_size = [](const KerasJson& item) { return item.is_null() || IsWhole(item, -1); };
  return value.is_array() && std::all_of(value.begin(), value.end(), is_size) &&
         std::count(value.begin(), value.end(), KerasJson(-1)) <= 1;
}

// What the value should be, or nothing if it is that.
std::string Complaint(const ValueRule& rule, const KerasJson& value, size_t rank) {
  const auto unless = [](bool holds, std::string_view wanted) { return holds ? std::string() : std::string(wanted); };
  const auto is_factor = [](const KerasJson& item) { return IsBetween(item, -1, 1); };
  switch (rule.wanted) {
    case Wanted::kSize:
      return unless(IsWhole(value, 1), "a whole number above 0");
    case Wanted::kCount:
      return unless(IsWhole(value, 0), "a whole number, 0 or more");
    case Wanted::kSizes:
      if (IsOneOrList(value, rank, [](const KerasJson& item) { return IsWhole(item, 1); })) return {};
      return Counted(static_cast<int64_t>(rank), "whole number") + " above 0";
    case Wanted::kMargins:
      return unless(AreMargins(value, rank), "two whole numbers, 0 or more, for each axis");
    case Wanted::kInteger:
      return unless(value.is_number_integer() || value.is_object(), "a whole number");
    case Wanted::kIntegers:
      return unless(IntegersIn(value).has_value(), "a whole number, or a list of them");
    case Wanted::kList:
      return unless(value.is_array(), "a list");
    case Wanted::kNumber:
      return unless(value.is_number() || value.is_object(), "a number");
    case Wanted::kNotNegative:
      return unless(IsBetween(value, 0) || value.is_object(), "a number, 0 or more");
    case Wanted::kPositive:
      return unless(IsBetween(value, 0) && IsTruthy(value), "a number above 0");
    case Wanted::kFloat:
      return unless(value.is_number_float() || value.is_object(), "a float or a schedule");
    case Wanted::kRate:
      return unless(IsBetween(value, 0, 1) || value.is_object(), "a number from 0 to 1");
    case Wanted::kFactor:
      return unless(IsOneOrList(value, 2, is_factor), "one or two numbers from -1 to 1");
    case Wanted::kLooseFactor:
      return unless(IsLooseFactor(value), "one or two numbers from -1 to 1");
    case Wanted::kText:
      return unless(value.is_string() || value.is_object(), "a text");
    case Wanted::kChoiceOrObject:
      return unless(value.is_object() || MatchesWildcards(rule.choices, StringIn(value)),
                    "a function or one of " + QuotedList(Split(rule.choices, ' ')));
    case Wanted::kRange:
      return unless(value.is_array() && value.size() == 2, "two numbers");
    case Wanted::kChoice:
      if (rule.choices == "*") return unless(!value.is_null(), "a value");
      if (MatchesWildcards(rule.choices, ToLower(StringIn(value)))) return {};
      return "one of " + QuotedList(Split(rule.choices, ' '), 8);
    case Wanted::kBool:
      return unless(value.is_boolean(), "true or false");
    case Wanted::kName:
      return unless(value.is_string() && !Contains(StringIn(value), "/"), "a text without '/'");
    case Wanted::kDtype:
      return unless(IsKerasDtype(StringIn(value)), "the name of a dtype");
    case Wanted::kShape:
      return unless(ShapeIn(value).has_value(), "a list of sizes and nulls");
    case Wanted::kNewShape:
      return unless(IsNewShape(value), "a list of sizes, with at most one -1");
  }
  return {};
}

}  // namespace

void CheckArgumentValues(KerasClass type, const KerasJson& config, const std::string& user, KerasLoader& loader) {
  const size_t rank = SpatialRankOf(type.name());
  for (const auto& [argument, value] : config.items()) {
    const ValueRule* rule = ValueRuleFor(argument, type.name());
    if (rule == nullptr || (value.is_null() && (rule->traits & kOrNull) != 0)) continue;
    if ((rule->traits & kKeras3Only) != 0 && !loader.is_keras3()) continue;
    if (rule->wanted == Wanted::kName && !type.IsIn("layers")) continue;
    const std::string wanted = Complaint(*rule, value, rank);
    if (wanted.empty()) continue;
    // Some families of models have a slash in the name of each layer.
    const std::string subject = rule->wanted == Wanted::kName ? "name" : fmt::format("{}.{}", user, argument);
    loader.Report(
        KerasFault::kBadArgument, subject,
        fmt::format("'{}' of {} is {}, but {} takes {}", argument, user, Briefly(value), type.name(), wanted));
  }
  if (const std::string wrong = FindContradiction(type.name(), config, loader.is_keras3()); !wrong.empty()) {
    loader.Report(KerasFault::kBadArgument, user, fmt::format("{} {}", user, wrong));
  }
}

size_t SpatialRankOf(std::string_view class_name) {
  const size_t at = class_name.find_first_of("123");
  return at != std::string_view::npos && class_name.substr(at + 1).starts_with('D') ? class_name[at] - '0' : 0;
}

}  // namespace modellint
