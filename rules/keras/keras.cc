#include "engine/rule.h"

namespace modellint {
namespace {

// formats/keras finds all of these.
constexpr Rule kKerasRules[] = {
    {
        .id = "keras/wrong-ending",
        .summary = "A Keras file has the ending of another layout.",
        .details =
            "A `.keras` zip is named `.h5`, or an HDF5 file has another ending than `.h5` or `.hdf5` and is held "
            "to Keras 3. Keras goes by the ending, and says \"File not found\" or \"file signature not found\". "
            "Keras 2 opens HDF5 under any name.",
        .help = "give the file the ending of its layout",
        .reports_unreadable = true,
    },
    {
        .id = "keras/missing-member",
        .summary = "A `.keras` zip or folder lacks its config or its weights.",
        .details = "There is no `config.json` at the top, or neither `model.weights.h5` nor `model.weights.npz`. Keras "
                   "refuses it. It does not need `metadata.json`.",
        .help = "save the model again, or restore the missing file",
        .reports_unreadable = true,
    },
    {
        .id = "keras/not-read",
        .severity = Severity::kNote,
        .summary = "A part of a Keras file is not checked.",
        .details =
            "Weights in `.npz` form or under an HDF5 filter other than gzip, or a config from Keras 1. Keras may "
            "well load them. The preset `untrusted` makes this an error.",
        .help = "save the model again with Keras's defaults",
    },
    {
        .id = "keras/bad-config",
        .summary = "The config of a Keras model is malformed.",
        .details = "It is not JSON to Python, which also takes `NaN` and `Infinity`. Or a model, layer, call or tensor "
                   "lacks a key that Keras reads, or has the wrong type there. The same goes for a map of shards. "
                   "Keras fails with a JSONDecodeError, a KeyError or a TypeError.",
        .help = "the config was edited or damaged; save the model again",
        .reports_unreadable = true,
    },
    {
        .id = "keras/unknown-class",
        .summary = "The config names a class or function that only other releases of Keras have.",
        .details =
            "The release is `target.keras`, or else the one that wrote the file. It lacks the class, or the "
            "module that the config gives for it, as Keras 3 lacks `TFOpLambda`. Keras says \"Unknown layer\" or "
            "\"Could not locate class\".",
        .help = "load it with the release that wrote it, or build the model in the target and load only the weights",
    },
    {
        .id = "keras/custom-object",
        .severity = Severity::kWarning,
        .summary = "The model needs a class or function that is no part of Keras.",
        .details = "No known release has it, and `target.custom-objects` does not list it. Keras refuses the file "
                   "unless the program registers the object or passes it in `custom_objects`. The weights of such a "
                   "layer are scanned, but not compared with the config.",
        .help = "ship its code with the model, and list it under `target.custom-objects`",
    },
    {
        .id = "keras/unknown-argument",
        .summary = "The config gives an argument that the release of Keras does not take.",
        .details =
            "The release is `target.keras`, or else the one that wrote the file. Keras refuses the argument even "
            "if it is null, and minor releases add some: 3.13 cannot load a default `Dense` from 3.15. Classes "
            "that ignore unknown arguments are not judged.",
        .help = "load it with the release that wrote it, or save it with the one that must load it",
    },
    {
        .id = "keras/bad-argument",
        .summary = "An argument in the config is missing or has a value that Keras refuses.",
        .details = "A required argument is absent, a size is not positive, a tuple has the wrong length, a rate is "
                   "outside 0 to 1, or a padding, data format or dtype policy is unknown.",
        .help = "correct the argument where the model is built, and save it again",
    },
    {
        .id = "keras/compile-config",
        .severity = Severity::kWarning,
        .summary = "The model loads only with `compile=False`.",
        .details = "Its optimizer, a loss or a metric cannot be rebuilt. Keras 3 cannot read the short name of a loss "
                   "or metric, such as `mse`, back from an `.h5` file, not even from its own.",
        .help = "load it with compile=False, and compile it again if it is to be trained",
    },
    {
        .id = "keras/not-portable",
        .severity = Severity::kWarning,
        .summary = "The file loads where it was written, but not in the newest Keras or not on Linux.",
        .details = "No `target.keras` is set, nothing keeps the release that wrote the file from loading it, and the "
                   "newest known release would refuse it. Or its weights are in groups named with backslashes, as "
                   "some releases wrote them on Windows. Once for each file.",
        .help = "set `target.keras` to the release that must load it; `--keras RELEASE` shows each fault",
    },
    {
        .id = "keras/weight-count",
        .summary = "The file has more or fewer weights than its layers need.",
        .details = "In a `.keras` file, the `vars` of a layer are not exactly `0` to `n-1`. In an `.h5` file, the "
                   "numbers of layers or of a layer's weights differ, or a listed name is absent. Or a shard lacks a "
                   "group that its map puts there. Keras refuses the file. Custom and quantized layers are left out.",
        .help = "the weights are not those of this config; save the model again",
    },
    {
        .id = "keras/weight-shape",
        .summary = "A stored weight does not fit its layer.",
        .details = "Its shape is not the one that follows from the model's inputs and the layer's arguments, or it "
                   "holds no numbers. Keras refuses the file. It casts other types of numbers, so those pass. After "
                   "an unknown layer, only the sizes that the config gives are compared.",
        .help = "the weights are not those of this config; save the model again",
    },
    {
        .id = "keras/unused-weights",
        .severity = Severity::kWarning,
        .summary = "A `.keras` file holds weights of a layer that its config lacks.",
        .details = "A group under `layers` holds data and matches no layer, and the model has no custom layer. Keras "
                   "loads the file without a word, and the model is not the one that was trained.",
        .help = "check that the config and the weights are of the same model",
    },
    {
        .id = "keras/optimizer-state",
        .severity = Severity::kWarning,
        .summary = "The stored state of the optimizer does not fit the trainable weights.",
        .details = "With the wrong number of variables, Keras loads the model and starts the optimizer afresh. With a "
                   "wrong shape, a `.keras` file loads only with `compile=False`. No state at all is fine. In files "
                   "from Keras 2, only a variable that is listed and absent is found.",
        .help = "compile the model again after freezing or unfreezing layers, and train a step before saving",
    },
};

}  // namespace

RuleTable KerasRules() { return kKerasRules; }

}  // namespace modellint
