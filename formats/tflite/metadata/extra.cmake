set(flatbuffers_output "${PROJECT_BINARY_DIR}/generated/flatbuffers")
add_custom_command(
  OUTPUT "${flatbuffers_output}/metadata_generated.h"
  COMMAND "${FLATC}" --cpp -o "${flatbuffers_output}" "${PROJECT_SOURCE_DIR}/formats/tflite/metadata/metadata.fbs"
  DEPENDS "${PROJECT_SOURCE_DIR}/formats/tflite/metadata/metadata.fbs"
  COMMENT "Compiling the TFLite metadata schema"
  VERBATIM)
target_sources(modellint_formats PRIVATE "${flatbuffers_output}/metadata_generated.h")
target_include_directories(modellint_formats SYSTEM PUBLIC "${flatbuffers_output}")
