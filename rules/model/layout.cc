#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/path.h"
#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/signatures.h"
#include "formats/tensorflow/saved_model/layout.h"
#include "model/model.h"
#include "model/protobuf/map_entries.h"
#include "rules/common/graph_wording.h"

namespace modellint {
namespace {

void SavedModelHasGraph(const Model& model, Reporter& out) {
  const SavedModelLayout* layout = SavedModelLayout::Of(model);
  if (layout == nullptr) return;
  const std::string& file = model.source().file;
  const auto* saved_model = model.As<tensorflow::SavedModel>();
  if (auto fault = layout->WhyNoGraph(model)) {
    out.Add(std::move(*fault));
  } else if (saved_model != nullptr && saved_model->meta_graphs().empty()) {
    out.Add(InFile(file), NameOf(file), "'{}' holds no meta graph, so there is nothing to load", NameOf(file));
  }
}

void SavedModelHasOneGraphFile(const Model& model, Reporter& out) {
  const SavedModelLayout* layout = SavedModelLayout::Of(model);
  if (layout == nullptr || NameOf(layout->graph_file) != SavedModelLayout::kBinaryGraph) return;
  const std::string text_file = layout->PathOf(SavedModelLayout::kTextGraph);
  if (!model.tree().IsFile(text_file) || SavedModelLayout::IsOtherText(model.tree(), text_file)) return;
  out.Add(InFile(text_file), SavedModelLayout::kTextGraph,
          "'saved_model.pbtxt' is ignored, because 'saved_model.pb' lies beside it");
}

void TagSetsAreDistinct(const Model& model, Reporter& out) {
  const auto* saved_model = model.As<tensorflow::SavedModel>();
  if (saved_model == nullptr) return;
  // TensorFlow Hub loads a TF1 module's default graph by the empty set.
  const SavedModelLayout* layout = SavedModelLayout::Of(model);
  const auto is_hub_module = [&] {
    return layout != nullptr && model.tree().IsFile(layout->PathOf(SavedModelLayout::kHubModule));
  };
  std::set<std::vector<std::string_view>> seen;
  for (const tensorflow::MetaGraphDef& meta_graph : saved_model->meta_graphs()) {
    const std::vector<std::string_view> tags = TagsOf(meta_graph);
    if (tags.empty()) {
      if (seen.insert(tags).second && is_hub_module()) continue;
      out.Add(At(meta_graph).Field("meta_info_def"), "",
              "a meta graph has no tags, so a loader that asks for 'serve' fails");
    } else if (!seen.insert(tags).second) {
      out.Add(At(meta_graph).Field("meta_info_def").Field("tags"), QuotedList(tags),
              "two meta graphs are tagged {}, so the second can never be loaded", QuotedList(tags));
    }
  }
}

void CheckInitSignature(const Program& program, const tensorflow::SignatureDef& signature, Reporter& out) {
  const auto* output = Lookup(signature.outputs(), kInitSignature);
  if (output == nullptr) {
    out.Add(At(signature), kInitSignature, "signature '{}' has no output of the same name, so it names no init op",
            kInitSignature);
  } else if (InitOpOf(program) == nullptr) {
    out.Add(At(*output), kInitSignature, "the init op '{}' is not in the graph{}", output->name(),
            SuggestNode(out, program.top(), NodeNameOf(output->name())));
  }
}

void CheckTablesNeedNoInit(const Program& program, Reporter& out) {
  const auto is_table = [](std::string_view op) { return op == "HashTable" || op == "HashTableV2"; };
  if (!HasTag(*program.meta_graph(), "serve") || NodeSurvey::Of(program).WithOp(is_table).empty()) return;
  for (const Signature& signature : Signature::AllIn(program)) {
    const Reach served = signature.Served(/*enter_functions=*/true);
    const auto table = std::ranges::find_if(served.nodes(), [&](const Node* node) { return is_table(node->op()); });
    const bool fills_it_first = std::ranges::any_of(served.nodes(), [](const Node* node) {
      return node->op().starts_with("InitializeTable") || node->op().starts_with("LookupTableImport");
    });
    if (table == served.nodes().end() || fills_it_first) continue;
    out.Add((*table)->place(), (*table)->QualifiedName(),
            "signature '{}' reads table '{}', but the model has no init op to fill it, so every request fails",
            signature.name, (*table)->name())
        .Help("export with main_op=tf.compat.v1.tables_initializer()");
    return;
  }
}

void InitOpIsUsable(const Program& program, Reporter& out) {
  if (!program.in_saved_model()) return;
  if (const auto* signature = Lookup(program.meta_graph()->signature_def(), kInitSignature)) {
    CheckInitSignature(program, *signature, out);
    return;
  }
  for (const std::string_view key : {"saved_model_main_op", "legacy_init_op"}) {
    const auto* collection = Lookup(program.meta_graph()->collection_def(), key);
    if (collection == nullptr) continue;
    if (const int listed = collection->node_list().value_size(); listed != 1) {
      out.Add(At(*collection), key, "collection '{}' lists {}, but a loader needs exactly one", key,
              Counted(listed, "node"))
          .Help("join the init ops into one with tf.group");
    }
    return;
  }
  CheckTablesNeedNoInit(program, out);
}

constexpr Rule kModelLayoutRules[] = {
    {
        .id = "model/no-graph",
        .summary = "A SavedModel has no graph that TensorFlow can load.",
        .details = "The SavedModel holds no meta graph, or its only graph file is the chunked `saved_model.cpb`, "
                   "which open-source builds never open. Also fires on a folder that has no graph file, but has "
                   "two other parts of a SavedModel, such as `variables` and `fingerprint.pb`; in a numbered version "
                   "folder one is enough.",
        .help = "export the model again; with the TF1 builder, add a meta graph before you call save()",
        .check = Each<SavedModelHasGraph>,
        .reports_unreadable = true,
    },
    {
        .id = "model/two-graph-files",
        .severity = Severity::kWarning,
        .summary = "A SavedModel has both `saved_model.pb` and `saved_model.pbtxt`.",
        .details =
            "Every loader takes the binary file, and so does modellint. Changes to the text file have no effect.",
        .help = "remove the one that is out of date",
        .check = Each<SavedModelHasOneGraphFile>,
    },
    {
        .id = "model/tags",
        .severity = Severity::kWarning,
        .summary = "A meta graph has no tags, or the same tags as another.",
        .details = "A loader takes the first meta graph whose set of tags equals the one it is asked for. A second "
                   "one with that set is out of reach, and one without tags is found only with the empty set. A TF1 "
                   "Hub module, known by `tfhub_module.pb`, has such a graph by design.",
        .help = "give each meta graph a tag set of its own, such as ['serve']",
        .check = Each<TagSetsAreDistinct>,
    },
    {
        .id = "model/init-op",
        .summary = "The op that sets a model up after loading is broken or missing.",
        .details = "The signature `__saved_model_init_op` has no output of that name, or names no node; or, without "
                   "it, `saved_model_main_op` or else `legacy_init_op` does not list exactly one node. The C++ and "
                   "TF1 loaders refuse these. With no init op at all, a serving signature that reads a `HashTable` "
                   "fails on the first request.",
        .help = "keep the init op when you edit the graph, or export the model again",
        .check = Each<InitOpIsUsable>,
    },
};

}  // namespace

RuleTable ModelLayoutRules() { return kModelLayoutRules; }

}  // namespace modellint
