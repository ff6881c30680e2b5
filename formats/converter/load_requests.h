#pragma once

#include <deque>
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

// All conversions that a model of converter flags or commands asks for, tied to their files.
class ConverterRequests {
 public:
  explicit ConverterRequests(const Model& model);

  const std::deque<ConverterRequest>& all() const { return requests_; }
  const std::optional<FileFault>& file_fault() const { return file_fault_; }

 private:
  void AddMessage(const Model& model);
  void AddScript(const Model& model);
  void AddCommands(std::span<ConverterCommand> commands, std::span<const Conversion> configured,
                   const std::string& file);
  void AddCommand(const ConverterCommand& command, std::span<const Conversion> conversions);
  // True if the config names the source model.
  bool Bind(ConverterRequest& request, std::span<const Conversion> conversions, bool reads_tensorflow);
  void BindSource(ConverterRequest& request, const std::string& path, const Place& place, std::vector<Fault>& faults);
  // For a model that the flags name themselves.
  void BindOwnSource(ConverterRequest& request, const std::string& path, const Place& place);

  const Tree& tree_;
  OutsideTest is_outside_;
  LinkedFiles files_;
  std::deque<ConverterRequest> requests_;
  std::optional<FileFault> file_fault_;
};

}  // namespace modellint
