#include "base/huge_pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <utility>

#include "base/platform.h"

namespace modellint {
namespace {

size_t BytesToHugePageStart(const void* address) {
  return (kHugePageBytes - reinterpret_cast<uintptr_t>(address) % kHugePageBytes) % kHugePageBytes;
}

}  // namespace

void* AllocateHugePages(size_t bytes) {
  void* mapped = mmap(nullptr, bytes + kHugePageBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr): the system's macro.
  const size_t lead = BytesToHugePageStart(mapped);
  char* block = static_cast<char*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  const auto page = static_cast<size_t>(getpagesize());
  const size_t kept = (bytes + page - 1) / page * page;
  munmap(block + kept, kHugePageBytes - lead);
  AskForHugePages({block, bytes});
  return block;
}

void FreeHugePages(void* block, size_t bytes) { munmap(block, bytes); }

// glibc has this only as an environment variable. So the heap is grown in one step, and the new part is marked.
void ExpectHeapFor(uint64_t file_bytes, uint64_t growth) {
  if (file_bytes * growth < 2 * kHugePageBytes) return;
  const std::span<char> grown = GrowHeap(file_bytes * growth);
  const std::span<char> pages = grown.subspan(std::min(grown.size(), BytesToHugePageStart(grown.data())));
  if (!pages.empty()) AskForHugePages(pages);
}

// A block that is freed at once stays in the thread's heap, and so does the mark on its pages.
void ExpectHeapOfWorker(size_t bytes) {
  constexpr size_t kMostBytes = 12 * kHugePageBytes;
  thread_local bool heeded = false;
  if (std::exchange(heeded, true)) return;
  const size_t size = std::clamp(bytes, 4 * kHugePageBytes, kMostBytes);
  const auto block = std::make_unique_for_overwrite<char[]>(size);
  const std::span<char> all(block.get(), size);
  AskForHugePages(all.subspan(BytesToHugePageStart(all.data()), size - kHugePageBytes));
}

}  // namespace modellint
