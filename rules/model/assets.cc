#include "formats/tensorflow/saved_model/assets.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/path.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/saved_model/asset_flow.h"
#include "formats/tensorflow/saved_model/vocabulary.h"
#include "model/file_evidence.h"
#include "model/file_fault.h"
#include "rules/common/graph_wording.h"

namespace modellint {
namespace {

// Goes by the folders' listings, so that a name in the wrong letter case is missing on every file system.
class AssetFinder {
 public:
  explicit AssetFinder(const Tree& tree) : tree_(tree) {}

  bool Has(const std::string& path) {
    const std::string_view name = NameOf(path);
    const Listing& siblings = SiblingsOf(path);
    if (name.empty() || name == "." || name == ".." || siblings.empty()) return tree_.Exists(path);
    return siblings.Find(name) != nullptr;
  }

  const Listing& SiblingsOf(const std::string& path) {
    const auto [listing, is_new] = listings_.try_emplace(FolderOf(path));
    if (is_new) listing->second = tree_.EntriesOf(listing->first);
    return listing->second;
  }

 private:
  const Tree& tree_;
  std::map<std::string, Listing> listings_;
};

void AssetsExist(const Model& model, Reporter& out) {
  AssetFinder finder(model.tree());
  std::set<std::string_view> seen;
  for (const Program& program : Program::AllIn(model)) {
    for (const Asset& asset : AssetsOf(program)) {
      const std::string& tensor = asset.def->tensor_info().name();
      if (!asset.path.empty() && seen.insert(asset.path).second && !finder.Has(asset.path)) {
        if (ExplainClosedFolder(model.tree(), asset.path)) continue;  // A fault for file/unreadable.
        out.Add(At(*asset.def).Field("filename"), asset.filename(), "asset '{}' is not in the folder 'assets'{}",
                asset.filename(), out.Suggest(NameOf(asset.path), finder.SiblingsOf(asset.path), &FolderEntry::name));
      } else if (program.top().Resolve(tensor).node == nullptr) {
        out.Add(At(*asset.def).Field("tensor_info"), asset.filename(),
                "the path of asset '{}' goes to tensor '{}', which is not in the graph{}", asset.filename(), tensor,
                SuggestNode(out, program.top(), NodeNameOf(tensor)))
            .Help("update the asset entry when you rename or remove its node");
      }
    }
  }
}

std::optional<VocabularyFormat> VocabularyFormatOf(const Node& node) {
  const auto key_index = node.IntAttr("key_index");
  const auto value_index = node.IntAttr("value_index");
  const auto vocab_size = node.IntAttr("vocab_size");
  const auto delimiter = node.StringAttr("delimiter");
  if (!key_index || !value_index || !vocab_size || !delimiter || delimiter->size() != 1) return std::nullopt;
  return VocabularyFormat{*key_index, *value_index, *vocab_size, delimiter->front()};
}

// Returns whether it reported the file.
bool CheckVocabularyFile(const Tree& tree, const Asset& asset, const VocabularyFormat& format, Reporter& out) {
  // Other rules report a file that is missing, unreadable or a pointer.
  Result<std::string> text = tree.Read(asset.path, kMaxVocabularyBytes);
  if (!text || IsLfsPointer(*text)) return false;
  const std::optional<VocabularyFault> fault = CheckVocabulary(std::move(*text), format);
  if (!fault) return false;
  out.Add(InFile(asset.path, fault->line, fault->line > 0 ? 1 : 0), asset.filename(), "vocabulary '{}' {}",
          asset.filename(), fault->predicate);
  return true;
}

void VocabulariesFillTables(const Model& model, Reporter& out) {
  const auto reads_vocabulary = [](std::string_view op) {
    return op == "InitializeTableFromTextFile" || op == "InitializeTableFromTextFileV2";
  };
  std::set<std::pair<std::string_view, VocabularyFormat>> checked;
  std::set<std::string_view> reported;
  for (const Program& program : Program::AllIn(model)) {
    for (const Node* node : NodeSurvey::Of(program).WithOp(reads_vocabulary)) {
      const Asset* asset = AssetFlow::Of(program).AssetAt(*node, 1);
      const std::optional<VocabularyFormat> format = VocabularyFormatOf(*node);
      if (asset == nullptr || asset->path.empty() || !format || model.IsBroken(node->def())) continue;
      if (reported.contains(asset->path) || !checked.emplace(asset->path, *format).second) continue;
      if (CheckVocabularyFile(model.tree(), *asset, *format, out)) reported.insert(asset->path);
    }
  }
}

constexpr Rule kModelAssetRules[] = {
    {
        .id = "model/asset-missing",
        .summary = "A file that the SavedModel declares is not in its `assets` folder.",
        .details = "The file is missing or differs in letter case, or the tensor that is to receive its path is not "
                   "in the graph. A model whose init op reads the file fails to load.",
        .help = "copy the whole model folder, with `assets`",
        .check = Each<AssetsExist>,
    },
    {
        .id = "model/vocabulary",
        .summary = "A lookup table cannot be filled from its vocabulary file.",
        .details = "An asset that `InitializeTableFromTextFile` reads has no lines, fewer than `vocab_size`, an empty "
                   "line, too few columns, or one key with two values. The model then fails to load. CR LF line ends "
                   "and anything past `vocab_size` lines are fine. Files over 256 MiB are not examined.",
        .help = "correct the file; TensorFlow refuses to load the model with it",
        .check = Each<VocabulariesFillTables>,
    },
};

}  // namespace

RuleTable ModelAssetRules() { return kModelAssetRules; }

}  // namespace modellint
