include(Embed)

set(op_history "${PROJECT_BINARY_DIR}/generated/op_history.bin")
file(GLOB op_history_inputs "${PROJECT_SOURCE_DIR}/proto/*.proto" "${PROJECT_SOURCE_DIR}/proto/ops/history.*")
add_custom_command(
  OUTPUT "${op_history}"
  COMMAND protobuf::protoc --proto_path=. --encode=modellint.OpHistory proto/ops/history.proto
          < proto/ops/history.txt > "${op_history}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  DEPENDS ${op_history_inputs}
  COMMENT "Encoding the op registry"
  VERBATIM)
modellint_embed(modellint_formats EmbeddedOpHistory "${op_history}")
