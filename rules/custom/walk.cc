#include "rules/custom/walk.h"

#include <algorithm>
#include <array>
#include <string>
#include <unordered_set>
#include <utility>

#include <google/protobuf/any.pb.h>

#include "base/file.h"
#include "base/path.h"
#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/graph/signatures.h"
#include "model/protobuf/map_entries.h"
#include "model/protobuf/message_types.h"
#include "model/protobuf/protobuf_compat.h"
#include "proto/checkpoint.pb.h"
#include "proto/collections.pb.h"
#include "proto/meta_graph.pb.h"
#include "rules/custom/value.h"

namespace modellint {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr uint64_t kMostFingerprintBytes = 65536;

// The message that a collection's bytes are, or null.
const Descriptor* TypeInCollection(std::string_view name) {
  constexpr auto kOfVariables =
      std::to_array<std::string_view>({"variables", "trainable_variables", "local_variables", "model_variables",
                                       "moving_average_variables", "metric_variables", "global_step"});
  if (std::ranges::find(kOfVariables, name) != kOfVariables.end()) return tensorflow::VariableDef::descriptor();
  if (name == "savers") return tensorflow::SaverDef::descriptor();
  if (name == "cond_context") return tensorflow::CondContextDef::descriptor();
  if (name == "while_context") return tensorflow::WhileContextDef::descriptor();
  if (name == "queue_runners") return tensorflow::QueueRunnerDef::descriptor();
  return nullptr;
}

const FieldDescriptor* NameFieldOf(const Descriptor& type) {
  for (const char* name : {"name", "variable_name", "full_name", "filename", "context_name", "queue_name",
                           "function_name", "local_name"}) {
    const FieldDescriptor* field = type.FindFieldByName(name);
    if (field != nullptr && !field->is_repeated() && field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) return field;
  }
  return nullptr;
}

std::string JoinedTags(const tensorflow::MetaGraphDef& meta_graph) {
  std::string joined;
  for (const std::string_view tag : TagsOf(meta_graph)) joined += (joined.empty() ? "" : ",") + std::string(tag);
  return joined;
}

// Messages that were stored as bytes, parsed once for all rules. For Model::Derived.
class UnpackedMessages {
 public:
  explicit UnpackedMessages(const Model& model) : document_(*model.document()) {}

  // Null if the bytes do not parse.
  const Message* Get(const Descriptor& type, const std::string& bytes, Place holder) const {
    const auto [entry, is_new] = messages_.try_emplace(&bytes);
    if (is_new) entry->second = document_.ParseEmbedded(PrototypeOf(type), bytes, std::move(holder));
    return entry->second;
  }

 private:
  const Document& document_;
  mutable std::unordered_map<const std::string*, const Message*> messages_;
};

}  // namespace

// Its recursion is as deep as the messages, which the parser limits.
class MessageWalk::Walker {
 public:
  // `file` is null for the model's document.
  Walker(const MessageWalk& walk, const Model& model, const std::string* file,
         const std::function<void(const Visited&)>& visit)
      : walk_(walk), model_(model), file_(file), visit_(visit) {}

  // With `is_named`, `name` is the message's key and wins over a name of its own.
  void Enter(const Message& message, std::string_view name, bool is_named) {
    const Descriptor* type = message.GetDescriptor();
    const auto found = walk_.routes_.find(type);
    if (found == walk_.routes_.end()) return;
    const Route& route = found->second;
    std::string scratch;
    const std::string_view own = is_named ? "" : OwnName(message, route, scratch);
    if (!own.empty()) name = own;

    if (type == &walk_.type_) visit_({message, name, [&] { return PlaceOf(message); }});
    for (const FieldDescriptor* field : route.fields) EnterField(message, *field, name, route.is_entry);
    if (type == tensorflow::MetaGraphDef::descriptor()) {
      EnterCollections(static_cast<const tensorflow::MetaGraphDef&>(message));
    } else if (type == google::protobuf::Any::descriptor()) {
      const auto& any = static_cast<const google::protobuf::Any&>(message);
      const std::string_view url = any.type_url();
      EnterPacked(FindMessageType(url.substr(url.rfind('/') + 1)), any.value(), At(any).Field("value"), name);
    }
  }

 private:
  static std::string_view OwnName(const Message& message, const Route& route, std::string& scratch) {
    if (route.name != nullptr) return message.GetReflection()->GetStringReference(message, route.name, &scratch);
    if (route.is_entry) {
      scratch = EntryKey(message).Text();
    } else if (message.GetDescriptor() == tensorflow::FunctionDef::descriptor()) {
      return static_cast<const tensorflow::FunctionDef&>(message).signature().name();
    } else if (message.GetDescriptor() == tensorflow::MetaGraphDef::descriptor()) {
      scratch = JoinedTags(static_cast<const tensorflow::MetaGraphDef&>(message));
    }
    return scratch;
  }

