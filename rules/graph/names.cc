#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include <fmt/core.h>

#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/other_runtimes.h"
#include "formats/tensorflow/graph/program.h"
#include "rules/common/graph_wording.h"
#include "rules/common/lost_scopes.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

void NodeNamesAreUnique(const Graph& graph, Reporter& out) {
  Tally<const Node*> repeated;
  for (const Node* node : graph.duplicates()) repeated.Add(node->name(), node);
  for (const auto& [name, node, count] : repeated.groups()) {
    if (graph.FindArgument(name) >= 0) {
      out.Add(node->place().Field("name"), node->QualifiedName(), "{} has the name of one of the function's inputs",
              node->Describe());
    } else {
      out.Add(node->place().Field("name"), node->QualifiedName(), "{} has {} nodes named '{}'", graph.Describe(),
              count + 1, name)
          .Because(CauseIn(graph.program().model(), {.before = graph.Describe() + " has ",
                                                     .things = "names",
                                                     .after = " on more than one node each",
                                                     .least = kManyFaults}));
    }
  }
}

std::string WhyBadNodeName(const Node& node) {
  const size_t position = FirstBadCharacterOfNodeName(node.name(), node.graph().is_function());
  if (position == node.name().size()) return "ends with '>'";
  const std::string_view from_there = std::string_view(node.name()).substr(position);
  std::string_view after = from_there;
  TakeCodePoint(after);
  const std::string_view character = from_there.substr(0, from_there.size() - after.size());
  if (position == 0) return fmt::format("starts with '{}'", character);
  return fmt::format("has '{}'{}", character, node.name()[position - 1] == '>' ? " after '>'" : " in it");
}

void NodeNamesAreLegal(const Program& program, Reporter& out) {
  if (IsOpenCvGraph(program.model())) return;
  for (const Node* node : NodeSurvey::Of(program).with_bad_name()) {
    if (node->name().empty()) {
      out.Add(node->place(), node->QualifiedName(), "a node of op '{}' in {} has no name", node->op(),
              node->graph().Describe());
    } else {
      out.Add(node->place().Field("name"), node->QualifiedName(), "the name of {} {}, which TensorFlow does not allow",
              node->Describe(), WhyBadNodeName(*node))
          .Because(CauseIn(program.model(),
                           {.before = "the name of each of ",
                            .things = "nodes",
                            .after = fmt::format(" {}, which TensorFlow does not allow", WhyBadNodeName(*node))}));
    }
  }
}

struct DanglingInput {
  const Node* node;
  int position;
};

// Keyed by the name of the missing node, or by the whole input if only the output is missing.
Tally<DanglingInput> DanglingInputsOf(const Program& program) {
  Tally<DanglingInput> dangling;
  for (const Node& node : program.top().nodes()) {
    for (int i = 0; i < std::ssize(node.inputs()); ++i) {
      const Source& source = node.inputs()[i];
      if (source.resolved()) continue;
      const std::string& text = node.def().input(i);
      if (source.node == nullptr && program.top().Find(text) != nullptr) continue;  // That node's name is at fault.
      if (source.node != nullptr && program.model().IsBroken(source.node->def())) continue;
      dangling.Add(source.node == nullptr ? NodeNameOf(text) : text, {&node, i});
    }
  }
  return dangling;
}

// Only a frozen graph of the same name is certain to be the one that OpenCV is given.
void OpenCvInputsResolve(const Program& program, Reporter& out) {
  const auto& twin = program.model().Derived<FrozenTwin>();
  const std::string neither =
      fmt::format("in neither this file nor '{}', so OpenCV refuses the pair", NameOf(twin.path));
  const Tally<DanglingInput> dangling = DanglingInputsOf(program);
  for (const auto& [name, input, count] : dangling.groups()) {
    if (!twin.lacks.contains(name)) continue;
    const Node& node = *input.node;
    out.Add(node.place().Field("input", input.position), node.QualifiedName(), "{}{} reads '{}', which is {}",
            node.Describe(), AndMore(count, "input"), node.def().input(input.position), neither)
        .AtMost(twin.has_same_stem ? Severity::kError : Severity::kWarning)
        .Help("generate the text graph again from the frozen graph that it is used with")
        .Because(CauseIn(
            program.model(),
            {.things = "inputs", .of = "of ", .after = " read nodes that are " + neither, .least = kManyFaults}));
  }
}

