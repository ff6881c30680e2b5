#pragma once

#include <string>

#include "model/model.h"

// What the server's files near a model change about how it is served. Each reads those files anew.
namespace modellint {

// Whether a model config asks for specific versions of this absolute folder's model, and not for that one.
bool ConfigPinsOtherVersions(const Model& model, const std::string& version_folder);

// Whether a script starts the server with XLA on.
bool CommandTurnsOnXla(const Model& model);

}  // namespace modellint
