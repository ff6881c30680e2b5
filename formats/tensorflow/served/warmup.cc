#include "formats/tensorflow/served/warmup.h"

#include <cstddef>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <google/protobuf/unknown_field_set.h>

#include "base/text.h"
#include "formats/tensorflow/graph/signatures.h"
#include "formats/tensorflow/shapes/inference.h"
#include "model/protobuf/wire.h"

namespace modellint {
namespace {

// The cases of PredictionLog's `log_type`.
enum LogField : int { kClassifyLog = 2, kRegressLog, kMultiInferenceLog, kSessionRunLog, kPredictLog, kStreamedLog };

// Reads the few fields that matter of messages whose schemas we do not hold.
class LogReader {
 public:
  // The values of a field of strings or messages.
  std::vector<std::string_view> All(std::string_view message, int number) {
    google::protobuf::UnknownFieldSet parsed;
    is_sound_ = is_sound_ && parsed.ParseFromArray(message.data(), static_cast<int>(message.size()));
    std::vector<std::string_view> values;
    for (WireFields fields(message); fields.Next();) {
      if (fields.number() == number && fields.type() == WireType::kBytes) values.push_back(fields.body());
    }
    return values;
  }
  std::string_view Last(std::string_view message, int number) {
    const std::vector<std::string_view> values = All(message, number);
    return values.empty() ? "" : values.back();
  }
  // Of a request or task, whose field 1 is a ModelSpec.
  std::string_view SignatureName(std::string_view request) {
    const std::string_view name = Last(Last(request, 1), 3);
    return name.empty() ? "serving_default" : name;
  }
  tensorflow::TensorProto Tensor(std::string_view bytes) {
    tensorflow::TensorProto tensor;
    is_sound_ = is_sound_ && tensor.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
    return tensor;
  }

  bool is_sound() const { return is_sound_; }

 private:
  bool is_sound_ = true;
};

template <typename Entries>
std::string KeysOfEntries(const Entries& entries) {
  std::set<std::string_view> keys;
  for (const auto& entry : entries) {
    if (entry.key() != kInitSignature) keys.insert(entry.key());
  }
  return QuotedList(std::vector(keys.begin(), keys.end()));
}

}  // namespace

struct WarmupCheck::Request {
  int log = 0;
  std::vector<std::string_view> signatures;  // One, except in a request for several inferences.
  std::map<std::string_view, tensorflow::TensorProto> inputs;
  std::vector<std::string_view> output_filter;

