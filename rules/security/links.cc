#include <memory>
#include <string>

#include "base/path.h"
#include "engine/rule.h"
#include "formats/converter/load_requests.h"
#include "model/model.h"

namespace modellint {
namespace {

void FilesLieInside(const Model& model, Reporter& out) {
  static const auto cause = std::make_shared<const SharedCause>(SharedCause{[](size_t count, const std::string& names) {
    return fmt::format("{} files lie outside the checked folder, behind symbolic links: {}", count, names);
  }});
  for (const ModelFile& file : model.Files()) {
    if (!model.IsOutside(file.path) || !model.Derived<ConverterRequests>().is_first_part()) continue;
    out.Add(InFile(file.path), NameOf(file.path), "'{}' lies outside the checked folder, behind a symbolic link",
            NameOf(file.path))
        .Because(cause);
  }
  for (const ConverterRequest& request : ConverterRequest::AllIn(model)) {
    if (request.outside_source) out.Add(*request.outside_source);
  }
}

constexpr Rule kSecurityLinkRules[] = {
    {
        .id = "security/outside-link",
        .severity = Severity::kWarning,
        .summary = "A file of the model is a link out of the checked folder.",
        .details = "A loader follows the link, so whoever made the model chooses which of your files it reads. While "
                   "this is reported as an error, the model's other findings are not, since they could quote that "
                   "file. The `blobs` of a Hugging Face cache count as inside its `snapshots`. Converter flags that "
                   "name a model outside the folder are reported alike.",
        .help = "replace the link by the file; if you made the link, check a folder that holds both ends",
        .check = FilesLieInside,
        .on_by_default = false,
    },
    {
        .id = "security/archive-escape",
        .summary = "Unpacking an archive with a model would reach outside its folder.",
        .details = "The name of a member, or the target of a link, is absolute or leaves the top of the archive once "
                   "`..` and earlier links are resolved. Python's `tarfile` refuses `..` and such links with the "
                   "`data` filter; without a filter, it writes there. The subject is the member's name.",
        .help = "do not unpack it; pack the model again from inside its folder, as `tar -czf ../model.tar.gz .` does",
    },
};

}  // namespace

RuleTable SecurityLinkRules() { return kSecurityLinkRules; }

}  // namespace modellint