// Groups the missing nodes by the scope that went with them, and the rest together.
class MissingNodeCauses {
 public:
  explicit MissingNodeCauses(const Program& program) : program_(program) {}

  void Count(std::string_view name) { ++in_scope_[LostScopeOf(program_, name)]; }

  std::shared_ptr<const SharedCause> Of(std::string_view name) {
    const std::string_view scope = LostScopeOf(program_, name);
    CauseWording wording{.things = "inputs", .of = "of "};
    // Many lost scopes are rather one loss, such as that of all weights.
    if (!scope.empty() && in_scope_[scope] > 1 && in_scope_.size() <= kManyFaults) {
      wording.after = fmt::format(" read from the scope '{}', of which the graph has no node", scope);
    } else {
      if (example_.empty()) example_ = name;
      wording.after = fmt::format(" read nodes that are not in the graph, such as '{}'", example_);
      wording.least = kManyFaults;
    }
    return CauseIn(program_.model(), wording);
  }

 private:
  const Program& program_;
  std::unordered_map<std::string_view, size_t> in_scope_;
  std::string_view example_;
};

void TopLevelInputsResolve(const Program& program, Reporter& out) {
  if (program.is_bare()) return;
  if (IsOpenCvGraph(program.model())) return OpenCvInputsResolve(program, out);
  const Tally<DanglingInput> dangling = DanglingInputsOf(program);
  MissingNodeCauses causes(program);
  for (const auto& group : dangling.groups()) causes.Count(group.key);
  for (const auto& [name, input, count] : dangling.groups()) {
    if (program.top().Find(NodeNameOf(name)) == nullptr && IsMisnamedIn(program.top(), name)) continue;
    const Node& node = *input.node;
    const std::string& text = node.def().input(input.position);
    const Node* producer = node.inputs()[input.position].node;
    std::string why;
    std::shared_ptr<const SharedCause> cause;
    if (producer != nullptr) {
      why = fmt::format("but '{}' has {}", producer->name(), Counted(producer->output_ports().size(), "output"));
      cause = CauseIn(program.model(), {.things = "inputs", .of = "of ", .after = " read further outputs, " + why});
    } else if (program.top().Find(name) != nullptr) {
      why = "but outside a function an input is 'node', 'node:index' or '^node'";
      cause = CauseIn(program.model(), {.things = "inputs", .of = "of ", .after = " are spelt otherwise, " + why});
    } else {
      why = "which is not in the graph" + SuggestNode(out, program.top(), name);
      cause = causes.Of(name);
    }
    out.Add(node.place().Field("input", input.position), node.QualifiedName(), "{}{} reads '{}', {}", node.Describe(),
            AndMore(count, "input"), text, why)
        .Because(std::move(cause));
  }
}

// Reports each missing node once, and none that a dangling input has already shown to be missing.
class MissingNames {
 public:
  MissingNames(const Program& program, Reporter& out) : program_(program), out_(out) {
    if (!program.model().HasBrokenParts()) return;
    const Tally<DanglingInput> dangling = DanglingInputsOf(program);
    for (const auto& group : dangling.groups()) reported_.insert(group.key);
  }

  void CheckColocation(const Node& node) {
    constexpr std::string_view kPrefix = "loc:@";
    for (const std::string_view entry : node.Attr("_class")->list().s()) {
      if (!entry.starts_with(kPrefix)) continue;
      const std::string_view name = entry.substr(kPrefix.size());
      if (program_.top().Find(name) != nullptr || !reported_.emplace(name).second) continue;
      out_.Add(node.place().Key("attr", "_class"), name, "{} is colocated with '{}', which is not in the graph{}",
               node.Describe(), name, SuggestNode(out_, program_.top(), name))
          .Help("remove the entry from `_class` when you remove or rename the node")
          .Because(
              CauseIn(program_.model(),
                      {.before = "`_class` attrs name ", .things = "nodes", .after = " that are not in the graph"}));
    }
  }