  // Nothing if the record does not parse.
  static std::optional<Request> In(std::string_view record) {
    Request request;
    for (WireFields fields(record); fields.Next();) {
      const bool is_log = fields.number() >= kClassifyLog && fields.number() <= kStreamedLog;
      if (is_log && fields.type() == WireType::kBytes) request.log = fields.number();
    }
    LogReader reader;
    const std::string_view body = reader.Last(reader.Last(record, request.log), 1);
    if (request.log == kMultiInferenceLog) {
      for (const std::string_view task : reader.All(body, 1)) request.signatures.push_back(reader.SignatureName(task));
    } else if (request.log != 0) {
      request.signatures = {reader.SignatureName(body)};
    }
    if (request.log == kPredictLog) {
      for (const std::string_view entry : reader.All(body, 2))
        request.inputs[reader.Last(entry, 1)] = reader.Tensor(reader.Last(entry, 2));
      request.output_filter = reader.All(body, 3);
    }
    return reader.is_sound() ? std::optional(std::move(request)) : std::nullopt;
  }
};

std::string WarmupCheck::ProblemOf(std::string_view record) {
  const std::optional<Request> request = Request::In(record);
  if (!request) return "is no PredictionLog";
  if (request->log == kSessionRunLog || request->log == kStreamedLog) {
    return fmt::format("is a {}, which cannot be used for warming up",
                       request->log == kStreamedLog ? "predict_streamed_log" : "session_run_log");
  }
  if (program_ == nullptr) return "";
  const auto& signatures = program_->meta_graph()->signature_def();
  for (const std::string_view name : request->signatures) {
    if (Lookup(signatures, name) == nullptr)
      return fmt::format("asks for signature '{}', but the model has {}", name, KeysOfEntries(signatures));
  }
  return request->log == kPredictLog ? ProblemOfPrediction(*request) : ProblemOfExamples(*request);
}

std::string WarmupCheck::ProblemOfExamples(const Request& request) const {
  for (const std::string_view name : request.signatures) {
    const auto& inputs = Lookup(program_->meta_graph()->signature_def(), name)->inputs();
    if (inputs.size() == 1 && inputs.Get(0).key() == "inputs") continue;
    return fmt::format("sends examples, which need the one input 'inputs', but signature '{}' takes {}", name,
                       KeysOfEntries(inputs));
  }
  return "";
}

std::string WarmupCheck::ProblemOfPrediction(const Request& request) {
  const std::string_view name = request.signatures.front();
  const tensorflow::SignatureDef& signature = *Lookup(program_->meta_graph()->signature_def(), name);
  for (const auto& [key, tensor] : request.inputs) {
    const tensorflow::TensorInfo* input = Lookup(signature.inputs(), key);
    if (input == nullptr)
      return fmt::format("sends input '{}', but signature '{}' takes {}", key, name, KeysOfEntries(signature.inputs()));
    const DataType wanted = BaseType(program_->top().Resolve(input->name()).type);
    if (wanted != tensorflow::DT_INVALID && wanted != tensor.dtype()) {
      return fmt::format("sends {} to input '{}' of signature '{}', which takes {}", TypeName(tensor.dtype()), key,
                         name, TypeName(wanted));
    }
  }
  std::set<std::string_view> missing;
  for (const auto& input : signature.inputs()) {
    if (!request.inputs.contains(input.key()) && Lookup(signature.defaults(), input.key()) == nullptr)
      missing.insert(input.key());
  }
  if (!missing.empty()) return fmt::format("lacks input '{}' of signature '{}'", *missing.begin(), name);
  for (const std::string_view key : request.output_filter) {
    if (Lookup(signature.outputs(), key) != nullptr) continue;
    return fmt::format("asks for output '{}', but signature '{}' gives {}", key, name,
                       KeysOfEntries(signature.outputs()));
  }
  return ProblemOfShapes(request, signature);
}

// The server does not compare a tensor's shape with the signature's, so only an op that refuses it is a fault.
std::string WarmupCheck::ProblemOfShapes(const Request& request, const tensorflow::SignatureDef& signature) {
  constexpr size_t kMostInferences = 4;
  std::vector<FedShape> feeds;
  std::string unfit;
  for (const auto& [key, tensor] : request.inputs) {
    const tensorflow::TensorInfo& input = *Lookup(signature.inputs(), key);
    const Source source = program_->top().Resolve(input.name());
    const Shape shape(tensor.tensor_shape());
    if (!source.resolved() || !shape.Elements()) return "";
    feeds.push_back({source.node, source.port, shape});
    if (!unfit.empty() || !input.has_tensor_shape() || shape.CompatibleWith(Shape(input.tensor_shape()))) continue;
    unfit = fmt::format("sends shape {} to input '{}' of signature '{}', which takes {}", shape.ToString(), key,
                        request.signatures.front(), Shape(input.tensor_shape()).ToString());
  }
  if (unfit.empty() || !request.output_filter.empty() || inferred_.size() == kMostInferences ||
      program_->model().HasBrokenParts() || !inferred_.insert(unfit).second)
    return "";
  std::vector<Source> outputs;
  for (const auto& output : signature.outputs()) outputs.push_back(program_->top().Resolve(output.value().name()));
  return InferWithFeeds(*program_, feeds, outputs).conflicts.empty() ? "" : unfit;
}

}  // namespace modellint
