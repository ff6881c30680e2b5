#include "model/protobuf/message_paths.h"

#include <unordered_map>
#include <unordered_set>

#include "model/protobuf/map_entries.h"
#include "model/protobuf/message_types.h"
#include "model/protobuf/protobuf_compat.h"

namespace modellint {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Finds wanted messages by their address. The depth of its recursion is bounded by that of the parser.
class MessageFinder {
 public:
  struct Found {
    const Place* holder = nullptr;  // Of the embedded message that `path` starts at; null for the root.
    FieldPath path;
  };

  void Want(const Message& message) {
    if (!wanted_.emplace(&message, std::nullopt).second) return;
    ++missing_;
    AddTypesLeadingTo(*message.GetDescriptor(), on_the_way_);
  }

  // Whether anything was found.
  bool Search(const Message& root, const Place* holder) {
    const size_t missing_before = missing_;
    holder_ = holder;
    Visit(root);
    return missing_ < missing_before;
  }

  const std::optional<Found>& Get(const Message& message) const { return wanted_.at(&message); }

 private:
  struct Hop {
    const FieldDescriptor* field;
    int index;
    const Message* child;
  };

  void Visit(const Message& message) {
    if (const auto wanted = wanted_.find(&message); wanted != wanted_.end() && !wanted->second) {
      wanted->second = {holder_, CurrentPath()};
      --missing_;
    }
    const Descriptor& type = *message.GetDescriptor();
    const google::protobuf::Reflection& reflection = *message.GetReflection();
    for (int i = 0; i < type.field_count() && missing_ > 0; ++i) {
      const FieldDescriptor* field = type.field(i);
      if (!on_the_way_.contains(field->message_type())) continue;
      if (!field->is_repeated()) {
        if (reflection.HasField(message, field)) Enter({field, -1, &reflection.GetMessage(message, field)});
        continue;
      }
      const int size = reflection.FieldSize(message, field);
      for (int index = 0; index < size && missing_ > 0; ++index) {
        Enter({field, index, &reflection.GetRepeatedMessage(message, field, index)});
      }
    }
  }

  void Enter(const Hop& hop) {
    hops_.push_back(hop);
    Visit(*hop.child);
    hops_.pop_back();
  }

  FieldPath CurrentPath() const {
    FieldPath path;
    for (size_t i = 0; i < hops_.size(); ++i) {
      path.push_back({std::string(View(hops_[i].field->name())), hops_[i].index});
      if (IsEntryList(*hops_[i].field)) path.back().key = KeyTextOf(*hops_[i++].child);  // Stands for `value` too.
    }
    return path;
  }

  std::unordered_map<const Message*, std::optional<Found>> wanted_;
  std::unordered_set<const Descriptor*> on_the_way_;  // Types that are, or can hold, a wanted one.
  size_t missing_ = 0;
  const Place* holder_ = nullptr;
  std::vector<Hop> hops_;
};

std::optional<FieldPath> PathFromRoot(const MessageFinder& finder, const Place& start) {
  FieldPath path;
  for (const Place* place = &start; place != nullptr;) {
    if (place->message == nullptr) return std::nullopt;
    const std::optional<MessageFinder::Found>& found = finder.Get(*place->message);
    if (!found) return std::nullopt;
    path.insert(path.begin(), place->steps.begin(), place->steps.end());
    path.insert(path.begin(), found->path.begin(), found->path.end());
    place = found->holder;
  }
  return path;
}

}  // namespace

std::vector<std::optional<FieldPath>> FindFieldPaths(const Document& document, std::span<const Place* const> places) {
  MessageFinder finder;
  for (const Place* place : places) {
    if (place->message != nullptr) finder.Want(*place->message);
  }
  // Last first, since a message was embedded after the one that holds it.
  for (size_t i = document.embedded().size(); i-- > 0;) {
    const Document::Embedded& embedded = document.embedded()[i];
    if (finder.Search(*embedded.message, &embedded.holder) && embedded.holder.message != nullptr) {
      finder.Want(*embedded.holder.message);
    }
  }
  finder.Search(document.root(), nullptr);

  std::vector<std::optional<FieldPath>> paths;
  paths.reserve(places.size());
  for (const Place* place : places) paths.push_back(PathFromRoot(finder, *place));
  return paths;
}

}  // namespace modellint