  void EnterField(const Message& message, const FieldDescriptor& field, std::string_view name, bool is_named) {
    const auto& from = *message.GetReflection();
    trail_.emplace_back(&field, -1);
    if (field.is_repeated()) {
      for (int i = 0, size = from.FieldSize(message, &field); i < size; ++i) {
        trail_.back().second = i;
        Enter(from.GetRepeatedMessage(message, &field, i), name, is_named);
      }
    } else if (from.HasField(message, &field)) {
      Enter(from.GetMessage(message, &field), name, is_named);
    }
    trail_.pop_back();
  }

  void EnterCollections(const tensorflow::MetaGraphDef& meta_graph) {
    std::unordered_set<std::string_view> seen;  // One variable is listed in several collections.
    for (const auto& entry : meta_graph.collection_def()) {
      const Descriptor* type = TypeInCollection(entry.key());
      if (!walk_.LeadsOn(type)) continue;
      const auto& list = entry.value().bytes_list();
      for (int i = 0; i < list.value_size(); ++i) {
        if (seen.insert(list.value(i)).second)
          EnterPacked(type, list.value(i), At(list).Field("value", i), entry.key());
      }
    }
  }

  void EnterPacked(const Descriptor* type, const std::string& bytes, Place holder, std::string_view name) {
    if (!walk_.LeadsOn(type) || file_ != nullptr || packed_depth_ == kMaxPackedDepth) return;
    const Message* message = model_.Derived<UnpackedMessages>().Get(*type, bytes, std::move(holder));
    if (message == nullptr) return;
    ++packed_depth_;
    Enter(*message, name, /*is_named=*/false);
    --packed_depth_;
  }

  Place PlaceOf(const Message& message) const {
    if (file_ == nullptr) return At(message);
    Place place = InFile(*file_);
    for (const auto& [field, index] : trail_) place.steps.push_back({std::string(View(field->name())), index});
    return place;
  }

  const MessageWalk& walk_;
  const Model& model_;
  const std::string* file_;
  const std::function<void(const Visited&)>& visit_;
  std::vector<std::pair<const FieldDescriptor*, int>> trail_;
  int packed_depth_ = 0;
};

MessageWalk::MessageWalk(const Descriptor& type) : type_(type) {
  // An Any can hold anything. So can a meta graph, through its Any fields, which covers its collections too.
  routes_.try_emplace(&type);
  routes_.try_emplace(google::protobuf::Any::descriptor());
  for (bool grew = true; grew;) {
    grew = false;
    for (const Descriptor* holder : AllMessageTypes()) {
      for (int i = 0; i < holder->field_count(); ++i) {
        if (LeadsOn(holder->field(i)->message_type())) grew |= routes_.try_emplace(holder).second;
      }
    }
  }
  for (auto& [holder, route] : routes_) {
    route.name = NameFieldOf(*holder);
    for (int i = 0; i < holder->field_count(); ++i) {
      const FieldDescriptor* field = holder->field(i);
      if (!LeadsOn(field->message_type())) continue;
      route.fields.push_back(field);
      if (IsEntryList(*field)) routes_.at(field->message_type()).is_entry = true;
    }
  }
}

void MessageWalk::Run(const Model& model, const std::function<void(const Visited&)>& visit) const {
  if (model.document() != nullptr) Walker(*this, model, nullptr, visit).Enter(model.document()->root(), "", false);
  const auto enter = [&](const std::string& file, std::string_view name, const Message& message) {
    Walker(*this, model, &file, visit).Enter(message, name, /*is_named=*/true);
  };
  if (LeadsOn(tensorflow::BundleEntryProto::descriptor()) || LeadsOn(tensorflow::BundleHeaderProto::descriptor()) ||
      LeadsOn(tensorflow::SavedTensorSlices::descriptor())) {
    if (const Checkpoint& checkpoint = Checkpoint::Of(model); checkpoint.sound()) checkpoint.ForEachMessage(enter);
  }
  if (LeadsOn(tensorflow::TrackableObjectGraph::descriptor())) {
    const Checkpoint& checkpoint = Checkpoint::Of(model);
    if (const auto* graph = checkpoint.object_graph()) enter(checkpoint.files().front(), "", *graph);
  }
  if (model.kind() == ModelKind::kSavedModel && LeadsOn(tensorflow::FingerprintDef::descriptor())) {
    const std::string file = JoinPath(model.path(), "fingerprint.pb");
    const Result<std::string> bytes = ReadFile(file, kMostFingerprintBytes);
    if (tensorflow::FingerprintDef def; bytes && ParseBinary(*bytes, def)) enter(file, "", def);
  }
}

}  // namespace modellint
