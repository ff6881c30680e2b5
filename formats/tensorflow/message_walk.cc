#include "formats/tensorflow/message_walk.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>

#include <google/protobuf/any.pb.h>

#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/graph/signatures.h"
#include "formats/tensorflow/restore/variables.h"
#include "formats/tensorflow/saved_model/fingerprint.h"
#include "formats/tensorflow/saved_model/layout.h"
#include "model/protobuf/map_entries.h"
#include "model/protobuf/message_types.h"
#include "model/protobuf/protobuf_compat.h"
#include "proto/checkpoint.pb.h"
#include "proto/collections.pb.h"
#include "proto/meta_graph.pb.h"

namespace modellint {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// The message that a collection's bytes are, or null.
const Descriptor* TypeInCollection(std::string_view name) {
  if (std::ranges::count(kVariableCollections, name) > 0) return tensorflow::VariableDef::descriptor();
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

// How to go on from each type that is, or can hold, the wanted one.
struct MessageRoutes {
  struct Route {
    std::vector<const FieldDescriptor*> fields{};  // Only those that can lead to it.
    const FieldDescriptor* name = nullptr;
    bool is_entry = false;
  };

  explicit MessageRoutes(const Descriptor& type) : wanted(type) {
    // An Any can hold anything. So can a meta graph, through its Any fields, which covers its collections too.
    MessageTypeSet types;
    AddTypesLeadingTo(type, types);
    AddTypesLeadingTo(*google::protobuf::Any::descriptor(), types);
    for (const Descriptor* holder : types) {
      routes[holder].name = NameFieldOf(*holder);
      for (int i = 0; i < holder->field_count(); ++i) {
        const FieldDescriptor* field = holder->field(i);
        if (!types.contains(field->message_type())) continue;
        routes[holder].fields.push_back(field);
        if (IsEntryList(*field)) routes[field->message_type()].is_entry = true;
      }
    }
  }

  // Worked out once for all models.
  static const MessageRoutes& To(const Descriptor& type) {
    static std::mutex mutex;
    static std::map<const Descriptor*, MessageRoutes> known;
    const std::scoped_lock lock(mutex);
    return known.try_emplace(&type, type).first->second;
  }

  bool LeadsOn(const Descriptor* type) const { return routes.contains(type); }

  const Descriptor& wanted;
  std::unordered_map<const Descriptor*, Route> routes;
};

// Its recursion is as deep as the messages, which the parser limits.
class MessageWalker {
 public:
  using Route = MessageRoutes::Route;

  // `file` is null for the model's document.
  MessageWalker(const MessageRoutes& routes, const Model& model, const std::string* file, const MessageVisitor& visit)
      : routes_(routes), model_(model), file_(file), visit_(visit) {}

  // With `is_named`, `name` is the message's key and wins over a name of its own.
  void Enter(const Message& message, std::string_view name, bool is_named) {
    const Descriptor* type = message.GetDescriptor();
    const auto found = routes_.routes.find(type);
    if (found == routes_.routes.end()) return;
    const Route& route = found->second;
    std::string scratch;
    const std::string_view own = is_named ? "" : OwnName(message, route, scratch);
    if (!own.empty()) name = own;

    if (type == tensorflow::NodeDef::descriptor()) node_ = static_cast<const tensorflow::NodeDef*>(&message);
    if (type == &routes_.wanted) visit_({message, name, [&] { return PlaceOf(message); }});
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
      scratch = KeyTextOf(message);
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
      if (!routes_.LeadsOn(type)) continue;
      const auto& list = entry.value().bytes_list();
      for (int i = 0; i < list.value_size(); ++i) {
        if (seen.insert(list.value(i)).second)
          EnterPacked(type, list.value(i), At(list).Field("value", i), entry.key());
      }
    }
  }

  void EnterPacked(const Descriptor* type, const std::string& bytes, Place holder, std::string_view name) {
    if (!routes_.LeadsOn(type) || file_ != nullptr || packed_depth_ == kMaxPackedDepth) return;
    const Message* message = model_.Derived<UnpackedMessages>().Get(*type, bytes, std::move(holder));
    if (message == nullptr) return;
    ++packed_depth_;
    Enter(*message, name, /*is_named=*/false);
    --packed_depth_;
  }

  // Nodes of a binary file may share these messages, so their addresses do not tell where they are.
  std::optional<Place> PlaceOfNodeAttr(const Message& message) const {
    if (node_ == nullptr || model_.document()->text()) return std::nullopt;
    for (const tensorflow::NodeDef::AttrEntry& entry : node_->attr()) {
      if (&message == &entry || &message == &entry.value()) return At(*node_).Key("attr", entry.key());
    }
    return std::nullopt;
  }

  Place PlaceOf(const Message& message) const {
    if (file_ == nullptr) return PlaceOfNodeAttr(message).value_or(At(message));
    Place place = InFile(*file_);
    for (const auto& [field, index] : trail_) place.steps.push_back({std::string(View(field->name())), index});
    return place;
  }

  const MessageRoutes& routes_;
  const Model& model_;
  const std::string* file_;
  const MessageVisitor& visit_;
  std::vector<std::pair<const FieldDescriptor*, int>> trail_;
  const tensorflow::NodeDef* node_ = nullptr;  // The one that was entered last.
  int packed_depth_ = 0;
};

}  // namespace

void WalkMessagesIn(const Model& model, std::span<const NamedMessage> roots, const Descriptor& wanted,
                    const MessageVisitor& visit) {
  MessageWalker walker(MessageRoutes::To(wanted), model, nullptr, visit);
  for (const NamedMessage& root : roots) walker.Enter(*root.message, root.name, /*is_named=*/true);
}

void WalkMessages(const Model& model, const Descriptor& wanted, const MessageVisitor& visit) {
  const MessageRoutes& routes = MessageRoutes::To(wanted);
  if (model.document() != nullptr)
    MessageWalker(routes, model, nullptr, visit).Enter(model.document()->root(), "", false);
  const auto enter = [&](const std::string& file, std::string_view name, const Message& message) {
    MessageWalker(routes, model, &file, visit).Enter(message, name, /*is_named=*/true);
  };
  if (routes.LeadsOn(tensorflow::BundleEntryProto::descriptor()) ||
      routes.LeadsOn(tensorflow::BundleHeaderProto::descriptor()) ||
      routes.LeadsOn(tensorflow::SavedTensorSlices::descriptor())) {
    if (const Checkpoint& checkpoint = Checkpoint::Of(model); checkpoint.sound()) checkpoint.ForEachMessage(enter);
  }
  if (routes.LeadsOn(tensorflow::TrackableObjectGraph::descriptor())) {
    const Checkpoint& checkpoint = Checkpoint::Of(model);
    if (const auto* graph = checkpoint.object_graph()) enter(checkpoint.files().front(), "", *graph);
  }
  const SavedModelLayout* layout = SavedModelLayout::Of(model);
  if (layout != nullptr && routes.LeadsOn(tensorflow::FingerprintDef::descriptor())) {
    const std::string file = layout->PathOf(SavedModelLayout::kFingerprint);
    if (const auto fingerprint = ReadFingerprint(model.tree(), file)) enter(file, "", *fingerprint);
  }
}

}  // namespace modellint
