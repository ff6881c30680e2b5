#include <algorithm>
#include <array>

#include <yaml-cpp/emitter.h>

#include "base/text.h"
#include "base/unicode.h"
#include "report/inventory.h"
#include "report/wording.h"

namespace modellint {
namespace {

// Only double quotes let the emitter escape what a terminal or a CI runner would act on.
void EmitKey(const std::string& name, YAML::Emitter& yaml) {
  yaml << YAML::Key;
  if (Escape(name) != name || Contains(name, "##") || Contains(name, "::")) yaml << YAML::DoubleQuoted;
  yaml << name << YAML::Value;
}

void EmitPinnedPorts(const std::string& role, const PortList& list, YAML::Emitter& yaml) {
  EmitKey(role, yaml);
  if (list.ports.empty()) yaml << YAML::Flow;
  yaml << YAML::BeginMap;
  for (const PortSpec& port : list.ports) {
    EmitKey(port.key, yaml);
    yaml << YAML::SingleQuoted << port.spec.ToString();
  }
  yaml << YAML::EndMap;
}

}  // namespace

Result<std::string> SignaturePolicy(std::span<const Inventory> models) {
  if (const auto count = std::ranges::count_if(models, &Inventory::takes_requests); count != 1) {
    return Fail("--format policy needs exactly one model with signatures, and {} were found", count);
  }
  const Inventory& model = *std::ranges::find_if(models, &Inventory::takes_requests);
  auto graph = std::ranges::find_if(model.graphs, &GraphSummary::IsServed);
  if (graph == model.graphs.end()) graph = model.graphs.begin();
  if (graph == model.graphs.end() || graph->signatures.empty()) {
    return Fail("{} has no signature to pin{}", Escape(model.path),
                model.problems.empty() ? "" : ": " + Escape(model.problems.front()));
  }
  YAML::Emitter yaml;
  yaml.SetOutputCharset(YAML::EscapeNonAscii);
  const std::array<std::string, 3> keys = {"rules", "policy/signature", "signatures"};
  for (const std::string& key : keys) {
    yaml << YAML::BeginMap;
    EmitKey(key, yaml);
  }
  yaml << YAML::BeginMap;
  for (const SignatureSpec& signature : graph->signatures) {
    EmitKey(signature.name, yaml);
    yaml << YAML::BeginMap;
    EmitPinnedPorts("inputs", signature.inputs, yaml);
    EmitPinnedPorts("outputs", signature.outputs, yaml);
    yaml << YAML::EndMap;
  }
  for (size_t i = 0; i <= keys.size(); ++i) yaml << YAML::EndMap;
  return WithoutRunnerCommands({yaml.c_str(), yaml.size()}, "\\x5b") + "\n";
}

}  // namespace modellint