  void CheckCollection(const std::string& key, const tensorflow::CollectionDef& collection) {
    for (int i = 0; i < collection.node_list().value_size(); ++i) {
      const std::string& entry = collection.node_list().value(i);
      const Source source = program_.top().Resolve(entry);
      if (source.node != nullptr && (source.resolved() || !source.has_index)) continue;
      if (source.node != nullptr && program_.model().IsBroken(source.node->def())) continue;
      const std::string_view name = source.node == nullptr ? NodeNameOf(entry) : entry;
      if (!reported_.emplace(name).second) continue;
      out_.Add(At(collection).Field("node_list").Field("value", i), name, "collection '{}' lists '{}', {}", key, entry,
               source.node == nullptr ? "which is not in the graph" + SuggestNode(out_, program_.top(), name)
                                      : "but that node has " + Counted(source.node->output_ports().size(), "output"))
          .Because(CauseIn(program_.model(), {.before = "collections list ",
                                              .things = "nodes or tensors",
                                              .after = " that are not in the graph",
                                              .least = kManyFaults}));
    }
  }

 private:
  const Program& program_;
  Reporter& out_;
  std::unordered_set<std::string> reported_;
};

void ListedNamesResolve(const Program& program, Reporter& out) {
  if (program.is_bare() || IsOpenCvGraph(program.model())) return;
  MissingNames missing(program, out);
  for (const Node* node : NodeSurvey::Of(program).with_colocation()) {
    if (!node->graph().is_function()) missing.CheckColocation(*node);
  }
  if (program.meta_graph() == nullptr) return;
  for (const auto& entry : program.meta_graph()->collection_def()) missing.CheckCollection(entry.key(), entry.value());
}

constexpr Rule kGraphNameRules[] = {
    {
        .id = "graph/duplicate-node",
        .summary = "Two nodes have the same name.",
        .details = "Two nodes of one graph or function share a name, or a node has the name of an input of its "
                   "function. TensorFlow refuses the graph.",
        .help = "rename one of them; when merging graphs, import each under a name scope",
        .check = Each<NodeNamesAreUnique>,
    },
    {
        .id = "graph/bad-node-name",
        .summary = "A node's name has a character that TensorFlow does not allow.",
        .details = "A name is one or more parts joined by `>`. A part starts with a letter, a digit or a dot, and "
                   "goes on with those, `_`, `/` and `-`. In a function the name may also start with `_`. TensorFlow "
                   "refuses any other.",
        .help = "use letters, digits and . _ / -, and start with a letter, a digit or a dot",
        .check = Each<NodeNamesAreLegal>,
    },
    {
        .id = "graph/dangling-input",
        .summary = "An input names a node or an output that does not exist.",
        .details = "A top-level input `n`, `n:i` or `^n` names no node, or `i` is past the node's outputs. TensorFlow "
                   "refuses the graph. All inputs that read the same missing node or scope make one diagnostic. A text "
                   "graph for OpenCV may read the nodes of the frozen graph beside it; what both lack is an error if "
                   "the two files share a name, and otherwise a warning.",
        .help = "restore the node, or connect the input to another tensor",
        .check = Each<TopLevelInputsResolve>,
    },
    {
        .id = "graph/dangling-name",
        .summary = "A colocation constraint or a collection names a node that does not exist.",
        .details = "A `_class` entry `loc:@n` of a top-level node, or an entry of a `node_list` collection, is not in "
                   "the graph. `import_graph_def` and `import_meta_graph` refuse it, though a C session does not "
                   "look.",
        .help = "remove the entry from the collection when you remove or rename the node",
        .check = Each<ListedNamesResolve>,
    },
};

}  // namespace

RuleTable GraphNameRules() { return kGraphNameRules; }

}  // namespace modellint
