include(Embed)
modellint_embed(modellint_formats KerasReleaseTables "${PROJECT_SOURCE_DIR}/formats/keras/releases.txt")
target_link_libraries(modellint_formats PRIVATE deps::json)
