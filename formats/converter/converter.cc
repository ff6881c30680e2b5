#include "formats/converter/converter.h"

#include <memory>
#include <optional>
#include <vector>

#include "base/path.h"
#include "formats/converter/load_requests.h"
#include "formats/converter/shell/converter_command.h"

namespace modellint {
namespace {

class ConverterScript final : public Model {
 public:
  ConverterScript(const ModelSource& source, const ModelOptions& options) : Model(source, options) {}

  std::vector<FileFault> FileFaults() const override {
    const std::optional<FileFault>& fault = Derived<ConverterRequests>().file_fault();
    return fault ? std::vector{*fault} : std::vector<FileFault>();
  }

  // A script has no graphs or tensors to list.
  std::vector<FileFault> WhyIncomplete() const override { return {}; }
};

std::optional<Claim> ClaimScript(const Folder& folder, const FolderEntry& entry, Mention /*mention*/) {
  const std::string extension = ExtensionOf(entry.name);
  if (!MayBeFile(entry.type) || (extension != ".flags" && extension != ".sh")) return std::nullopt;
  return Claim{{folder.FileModel(kConverterCommandKind, entry.name)}};
}

std::unique_ptr<Model> LoadScript(const ModelSource& source, const ModelOptions& options) {
  if (!HoldsConverterCommand(*source.tree, source.file)) return nullptr;
  return std::make_unique<ConverterScript>(source, options);
}

}  // namespace

const Format kConverterFormat = {.claim = ClaimScript, .load = LoadScript};

}  // namespace modellint
