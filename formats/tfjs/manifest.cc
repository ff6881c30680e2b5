#include "formats/tfjs/manifest.h"

#include <algorithm>
#include <array>
#include <utility>

#include <nlohmann/json.hpp>

#include "base/archive/inner_path.h"
#include "base/wildcard.h"

namespace modellint {
namespace {

// The errors of these functions follow the weight's name.

Result<DataType> QuantizedTypeOf(const Json& quantization, std::string_view dtype) {
  const std::string_view stored = StringAt(quantization, "dtype");
  if (!MatchesWildcards("uint8 uint16 float16", stored))
    return Fail("is quantized to {}, and not to uint8, uint16 or float16", Briefly(MemberOf(quantization, "dtype")));
  if (dtype != "float32" && (dtype != "int32" || stored == "float16"))
    return Fail("is '{}', which cannot be quantized to {}", dtype, stored);
  if (stored != "float16" && !(HasMember(quantization, "min") && HasMember(quantization, "scale")))
    return Fail("is quantized to {} without both 'min' and 'scale'", stored);
  return *TypeNamed(stored);
}

Result<DataType> StoredTypeOf(const Json& spec) {
  const std::string_view dtype = StringAt(spec, "dtype");
  if (HasMember(spec, "quantization")) return QuantizedTypeOf(MemberOf(spec, "quantization"), dtype);
  if (MatchesWildcards("float32 int32 bool complex64 string", dtype)) return *TypeNamed(dtype);
  return Fail("has the dtype {}, which TensorFlow.js does not have", Briefly(MemberOf(spec, "dtype")));
}

std::shared_ptr<const Quantization> TfjsQuantization(const Json& given) {
  const Json& scale = MemberOf(given, "scale");
  const Json& min = MemberOf(given, "min");
  if (!scale.is_number() || !min.is_number() || StringAt(given, "dtype") == "float16") return nullptr;
  return std::make_shared<Quantization>(Quantization{{scale.get<double>()}, {min.get<double>()}});
}

Result<TfjsWeight> ReadTfjsWeight(const Json& spec) {
  const Result<DataType> dtype = StoredTypeOf(spec);
  if (!dtype) return dtype.error();
  const Shape shape = ShapeIn(MemberOf(spec, "shape")).value_or(Shape());
  // Each string starts with its length.
  const int64_t width = *dtype == tensorflow::DT_STRING ? int64_t{sizeof(uint32_t)} : ByteWidth(*dtype);
  const std::optional<int64_t> bytes = ElementCount(std::array{shape.Elements().value_or(-1), width});
  if (!bytes) return Fail("has the impossible shape {}", Briefly(MemberOf(spec, "shape")));
  return TfjsWeight{.name = std::string(StringAt(spec, "name")),
                    .dtype = *dtype,
                    .shape = shape,
                    .is_quantized = HasMember(spec, "quantization"),
                    .is_optimizer_state = StringAt(spec, "group") == "optimizer",
                    .bytes = static_cast<uint64_t>(*bytes),
                    .quantization = TfjsQuantization(MemberOf(spec, "quantization"))};
}

bool IsWellFormedGroup(const Json& group) {
  const Json& paths = MemberOf(group, "paths");
  const Json& weights = MemberOf(group, "weights");
  return paths.is_array() && std::ranges::all_of(paths, [](const Json& path) { return path.is_string(); }) &&
         weights.is_array() &&
         std::ranges::all_of(weights, [](const Json& spec) { return MemberOf(spec, "name").is_string(); });
}

}  // namespace

std::optional<TfjsManifest> ReadTfjsManifest(const Json& model, const std::string& file, ReaderFaults& faults) {
  const Json& groups = MemberOf(model, "weightsManifest");
  if (!groups.is_null() && !(groups.is_array() && std::ranges::all_of(groups, IsWellFormedGroup))) {
    faults.Obstruct("tfjs/bad-model",
                    {InFile(file), "weightsManifest",
                     "'weightsManifest' is no list of groups, each with 'paths' and named 'weights'"});
    return std::nullopt;
  }
  TfjsManifest manifest;
  for (const Json& group : groups) {
    for (const Json& spec : MemberOf(group, "weights")) {
      Result<TfjsWeight> weight = ReadTfjsWeight(spec);
      if (!weight) {
        const std::string name(StringAt(spec, "name"));
        faults.Obstruct("checkpoint/bad-entry",
                        {InFile(file), name, fmt::format("weight '{}' {}", name, weight.error().message),
                         "convert the model again with tensorflowjs_converter"});
        return std::nullopt;
      }
      manifest.weights.push_back(std::move(*weight));
    }
    manifest.groups.push_back({{}, manifest.weights.size()});
    for (const Json& path : MemberOf(group, "paths")) manifest.groups.back().shards.emplace_back(StringIn(path));
  }
  return manifest;
}

// The loader appends the name to the folder's URL, so a slash at its start means nothing.
std::optional<std::string> PathOfTfjsShard(const std::string& folder, std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of('/'), name.size()));
  name = name.substr(0, name.find('?'));
  std::string decoded(name);
  for (size_t at = decoded.find("%20"); at != std::string::npos; at = decoded.find("%20", at))
    decoded.replace(at, 3, 1, ' ');
  return PathInside(folder, decoded);
}

}  // namespace modellint
