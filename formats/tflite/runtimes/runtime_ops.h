#pragma once

#include "formats/tflite/tflite_file.h"
#include "model/model_options.h"

// What the runtimes other than the stock interpreter have kernels for, as read in their sources.
namespace modellint {

// Whether an app can link it. TFLite Micro does not look at versions.
bool MicroOffers(const TfliteOpcode& code);
// Whether it is a custom op that this runtime has a kernel of its own for.
bool IsOwnCustomOp(TargetRuntime runtime, const TfliteOpcode& code);
// By its name alone: the delegate may still refuse an operator for its operands.
bool GpuDelegateKnows(const TfliteOpcode& code);

// Changes quantization parameters that only TFLite Micro takes into those that it makes of them.
void ReadAsMicroDoes(TfliteFile& file);

}  // namespace modellint
