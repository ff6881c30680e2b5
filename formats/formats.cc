#include "formats/formats.h"

#include "formats/archive/archive.h"
#include "formats/converter/converter.h"
#include "formats/keras/keras.h"
#include "formats/safetensors/safetensors.h"
#include "formats/server/server.h"
#include "formats/tensorflow/tensorflow.h"
#include "formats/tfjs/tfjs.h"
#include "formats/tflite/tflite.h"

namespace modellint {

FormatList Formats() {
  // TensorFlow is last, since it takes any file that a person names. The server's scripts come before the converter's.
  static constexpr const Format* kFormats[] = {
      &kArchiveFormat, &kKerasFormat,  &kTfliteFormat,    &kSafetensorsFormat,
      &kTfjsFormat,    &kServerFormat, &kConverterFormat, &kTensorFlowFormat,
  };
  return kFormats;
}

}  // namespace modellint
