#include "formats/server/server.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/path.h"
#include "formats/converter/converter.h"
#include "formats/server/deployment.h"
#include "formats/server/read_config.h"
#include "formats/server/sniff.h"
#include "formats/server/triton.h"
#include "formats/tensorflow/message_walk.h"

namespace modellint {
namespace {

class ServerModel final : public Model {
 public:
  ServerModel(ModelSource source, const ModelOptions& options, DocumentOrFault document = {})
      : Model(std::move(source), options, std::move(document)) {}

  // server/syntax reports what does not parse.
  std::vector<FileFault> FileFaults() const override {
    const std::optional<FileFault>& fault = document_fault();
    return fault && fault->kind != FileFault::Kind::kUnparseable ? std::vector{*fault} : std::vector<FileFault>();
  }
  std::vector<FileFault> WhyIncomplete() const override {
    return document_fault() ? std::vector{*document_fault()} : std::vector<FileFault>();
  }

  void ForEachMessage(const google::protobuf::Descriptor& wanted, const MessageVisitor& visit) const override {
    WalkMessages(*this, wanted, visit);
  }
};

// What one file's content may bring into a run: its own folder, and for a named file the working directory too.
ReachTest ReachOf(const Folder& folder, Mention mention) {
  const Tree& tree = folder.tree();
  return [&tree, mention, own = tree.RealPath(folder.path()), working = tree.RealPath(".")](const std::string& path) {
    const std::string real = tree.RealPath(path);
    return IsWithin(real, own) || (mention != Mention::kWalked && IsWithin(real, working));
  };
}

ModelSource ServerSource(std::string_view kind, const std::string& path) {
  return {.kind = kind, .path = path, .file = path};
}

// With the files that it names, whatever their endings.
std::optional<Claim> ClaimServerScript(const Folder& folder, const std::string& name, Mention mention) {
  const ServerScript script = ServerScript::At(folder.tree(), folder.PathOf(name));
  if (!script.starts_server()) return std::nullopt;
  Claim claim{{folder.FileModel(kServerCommandKind, name)}};
  const ReachTest may_reach = ReachOf(folder, mention);
  for (const ServerCommand& command : script.commands) {
    for (const ServerFileFlag& flag : ServerFileFlags()) {
      const std::optional<std::string> path = FindFileOfFlag(folder.tree(), command, flag.flag, {}, may_reach);
      const ServerFileSigns signs = path ? SniffServerFile(folder.tree(), *path) : ServerFileSigns();
      if (signs.type != nullptr && !signs.is_template) claim.models.push_back(ServerSource(kServerConfigKind, *path));
    }
  }
  return claim;
}

bool NamesFileCalled(const ServerCommand& command, std::string_view name) {
  return std::ranges::any_of(ServerFileFlags(), [&](const ServerFileFlag& flag) {
    const ShellWord* value = command.arguments.Text(flag.flag);
    return value != nullptr && NameOf(value->text()) == name;
  });
}

// What is wrong with a file and its command together is reported in the script, so a named file brings that along.
void AddScriptsNaming(const Folder& folder, const std::string& name, Mention mention, Claim& claim) {
  for (const std::string& path : ScriptsNear(folder.tree(), folder.PathOf(name), ReachOf(folder, mention))) {
    if (std::ranges::any_of(ServerScript::At(folder.tree(), path).commands,
                            [&](const ServerCommand& command) { return NamesFileCalled(command, name); })) {
      claim.models.push_back(ServerSource(kServerCommandKind, path));
    }
  }
}

std::optional<Claim> ClaimServerEntry(const Folder& folder, const FolderEntry& entry, Mention mention) {
  static constexpr std::string_view kIsTemplate = "it has template placeholders";
  if (entry.type != EntryType::kFile) return std::nullopt;
  if (IsScriptName(entry.name)) return ClaimServerScript(folder, entry.name, mention);
  if (mention != Mention::kNamed && !MayBeServerFile(folder, entry)) return std::nullopt;
  const std::string path = folder.PathOf(entry.name);
  if (IsTritonConfig(folder.tree(), path)) {
    if (HasPlaceholders(ServerFileText(folder.tree(), path))) return Claim{.why_unread = std::string(kIsTemplate)};
    return Claim{{folder.FileModel(kTritonConfigKind, entry.name)}};
  }
  const ServerFileSigns signs = SniffServerFile(folder.tree(), path);
  if (signs.type == nullptr) return std::nullopt;
  if (signs.is_template) return Claim{.why_unread = std::string(kIsTemplate)};
  Claim claim{{folder.FileModel(kServerConfigKind, entry.name)}};
  if (mention != Mention::kWalked) AddScriptsNaming(folder, entry.name, mention, claim);
  return claim;
}

std::unique_ptr<Model> LoadServerModel(const ModelSource& source, const ModelOptions& options) {
  if (source.kind == kServerCommandKind) {
    ModelSource as_converter = source;
    as_converter.kind = kConverterCommandKind;
    std::unique_ptr<Model> both = kConverterFormat.load(as_converter, options);
    if (both != nullptr) return both;
    return std::make_unique<ServerModel>(source, options);
  }
  const google::protobuf::Descriptor* type = source.kind == kTritonConfigKind
                                                 ? inference::ModelConfig::descriptor()
                                                 : SniffServerFile(*source.tree, source.file).type;
  if (type == nullptr) return nullptr;
  return std::make_unique<ServerModel>(source, options, ReadServerConfig(*source.tree, source.file, *type));
}

}  // namespace

const Format kServerFormat = {.claim = ClaimServerEntry, .load = LoadServerModel};

}  // namespace modellint
