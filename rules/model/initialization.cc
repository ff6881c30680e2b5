#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/call_graph.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/other_runtimes.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/signatures.h"
#include "formats/tensorflow/model_kind.h"
#include "formats/tensorflow/saved_model/assets.h"
#include "formats/tensorflow/served/embedding_ids.h"
#include "formats/tensorflow/served/resources.h"
#include "formats/tensorflow/served/served_nodes.h"
#include "model/protobuf/map_entries.h"
#include "rules/common/graph_wording.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

// Returns whether it reported one.
bool ReportUnfedInit(const Program& program, const Node& init, Reporter& out) {
  // The path of an asset that has lost its tensor is not fed either.
  const auto is_lost = [&](const Asset& asset) { return program.model().IsBroken(*asset.def); };
  if (std::ranges::any_of(AssetsOf(program), is_lost)) return false;
  const Reach initializing = NodesOfInitOp(program);
  std::vector<std::string_view> unfed;
  for (const Node* node : initializing.nodes()) {
    if (node->op() == "Placeholder" || node->op() == "PlaceholderV2") unfed.emplace_back(node->name());
  }
  if (unfed.empty()) return false;
  std::ranges::sort(unfed);
  out.Add(init.place(), unfed.front(), "the init op '{}' needs {} {}, which no loader feeds, so the load fails",
          init.name(), unfed.size() == 1 ? "placeholder" : "placeholders", QuotedList(unfed, 3))
      .Help("leave what needs an input, such as an iterator's initializer, out of the init op");
  return true;
}

// What runs before or in a request: the init op, the restore op and the signatures.
class SetUpNodes {
 public:
  explicit SetUpNodes(const Program& program) : program_(program) {}

  bool Contains(const Node& node) {
    return OnLoad().Contains(node) || ServedNodes::Of(program_).SignatureOf(node) != nullptr;
  }
  // What is broken may well be the edge or the call that would set a resource up.
  bool AreSound() {
    return std::ranges::none_of(OnLoad().nodes(),
                                [&](const Node* node) { return program_.model().IsBroken(node->def()); });
  }

 private:
  const Reach& OnLoad() {
    if (on_load_) return *on_load_;
    const Node* restore = program_.top().Find(NodeNameOf(program_.meta_graph()->saver_def().restore_op_name()));
    return on_load_.emplace(program_, std::array{InitOpOf(program_), restore}, ReachOptions{.enter_functions = true});
  }

  const Program& program_;
  std::optional<Reach> on_load_;
};

void ReportUnfilledTable(const Program& program, const UnsetResource& table, std::string_view signature,
                         Reporter& out) {
  const Node& node = *table.resource;
  const bool has_init_op = InitOpOf(program) != nullptr;
  const std::string_view why = has_init_op ? "the init op does not fill" : "the model has no init op to fill";
  const std::string_view shared_name = node.StringAttr("shared_name").value_or("");
  // In a function the node is mostly named after its op.
  const bool goes_by_shared_name = node.graph().is_function() && !shared_name.empty();
  Finding& finding =
      out.Add(node.place(), node.QualifiedName(), "signature '{}' reads table '{}', but {} it, so every request fails",
              signature, goes_by_shared_name ? shared_name : node.name_view(), why);
  finding.fault.help = program.is_object_based()
                           ? "make the table an attribute of the object that you save, so that it is filled on loading"
                           : "export with main_op=tf.compat.v1.tables_initializer()";
  finding.Because(CauseIn(program.model(), {.before = "signatures read ",
                                            .things = "tables",
                                            .after = fmt::format(", but {} them, so requests fail", why)}));
}

void ReportUnsetResources(const Program& program, Reporter& out) {
  if (!HasTag(*program.meta_graph(), "serve")) return;
  SetUpNodes set_up(program);
  if (program.model().HasBrokenParts() && !set_up.AreSound()) return;
  const auto is_run = [&](const Node& node) { return set_up.Contains(node); };
  const auto signature_of = [&](const Node& node) { return ServedNodes::Of(program).SignatureOf(node); };
  const auto is_read = [&](const Node& node) { return signature_of(node) != nullptr; };
  for (const UnsetResource& table : FindUnsetResources(program, ResourceKind::kTable, is_read, is_run))
    ReportUnfilledTable(program, table, signature_of(*table.reader)->name, out);
  for (const auto& [iterator, reader] : FindUnsetResources(program, ResourceKind::kIterator, is_read, is_run)) {
    out.Add(iterator->place(), iterator->QualifiedName(),
            "signature '{}' reads from iterator '{}', which nothing initializes on loading, so every request fails",
            signature_of(*reader)->name, iterator->name())
        .Help("export a graph without the input pipeline, or make the outputs of '{}' the signature's inputs",
              reader->name());
  }
}

