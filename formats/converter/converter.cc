#include "formats/converter/converter.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/path.h"
#include "formats/converter/load_requests.h"
#include "formats/converter/shell/converter_command.h"
#include "model/file_evidence.h"

namespace modellint {
namespace {

// A converter command that its encoding hides.
std::optional<FileFault> ExplainWideScript(const Tree& tree, const std::string& path) {
  std::string text = tree.HeadOf(path, 2);
  if (text.find('\0') == std::string::npos) return std::nullopt;
  text = tree.HeadOf(path, 65536);
  if (!HasZerosBetweenLetters(text)) return std::nullopt;
  std::erase(text, '\0');
  if (FindConverterCommands(tree, path, std::move(text)).empty()) return std::nullopt;
  FileFault wide = MakeFileFault(FileFault::Kind::kUnparseable, path, kHasWideLetters);
  wide.fault.help = "save it as UTF-8";
  return wide;
}

std::unique_ptr<Model> PartAfter(const Model& part);

// Only the rules on conversions see it, since the first part has had all that is about the script as a whole.
class LaterScriptPart final : public Model {
 public:
  LaterScriptPart(const Model& earlier, const ScriptRest& rest) : Model(earlier.source(), earlier.options()) {
    SetDerived(std::make_shared<const ConverterRequests>(*this, rest));
  }

  bool IsJudgedBy(std::string_view rule_id) const override {
    return rule_id.starts_with("flags/") || rule_id.starts_with("tflite/") || rule_id == "security/outside-link";
  }
  std::unique_ptr<Model> NextPart() const override { return PartAfter(*this); }
};

std::unique_ptr<Model> PartAfter(const Model& part) {
  const std::optional<ScriptRest>& rest = part.Derived<ConverterRequests>().rest();
  return rest ? std::make_unique<LaterScriptPart>(part, *rest) : nullptr;
}

class ConverterScript final : public Model {
 public:
  ConverterScript(const ModelSource& source, const ModelOptions& options) : Model(source, options) {}

  std::vector<FileFault> FileFaults() const override {
    if (auto wide = ExplainWideScript(tree(), source().file)) return {std::move(*wide)};
    const std::optional<FileFault>& fault = Derived<ConverterRequests>().file_fault();
    return fault ? std::vector{*fault} : std::vector<FileFault>();
  }

  // A script has no graphs or tensors to list.
  std::vector<FileFault> WhyIncomplete() const override { return {}; }
  std::unique_ptr<Model> NextPart() const override { return PartAfter(*this); }
};

std::optional<Claim> ClaimScript(const Folder& folder, const FolderEntry& entry, Mention /*mention*/) {
  const std::string extension = ExtensionOf(entry.name);
  if (!MayBeFile(entry.type) || (extension != ".flags" && extension != ".sh" && extension != ".bash"))
    return std::nullopt;
  return Claim{{folder.FileModel(kConverterCommandKind, entry.name)}};
}

std::unique_ptr<Model> LoadScript(const ModelSource& source, const ModelOptions& options) {
  if (!HoldsConverterCommand(*source.tree, source.file) && !ExplainWideScript(*source.tree, source.file))
    return nullptr;
  return std::make_unique<ConverterScript>(source, options);
}

}  // namespace

const Format kConverterFormat = {.claim = ClaimScript, .load = LoadScript};

}  // namespace modellint
