#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/path.h"
#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/signatures.h"
#include "formats/tensorflow/saved_model/layout.h"
#include "model/model.h"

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

constexpr Rule kModelLayoutRules[] = {
    {
        .id = "model/no-graph",
        .summary = "A SavedModel has no graph that TensorFlow can load.",
        .details = "The SavedModel holds no meta graph, or its only graph file is the chunked `saved_model.cpb`, "
                   "which open-source builds never open. Also fires on a folder that has no graph file, but has "
                   "two other parts of a SavedModel, such as `variables` and `fingerprint.pb`; in a numbered version "
                   "folder one is enough. So are `assets` and `variables` alone if both were emptied, as a cleaner of "
                   "temporary files leaves a cached model.",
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
};

}  // namespace

RuleTable ModelLayoutRules() { return kModelLayoutRules; }

}  // namespace modellint
