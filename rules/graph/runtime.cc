#include <algorithm>
#include <optional>
#include <string>

#include "engine/rule.h"
#include "formats/tensorflow/graph/call_graph.h"
#include "formats/tensorflow/graph/device.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/op_registry.h"
#include "formats/tensorflow/graph/other_runtimes.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/releases.h"
#include "rules/common/graph_wording.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

void DevicesParse(const Program& program, Reporter& out) {
  if (IsOpenCvGraph(program.model())) return;
  for (const NodeSurvey::Nodes& nodes : NodeSurvey::Of(program).by_device()) {
    const std::string& device = nodes.front()->def().device();
    if (ParseDevice(device)) continue;
    std::string suggestion;
    for (const std::string& repaired : {"/" + device, "/device:" + device}) {
      if (suggestion.empty() && ParseDevice(repaired)) suggestion = "; did you mean '" + repaired + "'?";
    }
    out.Add(nodes.front()->place().Field("device"), device, "{}{} asks for '{}', which is no device name{}",
            nodes.front()->Describe(), AndMore(nodes.size()), device, suggestion);
  }
}

// Keras leaves GPU pins in its training functions. Only Python calls those, and it falls back to the CPU.
bool IsPinForPythonOnly(const Program& program, const Device& device, const NodeSurvey::Nodes& nodes) {
  const CallGraph& calls = CallGraph::Of(program);
  return program.is_object_based() && IsLocalCpu({.job = device.job, .replica = device.replica, .task = device.task}) &&
         std::ranges::none_of(nodes, [&](const Node* node) { return calls.IsLive(node->graph()); });
}

void DevicesAreNotPinned(const Program& program, Reporter& out) {
  if (IsOpenCvGraph(program.model())) return;
  for (const NodeSurvey::Nodes& nodes : NodeSurvey::Of(program).by_device()) {
    const std::string& text = nodes.front()->def().device();
    const std::optional<Device> device = ParseDevice(text);
    if (!device || IsLocalCpu(*device)) continue;
    Finding& finding = out.Add(nodes.front()->place().Field("device"), text,
                               "{}{} is pinned to '{}', which another machine may not have", nodes.front()->Describe(),
                               AndMore(nodes.size()), text)
                           .Because(CauseIn(program.model(), {.before = "nodes are pinned to ",
                                                              .things = "devices",
                                                              .after = " that another machine may not have"}));
    if (IsPinForPythonOnly(program, *device, nodes)) {
      finding.AtMost(Severity::kNote).Help("no signature runs these nodes, so it matters only without soft placement");
    }
  }
}

void GraphVersionIsAccepted(const Program& program, Reporter& out) {
  if (program.graph_def() == nullptr) return;
  const tensorflow::VersionDef& versions = program.graph_def()->versions();
  const int consumer = TargetOps(program.model()).graph_version();
  if (versions.min_consumer() > consumer) {
    out.Add(At(versions).Field("min_consumer"), "min_consumer",
            "the graph needs graph version {} or later, but {} has version {}", versions.min_consumer(),
            TargetName(program.model()), consumer);
  } else if (std::count(versions.bad_consumers().begin(), versions.bad_consumers().end(), consumer) > 0) {
    out.Add(At(versions).Field("bad_consumers"), "bad_consumers", "the graph forbids graph version {}, that of {}",
            consumer, TargetName(program.model()));
  } else if (program.model().options().tensorflow.empty() &&
             std::ranges::count(versions.bad_consumers(), versions.producer()) > 0) {
    out.Add(At(versions).Field("bad_consumers"), "bad_consumers",
            "the graph forbids graph version {}, that of the release that wrote it", versions.producer());
  } else if (versions.producer() < 0) {
    out.Add(At(versions).Field("producer"), "producer", "the graph's producer version is {}, but none is below 0",
            versions.producer())
        .Help("restore the `versions` that TensorFlow wrote");
  }
}

constexpr Rule kGraphRuntimeRules[] = {
    {
        .id = "graph/bad-device",
        .summary = "A node's device string does not parse.",
        .details = "A device is a run of `/job:NAME`, `/replica:N`, `/task:N`, `/device:TYPE`, `/device:TYPE:N`, "
                   "`/cpu:N` and `/gpu:N`, where a name or number may be `*`. TensorFlow refuses anything else, some "
                   "of it only when a session starts.",
        .help = "write it like '/device:CPU:0', or clear it",
        .check = Each<DevicesParse>,
    },
    {
        .id = "graph/pinned-device",
        .severity = Severity::kWarning,
        .summary = "A node is pinned to a device that not every machine has.",
        .details = "The device names a type other than CPU, a job other than `localhost`, or a replica, task or CPU "
                   "above 0. Without that device, and without soft placement, the graph fails to load or run. Each "
                   "device string is reported once. It is a note for a local device in those functions of an "
                   "object-based SavedModel that no signature calls.",
        .help = "export with clear_devices=True, or outside the tf.device scope",
        .check = Each<DevicesAreNotPinned>,
    },
    {
        .id = "graph/version",
        .summary = "The graph's version fields rule out the target release.",
        .details = "`min_consumer` is above the graph version of the target release, `bad_consumers` lists that "
                   "version (without a target, also the writer's), or `producer` is negative. Every loader refuses the "
                   "graph, except `tf.saved_model.load` on an object-based SavedModel.",
        .help = "load it in another release, or export it with the release that will load it",
        .check = Each<GraphVersionIsAccepted>,
    },
};

}  // namespace

RuleTable GraphRuntimeRules() { return kGraphRuntimeRules; }

}  // namespace modellint
