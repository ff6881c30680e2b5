#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/server/arguments.h"
#include "formats/shell/script_encoding.h"
#include "formats/shell/shell_location.h"
#include "model/model.h"

// Finds `tensorflow_model_server` and `docker run tensorflow/serving` in shell scripts. Nothing is ever run.
namespace modellint {

struct ServerCommand {
  // The model that a command serves without a config file.
  struct LoneModel {
    std::string name;
    std::string base_path;  // May have unknown parts.
    Place place;
  };

  Place place{};
  ShellLocation location{};
  ServerArguments arguments{};
  bool uses_image_defaults = false;  // The image puts both ports, a name and a base path before the arguments.

  std::optional<LoneModel> FindLoneModel() const;

  static std::span<const ServerCommand> AllIn(const Model& model);
};

struct ServerScript {
  ServerScript() = default;
  // `bytes` are those of the file at `path`.
  ServerScript(const std::string& path, const std::string& bytes);
  // For Model::Derived. Empty for a model that is no script.
  explicit ServerScript(const Model& model);
  // Empty if the file cannot be read.
  static ServerScript At(const Tree& tree, const std::string& path);

  // What keeps a shell from making the calls as they are written. After an error there are no commands.
  std::optional<EncodingFault> fault{};
  std::vector<ServerCommand> commands{};

  bool starts_server() const { return fault || !commands.empty(); }
};

bool IsScriptName(std::string_view name);

}  // namespace modellint
