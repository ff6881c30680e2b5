#pragma once

#include <string_view>

namespace modellint {

// Every fault of this family comes from damage or from a tool that rewrote the file.
inline constexpr std::string_view kExportObjectsAgain =
    "export the model again; a tool that edits saved_model.pb must keep object_graph_def in step";

}  // namespace modellint
