#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/converter/linked_files.h"
#include "formats/converter/request.h"
#include "formats/converter/shell/converter_command.h"
#include "model/file_fault.h"
#include "model/model.h"

namespace modellint {

// A script is checked in parts, so that it does not hold all the graphs that it converts. A part ends before a command
// that names a further graph, once its own have this many nodes.
inline constexpr size_t kNodesPerScriptPart = 10'000;

// The commands of a script from one on.
struct ScriptRest {
  std::shared_ptr<const std::vector<ConverterCommand>> commands;
  size_t first = 0;
};

// The conversions that a model of converter flags or commands asks for, tied to their files.
class ConverterRequests {
 public:
  explicit ConverterRequests(const Model& model);
  // For a later part of a script.
  ConverterRequests(const Model& model, const ScriptRest& rest);

  bool is_first_part() const { return is_first_part_; }
  // What is left for the next part.
  const std::optional<ScriptRest>& rest() const { return rest_; }

  const std::deque<ConverterRequest>& all() const { return requests_; }
  const std::optional<FileFault>& file_fault() const { return file_fault_; }

 private:
  void AddMessage(const Model& model);
  void AddScript(const Model& model);
  void AddCommands(const Model& model, const ScriptRest& rest);
  bool NamesFurtherSource(const ConverterCommand& command, std::span<const Conversion> conversions) const;
  void AddCommand(const ConverterCommand& command, std::span<const Conversion> conversions);
  // True if the config names the source model.
  bool Bind(ConverterRequest& request, std::span<const Conversion> conversions, bool reads_tensorflow);
  void BindSource(ConverterRequest& request, const std::string& path, const Place& place, std::vector<Fault>& faults);
  // For a model that the flags name themselves.
  void BindOwnSource(ConverterRequest& request, const std::string& path, const Place& place);

  bool is_first_part_;
  const Tree& tree_;
  OutsideTest is_outside_;
  LinkedFiles files_;
  std::deque<ConverterRequest> requests_;
  std::optional<FileFault> file_fault_;
  std::optional<ScriptRest> rest_;
};

}  // namespace modellint
