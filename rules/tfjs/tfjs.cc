#include "engine/rule.h"

namespace modellint {
namespace {

constexpr Rule kTfjsRules[] = {
    {
        .id = "tfjs/bad-model",
        .summary = "TensorFlow.js cannot build the model that `model.json` describes.",
        .details = "The manifest, a layer or a node lacks a part that the loader reads; the "
                   "model has no input shape; its inputs or outputs are a dict; or a GRU has `reset_after`. The loader "
                   "throws, often a bare `TypeError`.",
        .help = "convert the model again with tensorflowjs_converter",
        .reports_unreadable = true,
    },
    {
        .id = "tfjs/keras3-config",
        .summary = "A layers model has a config of Keras 3, which TensorFlow.js cannot load.",
        .details = "The converter copies the config as it is, but the loader reads only that of Keras 2. It says \"An "
                   "InputLayer should be passed either a `batchInputShape` or an `inputShape`\" or \"Corrupted "
                   "configuration, expected array for nodeData\".",
        .help = "save the model with tf_keras, or call model.export() and convert that to a graph model",
    },
    {
        .id = "tfjs/weights-mismatch",
        .summary = "The weights do not fit the model's layers, constants or shards.",
        .details = "No layer has a weight's name; a dense, convolution, embedding or batch normalization layer lacks a "
                   "weight or finds another shape; or a constant that is read has no weight. The loader throws. Or a "
                   "shard is too long and other weights follow, which the loader silently reads from the wrong bytes.",
        .help = "convert the model again, and deploy the JSON file and the shards of that one run",
    },
    {
        .id = "tfjs/unknown-class",
        .severity = Severity::kWarning,
        .summary = "A layers model uses a class that TensorFlow.js does not have.",
        .details =
            "A layer, activation, initializer, regularizer or constraint is not built into release 4.22, as `L2` "
            "and `Normalization` are not. Loading fails unless the page registers the class first. Names under "
            "`target.custom-objects` pass.",
        .help = "register it with tf.serialization.registerClass and list it under `target.custom-objects`, or convert "
                "to a graph model",
    },
    {
        .id = "tfjs/unknown-op",
        .severity = Severity::kWarning,
        .summary = "A graph model uses an op that TensorFlow.js does not have.",
        .details = "The op is not built into release 4.22. The model loads, and fails when the node runs, unless the "
                   "page registers the op first. Names under `target.extra-ops` pass.",
        .help = "register it with tf.registerOp and list it under `target.extra-ops`, or export the model without it",
    },
};

}  // namespace

RuleTable TfjsRules() { return kTfjsRules; }

}  // namespace modellint
