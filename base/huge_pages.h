#pragma once

#include <cstddef>
#include <cstdint>

// Page faults and TLB misses are a third of the time that a large graph takes, and huge pages avoid nearly all. They
// are too dear for a small model, since each is zeroed as a whole.
namespace modellint {

inline constexpr size_t kHugePageBytes = size_t{2} << 20U;

// Throws std::bad_alloc, like `new`.
void* AllocateHugePages(size_t bytes);
void FreeHugePages(void* block, size_t bytes);

// Says that a file of this size is about to be read into `growth` times as much memory. If that is much, it asks for
// huge pages for the main thread's heap. Only a hint, which is heeded once.
void ExpectHeapFor(uint64_t file_bytes, uint64_t growth);

// The same for about the next `bytes` of another thread's heap. It is heeded once for each thread.
void ExpectHeapOfWorker(size_t bytes);

}  // namespace modellint