// Returns whether the model names an init op as it should, or none.
bool CheckInitOpIsNamed(const Program& program, Reporter& out) {
  if (const auto* signature = Lookup(program.meta_graph()->signature_def(), kInitSignature)) {
    const auto* output = Lookup(signature->outputs(), kInitSignature);
    if (output == nullptr) {
      out.Add(At(*signature), kInitSignature, "signature '{}' has no output of the same name, so it names no init op",
              kInitSignature);
    } else if (InitOpOf(program) == nullptr) {
      out.Add(At(*output), kInitSignature, "the init op '{}' is not in the graph{}", output->name(),
              SuggestNode(out, program.top(), NodeNameOf(output->name())));
    }
    return InitOpOf(program) != nullptr;
  }
  for (const std::string_view key : {"saved_model_main_op", "legacy_init_op"}) {
    const auto* collection = Lookup(program.meta_graph()->collection_def(), key);
    if (collection == nullptr) continue;
    const int listed = collection->node_list().value_size();
    if (listed == 1) return InitOpOf(program) != nullptr;
    out.Add(At(*collection), key, "collection '{}' lists {}, but a loader needs exactly one", key,
            Counted(listed, "node"))
        .Help("join the init ops into one with tf.group");
    return false;
  }
  return true;
}

void InitOpIsUsable(const Program& program, Reporter& out) {
  if (!program.in_saved_model() || !CheckInitOpIsNamed(program, out)) return;
  const Node* init = InitOpOf(program);
  if (init == nullptr || !ReportUnfedInit(program, *init, out)) ReportUnsetResources(program, out);
}

struct LostSetUp {
  ResourceKind kind;
  std::string_view noun;
  std::string_view verb;
  std::string_view help;
};

constexpr std::array<LostSetUp, 3> kLostSetUps = {{
    {ResourceKind::kVariable, "variable", "assign or restore",
     "the graph was pruned, not frozen: freeze it together with its checkpoint, so that it holds its weights"},
    {ResourceKind::kTable, "table", "fill",
     "freeze the graph with the tables' initializer, such as 'init_all_tables', among the outputs, and run that first"},
    {ResourceKind::kIterator, "iterator", "initialize",
     "freeze a graph without the input pipeline; if callers feed the iterator's outputs, waive this"},
}};

void GraphCanSetUpItsState(const Program& program, Reporter& out) {
  const Model& model = program.model();
  if (model.kind() != ModelKind::kGraph || IsOpenCvGraph(model)) return;
  const auto is_live = [&](const Node& node) { return CallGraph::Of(program).IsLive(node.graph()); };
  for (const LostSetUp& lost : kLostSetUps) {
    const std::vector<UnsetResource> unset = FindUnsetResources(program, lost.kind, is_live, is_live);
    if (unset.empty() || model.IsBroken(unset.front().resource->def())) continue;
    std::set<std::string_view> names;
    for (const UnsetResource& found : unset) names.insert(found.resource->name());
    out.Add(unset.front().resource->place(), lost.noun, "the graph reads {}{} {}, but has no node that could {} {}",
            lost.noun, names.size() > 1 ? "s" : "", QuotedList(std::vector(names.begin(), names.end()), 3), lost.verb,
            names.size() > 1 ? "them" : "it")
        .Help("{}", lost.help);
  }
}

void IdsFitEmbeddings(const Program& program, Reporter& out) {
  for (const EmbeddingOverrun& overrun : FindEmbeddingOverruns(program)) {
    if (program.model().IsBroken(overrun.embedding->def())) continue;
    out.Add(overrun.gather->place(), overrun.embedding->name(),
            "table '{}' gives ids up to {}, but embedding '{}' has {}, so requests with the last words fail",
            overrun.table->name(), overrun.largest_id, overrun.embedding->name(), Counted(overrun.rows, "row"))
        .Help("give the embedding {} rows, or export with the vocabulary that it was trained with",
              overrun.largest_id + 1);
  }
}

constexpr Rule kModelInitializationRules[] = {
    {
        .id = "model/init-op",
        .summary = "The op that sets a model up after loading is broken, missing or incomplete.",
        .details = "The signature `__saved_model_init_op` has no output of that name, or names no node; or, without "
                   "it, `saved_model_main_op` or else `legacy_init_op` does not list exactly one node; or the op needs "
                   "a `Placeholder` that is no asset's path. The C++ and TF1 loaders refuse these. Also fires if a "
                   "serving signature reads a `HashTable` or an iterator that neither the init op, the restore op nor "
                   "any signature sets up: the model loads, and its requests fail.",
        .help = "keep the init op when you edit the graph, or export the model again",
        .check = Each<InitOpIsUsable>,
    },
    {
        .id = "model/uninitialized",
        .severity = Severity::kWarning,
        .summary = "A GraphDef reads a variable, table or iterator that none of its nodes can set up.",
        .details =
            "Freezing drops the nodes that fill tables and start iterators, and pruning without freezing drops "
            "those that assign variables. The graph is imported without complaint, and a run that needs such a "
            "resource fails unless the caller feeds its value. The subject is `variable`, `table` or `iterator`.",
        .help = "freeze the graph with its checkpoint, and keep its initializers among the outputs",
        .check = Each<GraphCanSetUpItsState>,
    },
    {
        .id = "model/embedding-rows",
        .severity = Severity::kWarning,
        .summary = "A vocabulary gives ids that its embedding has no row for.",
        .details = "The indices of a gather come from a lookup table, whose largest id is not below the number of rows "
                   "of the gathered variable or constant. The table's default and its buckets for unknown words count. "
                   "On a CPU only the requests with such words fail; a GPU answers them with zeros. Ids that are "
                   "clipped or otherwise computed on the way are not judged.",
        .help = "give the embedding a row for each id",
        .check = Each<IdsFitEmbeddings>,
    },
};

}  // namespace

RuleTable ModelInitializationRules() { return kModelInitializationRules; }

}  // namespace modellint
