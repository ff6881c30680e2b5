#include "formats/tensorflow/wire/map_routes.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <vector>

#include <gtest/gtest.h>

#include "model/protobuf/map_entries.h"
#include "model/protobuf/protobuf_compat.h"
#include "proto/meta_graph.pb.h"

namespace modellint {
namespace {

using RouteRow = std::tuple<std::string_view, uint32_t, std::string_view>;

// The fields of `type` and of every message below it.
std::vector<const google::protobuf::FieldDescriptor*> MessageFieldsBelow(const google::protobuf::Descriptor* type) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  std::set seen = {type};
  for (std::vector pending = {type}; !pending.empty();) {
    type = pending.back();
    pending.pop_back();
    for (int i = 0; i < type->field_count(); ++i) {
      const auto* inner = type->field(i)->message_type();
      if (inner == nullptr) continue;
      fields.push_back(type->field(i));
      if (seen.insert(inner).second) pending.push_back(inner);
    }
  }
  return fields;
}

TEST(MapRoutes, AreThoseOfTheSchemas) {
  const auto name_of = [](const auto* type) { return View(type->full_name()).substr(sizeof "tensorflow"); };
  const auto is_map = [](const auto* field) { return IsEntryList(*field); };
  std::set<RouteRow> expected;
  for (const auto* field : MessageFieldsBelow(tensorflow::SavedModel::descriptor())) {
    if (is_map(field) || std::ranges::any_of(MessageFieldsBelow(field->message_type()), is_map)) {
      expected.emplace(name_of(field->containing_type()), field->number(), name_of(field->message_type()));
    }
  }
  std::vector<RouteRow> listed;
  listed.reserve(kMapRoutes.size());
  for (const MapRoute& route : kMapRoutes) listed.emplace_back(route.from, route.field, route.to);
  EXPECT_EQ(listed, std::vector(expected.begin(), expected.end()));
}

}  // namespace
}  // namespace modellint
