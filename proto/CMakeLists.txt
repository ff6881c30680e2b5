file(GLOB schemas CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/*.proto")
set(generated_root "${PROJECT_BINARY_DIR}/generated/schemas")
file(MAKE_DIRECTORY "${generated_root}/proto")

set(generated "")
foreach(schema IN LISTS schemas)
  get_filename_component(stem "${schema}" NAME_WE)
  list(APPEND generated "${generated_root}/proto/${stem}.pb.cc" "${generated_root}/proto/${stem}.pb.h")
endforeach()

add_custom_command(
  OUTPUT ${generated}
  COMMAND protobuf::protoc "--proto_path=${PROJECT_SOURCE_DIR}" "--cpp_out=${generated_root}" ${schemas}
  DEPENDS ${schemas}
  COMMENT "Compiling the schemas"
  VERBATIM)

file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/schemas.h" "${generated_root}/proto/schemas.h" SYMBOLIC)

add_library(modellint_proto STATIC ${generated} schemas.cc)
target_include_directories(modellint_proto SYSTEM PUBLIC "${generated_root}")
target_link_libraries(modellint_proto PUBLIC deps::protobuf)
# Generated files define the same static names.
set_target_properties(modellint_proto PROPERTIES UNITY_BUILD OFF)
