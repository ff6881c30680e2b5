#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>

#include "base/file.h"
#include "base/result.h"

namespace modellint {

// The flatbuffer of a .tflite file in memory, without its weights: where a large buffer lies, the image holds zeros
// on pages that are never touched. Buffers stored after the flatbuffer are left out.
class TfliteImage {
 public:
  static Result<TfliteImage> Read(const File& file);

  std::span<const uint8_t> bytes() const { return {memory_.get(), size_}; }

 private:
  struct Free {
    void operator()(uint8_t* memory) const { std::free(memory); }
  };

  std::unique_ptr<uint8_t, Free> memory_;
  size_t size_ = 0;
};

}  // namespace modellint
