// The collections that TF1 stores as serialized messages, other than those of variables.

#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "engine/rule.h"
#include "formats/tensorflow/graph/program.h"
#include "proto/collections.pb.h"
#include "proto/variable.pb.h"

namespace modellint {
namespace {

// Finds the first name in a collection's message that the graph lacks.
class CollectionNames {
 public:
  explicit CollectionNames(const Graph& graph) : graph_(graph) {}

  const std::optional<std::string>& missing() const { return missing_; }

  void Visit(const tensorflow::CondContextDef& context) {
    Need(context.pred_name());
    Need(context.pivot_name());
    VisitContents(context);
  }

  void Visit(const tensorflow::WhileContextDef& context) {
    if (!context.maximum_iterations_name().empty()) Need(context.maximum_iterations_name());
    Need(context.pivot_name());
    Need(context.pivot_for_pred_name());
    Need(context.pivot_for_body_name());
    for (const std::string& name : context.loop_exit_names()) Need(name);
    for (const std::string& name : context.loop_enter_names()) Need(name);
    VisitContents(context);
  }

  void Visit(const tensorflow::QueueRunnerDef& runner) {
    Need(runner.queue_name());
    Need(runner.close_op_name());
    Need(runner.cancel_op_name());
    for (const std::string& name : runner.enqueue_op_name()) Need(name);
  }

  // Its names are looked up only when it is used.
  void Visit(const tensorflow::SaverDef& /*saver*/) {}

 private:
  void Need(std::string_view name) {
    if (missing_) return;
    const bool is_tensor = name.find(':') != std::string_view::npos;
    if (is_tensor ? !graph_.Resolve(name).resolved() : graph_.Find(name) == nullptr) missing_ = name;
  }

  // The parser limits how deep contexts nest.
  template <typename Context>
  void VisitContents(const Context& context) {
    std::unordered_set<std::string_view> external;
    for (const auto& entry : context.values_def().external_values()) {
      external.insert(entry.key());
      Need(entry.value());
    }
    for (const std::string_view value : context.values_def().values()) {
      if (!external.contains(value)) Need(value.substr(0, value.find(':')));
    }
    for (const auto& nested : context.nested_contexts()) {
      if (nested.has_cond_ctxt()) Visit(nested.cond_ctxt());
      if (nested.has_while_ctxt()) Visit(nested.while_ctxt());
    }
  }

  const Graph& graph_;
  std::optional<std::string> missing_;
};

template <typename Item>
void CheckStoredItems(const Program& program, const std::string& key, std::string_view what, Reporter& out) {
  const auto* collection = Lookup(program.meta_graph()->collection_def(), key);
  if (collection == nullptr) return;
  const auto& values = collection->bytes_list().value();
  for (int i = 0; i < values.size(); ++i) {
    Item item;
    const auto place = [&] { return At(collection->bytes_list()).Field("value", i); };
    if (!item.ParseFromString(values.Get(i))) {
      out.Add(place(), key, "entry {} of collection '{}' does not parse as {}, so importing the graph fails", i, key,
              what);
      continue;
    }
    // A node that is lost or renamed has been reported where the graph uses it.
    if (program.model().HasBrokenParts() || program.top().nodes().empty()) continue;
    CollectionNames names(program.top());
    names.Visit(item);
    if (!names.missing()) continue;
    out.Add(place(), *names.missing(),
            "{} in collection '{}' names '{}', which is not in the graph, so importing the graph fails", what, key,
            *names.missing());
    return;
  }
}

void StoredCollectionsImport(const Program& program, Reporter& out) {
  if (program.meta_graph() == nullptr) return;
  CheckStoredItems<tensorflow::CondContextDef>(program, "cond_context", "a cond context", out);
  CheckStoredItems<tensorflow::WhileContextDef>(program, "while_context", "a while context", out);
  CheckStoredItems<tensorflow::QueueRunnerDef>(program, "queue_runners", "a queue runner", out);
  CheckStoredItems<tensorflow::SaverDef>(program, "savers", "a saver", out);
}

constexpr Rule kGraphCollectionRules[] = {
    {
        .id = "graph/bad-collection",
        .summary = "A control flow context, queue runner or saver in a collection cannot be imported.",
        .details =
            "An entry of the collection `cond_context`, `while_context`, `queue_runners` or `savers` does not parse, "
            "or one of the first three names a node or tensor that the graph lacks. `import_meta_graph` and the "
            "Python loaders refuse the model; the C++ loader does not read these collections.",
        .help = "after removing or renaming nodes, update the collection or delete it: only training needs it",
        .check = Each<StoredCollectionsImport>,
    },
};

}  // namespace

RuleTable GraphCollectionRules() { return kGraphCollectionRules; }

}  // namespace modellint
