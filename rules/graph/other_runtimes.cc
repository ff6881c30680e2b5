#include <string>

#include "base/path.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/other_runtimes.h"
#include "formats/tensorflow/graph/program.h"

namespace modellint {
namespace {

void GraphIsForTensorFlow(const Program& program, Reporter& out) {
  const Model& model = program.model();
  if (IsOpenCvGraph(model)) {
    if (model.options().runtime == TargetRuntime::kOpenCv) return;
    const std::string& twin = model.Derived<FrozenTwin>().path;
    out.Add(
        InFile(model.source().file), "OpenCV",
        "this is a text graph for OpenCV's DNN module, which TensorFlow cannot load; its layers were not checked, {}",
        twin.empty() ? "and no frozen graph with its weights was found beside it"
                     : fmt::format("and it takes its weights from '{}'", NameOf(twin)));
  } else if (IsTensorFlowJsGraph(model)) {
    out.Add(InFile(model.source().file), "TensorFlow.js",
            "this is a graph for TensorFlow.js 0.x: the values of its constants are in the files that '{}' lists, and "
            "were not checked",
            kTensorFlowJsManifest)
        .AtMost(Severity::kNote)
        .Help("check the model that it was converted from; TensorFlow would read these constants as zeros");
  }
}

constexpr Rule kGraphOtherRuntimeRules[] = {
    {
        .id = "graph/other-runtime",
        .severity = Severity::kWarning,
        .summary = "A graph was written for OpenCV or TensorFlow.js, and not for TensorFlow.",
        .details =
            "A text graph is taken to be OpenCV's on two signs, such as nodes without their `T` attrs, constants "
            "that are left to a frozen graph, or a layer like `PriorBox`. Its ops and attrs are then not "
            "checked, and `graph/dangling-input` reports only what the frozen graph beside it lacks too. A "
            "graph with emptied constants beside `weights_manifest.json` is one for TensorFlow.js 0.x: it gets "
            "a note, and all checks but those that need the values.",
        .help = "if it is only ever given to cv2.dnn.readNetFromTensorflow, set target.runtime to opencv",
        .check = Each<GraphIsForTensorFlow>,
    },
};

}  // namespace

RuleTable GraphOtherRuntimeRules() { return kGraphOtherRuntimeRules; }

}  // namespace modellint
