// Before main, protobuf 3.21 parses every schema to register it. That is a third of the work of checking a small model,
// which needs none of them. The linker sends those calls here, where they wait until a descriptor is first asked for.
#include <array>
#include <cstddef>
#include <mutex>

#include <google/protobuf/generated_message_reflection.h>
#include <google/protobuf/message.h>

namespace modellint {

using google::protobuf::Metadata;
using google::protobuf::internal::DescriptorTable;
using GetTable = const DescriptorTable* (*)();

// StaticLinking.cmake defines the mangled names.
void RegisterNow(void* runner, const DescriptorTable* table) asm("__real_" REGISTER_SCHEMA);
void RegisterLater(void* runner, const DescriptorTable* table) asm("__wrap_" REGISTER_SCHEMA);
void AssignFile(const DescriptorTable* table, bool eager) asm("__real_" ASSIGN_FILE);
void RegisterAndAssignFile(const DescriptorTable* table, bool eager) asm("__wrap_" ASSIGN_FILE);
Metadata AssignType(GetTable table, std::once_flag* once, const Metadata& type) asm("__real_" ASSIGN_TYPE);
Metadata RegisterAndAssignType(GetTable table, std::once_flag* once, const Metadata& type) asm("__wrap_" ASSIGN_TYPE);

namespace {

constinit std::array<const DescriptorTable*, 64> waiting_schemas{};
constinit size_t waiting_count = 0;

// All at once, because a schema cannot be registered while another thread looks one up.
void RegisterWaitingSchemas() {
  static std::once_flag once;
  std::call_once(once, [] {
    char runner = 0;  // Stands for an object without members.
    for (size_t i = 0; i < waiting_count; ++i) RegisterNow(&runner, waiting_schemas[i]);
  });
}

}  // namespace

void RegisterLater(void* /*runner*/, const DescriptorTable* table) { waiting_schemas.at(waiting_count++) = table; }

void RegisterAndAssignFile(const DescriptorTable* table, bool eager) {
  RegisterWaitingSchemas();
  AssignFile(table, eager);
}

Metadata RegisterAndAssignType(GetTable table, std::once_flag* once, const Metadata& type) {
  RegisterWaitingSchemas();
  return AssignType(table, once, type);
}

}  // namespace modellint
