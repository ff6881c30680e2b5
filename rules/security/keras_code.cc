#include "engine/rule.h"

namespace modellint {
namespace {

// formats/keras finds all of these.
constexpr Rule kSecurityKerasRules[] = {
    {
        .id = "security/embedded-code",
        .severity = Severity::kWarning,
        .summary = "A Keras model holds Python code.",
        .details =
            "The bytecode of a `Lambda` layer, or the pickle of a `TorchModuleWrapper`. Neither is decoded. Keras "
            "refuses it without `safe_mode=False`; but in an `.h5` file, Keras 2 and Keras 3 up to 3.11.2 run "
            "it regardless. Bytecode also loads only in the version of Python that wrote it.",
        .help = "load it only if you trust it; replace the Lambda by built-in layers or a registered class",
    },
    {
        .id = "security/foreign-module",
        .severity = Severity::kWarning,
        .summary = "A Keras config names a function that is no part of a model.",
        .details =
            "It is in Python's standard library, or is one of Keras's own tools, such as `keras.utils.get_file`. "
            "Keras 3.8 imports and calls it while it loads the model; 3.9.2 and later refuse the file.",
        .help = "do not load this model unless you trust it",
    },
    {
        .id = "security/external-data",
        .summary = "Weights in an HDF5 file are to be read from another file.",
        .details =
            "An external link, or a dataset with external or virtual storage, lets the model read a file of the "
            "machine that loads it. Keras never writes one. 3.15 refuses it, and 3.5 to 3.13 follow a link in an "
            "`.h5` file. modellint never opens the other file.",
        .help = "do not load this model unless you trust it",
    },
};

}  // namespace

RuleTable SecurityKerasRules() { return kSecurityKerasRules; }

}  // namespace modellint
